description: Leaves of many potato varieties, healthy or infected by virus Y.
credit: >-
  "Varietal Discrimination and Detection of PVY in Solanum tuberosum", EcoSIS. Reformatted by A.
  Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: ecosis_pvy_solanum
  step: 5  # nm
target: infection
group: variety
range: [420, 2450]
