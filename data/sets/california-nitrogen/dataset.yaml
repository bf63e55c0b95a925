description: Leaves of 16 Californian species.
credit: >-
  "Fresh Leaf Spectra to Estimate Leaf Traits for California Ecosystems", EcoSIS. Reformatted by A.
  Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: ecosis_californiatraits
  having: nitrogen
  step: 5  # nm
target: nitrogen
unit: mg/g
group: species
range: [400, 2400]
