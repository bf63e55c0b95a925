description: 60 milled sugarcane samples on four hand-held instruments, as absorbance.
credit: >-
  Chaix, Bendoula and Zgouz (2021), doi:10.17632/mjttsjfj2s.1. Licence reported as CC BY 4.0.
public: sugarcane
targets:
  sugar: {unit: "%"}
  protein: {unit: "%"}
  fibre: {unit: "%"}          # acid detergent fibre
  digestibility: {unit: "%"}  # of organic matter, in vitro
