description: Leaves of tropical trees in Brazil, in the ImISOMAP paper's range.
credit: Wu et al., doi:10.1111/nph.14051. Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: wu_brazil
targets:
  water: {column: water_content, unit: "%"}  # EWT / (EWT + LMA)
group: branch
range: [400, 1100]
