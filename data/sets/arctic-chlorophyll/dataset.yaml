description: Leaves of nine Arctic species.
credit: NGEE Arctic, doi:10.5440/1441203. Reformatted by A. Shiklomanov. No licence was found.
public: spectra-db
recipe:
  campaign: ngee_arctic
  having: chlorophyll
target: chlorophyll
unit: µg/cm²
group: species
range: [450, 1050]
