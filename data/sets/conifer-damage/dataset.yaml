description: >-
  Pine needles, green or with one of four kinds of damage. Three kinds occur at one site only.
credit: Di Vittorio (2009). Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: divittorio_conifer
  having: damage
target: damage
group: block  # there are no tree ids, but needles with close numbers are related
range: [420, 799]
