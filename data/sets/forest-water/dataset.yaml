description: Leaves and needles of North American forest trees, in the ImISOMAP paper's range.
credit: >-
  NASA FFT campaign, doi:10.21232/C2WC75. Reformatted by A. Shiklomanov. Licence reported as CC BY
  4.0.
public: spectra-db
recipe:
  campaign: nasa_fft
  having: ewt
targets:
  water: {column: water_content, unit: "%"}  # EWT / (EWT + LMA)
group: plot
range: [400, 1100]
