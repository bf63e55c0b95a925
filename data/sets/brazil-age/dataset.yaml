description: >-
  Leaves of tropical trees in Brazil: young, mature or old.
credit: Wu et al., doi:10.1111/nph.14051. Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: wu_brazil
  step: 5  # nm
  split: 1000  # nm; VNIR below, SWIR above
target: age
group: branch
range: [400, 2400]
