# Named overrides of params.yaml. `phytospec preset NAME` runs one in a copy of the project.

# The real data. Only the lists change, so these results go to reports/ beside the twins'.
public:
  pothos.datasets: [angers-chlorophyll, conifer-chlorophyll, arctic-chlorophyll]
  imisomap.datasets: [angers-leaves, conifer-chlorophyll, arctic-chlorophyll, brazil-water, california-water]
  ramie.datasets: [myrtle-rust, potato-virus, conifer-damage]
  eggplant.datasets: [ely-crops-nitrogen, forest-nitrogen, california-nitrogen, seeds-oil]
  pueraria.datasets: [brazil-age, forest-needle-age, seeds-lots]
  compare.datasets: [ely-crops-nitrogen]

# Every size as published. It takes about a day of processor time, nearly all for pueraria.
paper:
  eggplant.autoencoder.epochs: 600
  pueraria.data.twin_objects: null
  pueraria.data.tiles_per_object: null
  pueraria.validation.repeats: 30
  pueraria.methods.sweep: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 100]

# Every stage, at sizes too small to draw conclusions from.
quick:
  pothos.validation.outer_folds: 3
  pothos.methods.spa.max_features: 6
  pothos.methods.vip.n_draws: 50
  pothos.methods.uve.n_draws: 50
  pothos.methods.uve.ensemble_runs: 3
  imisomap.validation.outer_folds: 2
  imisomap.methods.tuning.classes: [2, 4]
  imisomap.methods.neighbours: [5, 10, 20]
  imisomap.methods.dimensions: [2, 4, 8, 16]
  ramie.data.twin_objects: 40
  ramie.validation.outer_folds: 2
  ramie.validation.inner_folds: 2
  eggplant.data.twin_objects: 32
  eggplant.data.pixels_per_object: 5
  eggplant.validation.outer_folds: 2
  eggplant.autoencoder.depths: [2, 4]
  eggplant.autoencoder.epochs: 3
  eggplant.methods.frog.n_iterations: 100
  pueraria.data.twin_objects: 18
  pueraria.data.tiles_per_object: 5
  pueraria.validation.repeats: 1
  pueraria.validation.outer_folds: 2
  pueraria.methods.sweep: [5]
  pueraria.methods.mlp.units: 50
  pueraria.methods.mlp.max_iterations: 50
  pueraria.methods.rf.trees: 20
  compare.datasets: [eggplant-twin]
  compare.data.twin_objects: 32
  compare.validation.outer_folds: 2
