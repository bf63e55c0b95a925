description: 178 leaves of eight crops, 500-2400 nm, with three traits.
credit: >-
  Ely et al. (2019), doi:10.1093/jxb/erz061; data doi:10.21232/C2GM2Z. Licence reported as ODC-By.
public: ely-crops
targets:
  nitrogen: {unit: mg/g}  # per dry mass: nitrogen per area / dry mass per area
  water: {unit: g/m²}
  lma: {unit: g/m²}       # leaf dry mass per area
