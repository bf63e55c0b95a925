description: 276 leaves of the ANGERS database, with three traits.
credit: >-
  Jacquemoud, Bidel, Francois and Pavan (2003); Feret et al. (2008), doi:10.1016/j.rse.2008.02.012.
  Reformatted by A. Shiklomanov. Licence reported on EcoSIS as "Other (Open)".
public: angers
targets:
  chlorophyll: {unit: µg/cm²}
  water: {column: ewt, unit: g/m²}  # equivalent water thickness
  lma: {unit: g/m²}                 # leaf dry mass per area
range: [400, 2400]  # some leaves have no values from 2415 nm
