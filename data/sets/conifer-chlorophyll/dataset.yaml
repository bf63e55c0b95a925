description: Pine needles from three sites, green or damaged.
credit: Di Vittorio (2009). Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: divittorio_conifer
target: chlorophyll
unit: µg/cm²
group: block  # there are no tree ids, but needles with close numbers are related
range: [450, 799]
