description: Conifer needles of three ages. Four of the eight species have only the youngest.
credit: >-
  NASA FFT campaign, doi:10.21232/C2WC75. Reformatted by A. Shiklomanov. Licence reported as CC BY
  4.0.
public: spectra-db
recipe:
  campaign: nasa_fft
  having: age
  step: 5  # nm
  split: 1000  # nm; VNIR below, SWIR above
target: age
group: plot
range: [400, 2400]
