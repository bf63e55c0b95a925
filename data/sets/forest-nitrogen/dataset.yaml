description: Leaves and needles of North American forest trees.
credit: >-
  NASA FFT campaign, doi:10.21232/C2WC75. Reformatted by A. Shiklomanov. Licence reported as CC BY
  4.0.
public: spectra-db
recipe:
  campaign: nasa_fft
  step: 5  # nm
target: nitrogen
unit: mg/g
group: plot
range: [400, 2400]
