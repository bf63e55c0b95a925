description: Leaves of nine Arctic species.
credit: NGEE Arctic, doi:10.5440/1441203. Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: ngee_arctic
  step: 5  # nm
target: nitrogen
unit: mg/g
group: species
range: [400, 2400]
