description: Leaves of 16 Californian species, in the ImISOMAP paper's range.
credit: >-
  "Fresh Leaf Spectra to Estimate Leaf Traits for California Ecosystems", EcoSIS. Reformatted by A.
  Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: ecosis_californiatraits
  having: ewt
targets:
  water: {column: water_content, unit: "%"}  # EWT / (EWT + LMA)
group: species
range: [400, 1100]
