description: 464 lemon myrtle leaf spectra, treated against myrtle rust or untreated, in 10 nm bins.
credit: Heim et al. (2018), doi:10.1111/ppa.12830. CC0.
public: myrtle-rust
recipe:
  block_rows: 20  # consecutive rows of one class that make a group
target: treatment
group: block
