description: 276 leaves of the ANGERS database, in the pothos paper's range.
credit: >-
  Jacquemoud, Bidel, Francois and Pavan (2003); Feret et al. (2008), doi:10.1016/j.rse.2008.02.012.
  Reformatted by A. Shiklomanov. Licence reported on EcoSIS as "Other (Open)".
public: angers
target: chlorophyll
unit: µg/cm²
range: [450, 1050]
