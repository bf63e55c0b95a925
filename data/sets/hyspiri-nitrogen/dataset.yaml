description: Leaves of Californian crops and wild plants.
credit: >-
  NASA HyspIRI campaign, doi:10.1016/j.rse.2015.05.024. Reformatted by A. Shiklomanov. Licence
  reported as CC BY 4.0.
public: spectra-db
recipe:
  campaign: nasa_hyspiri
  having: nitrogen
  step: 5  # nm
target: nitrogen
unit: mg/g
group: plot
range: [400, 2400]
