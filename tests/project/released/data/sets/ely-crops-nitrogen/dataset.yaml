description: 178 leaves of eight crops, 500-2400 nm, on as many bands as the eggplant paper's camera.
credit: >-
  Ely et al. (2019), doi:10.1093/jxb/erz061; data doi:10.21232/C2GM2Z. Licence reported as ODC-By.
public: ely-crops
recipe:
  bands: 448
target: nitrogen  # per dry mass: nitrogen per area / dry mass per area
unit: mg/g
