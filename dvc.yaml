# A study is a chain of stages, run once for each data set on its list in params.yaml:
# prepare-<study>, fit-<study>, and the report stage, which is named after the study.
# Outputs persist and are replaced in one step, so a failed stage keeps the last good ones.
# A stamp records what its stage ran on, for the result's provenance.json.

stages:
  steps:
    desc: Records the optional keys of params.yaml, and the source of the steps that they name.
    cmd: python -m stages.steps
    always_changed: true
    outs: [data/work/steps]

  prepare-pothos:
    foreach: ${pothos.datasets}
    do:
      cmd: python -m stages.prepare pothos
      deps: &reading
        - data/sets/${item}
        - data/work/steps/done
        - src/phytospec/datasets
        - src/phytospec/io
        - src/phytospec/imaging
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/quantity.py
        - src/phytospec/scans.py
        - src/phytospec/spectra.py
        - src/phytospec/validation/splits.py
        - src/phytospec/pipeline/prepare.py
      params: [pothos.data]
      outs:
        - data/work/pothos/${item}/data: &cached {persist: true}
        - data/work/pothos/${item}/prepare.stamp: *cached
  fit-pothos:
    foreach: ${pothos.datasets}
    do:
      cmd: python -m stages.fit pothos
      deps:
        - data/work/pothos/${item}/data
        - data/work/steps/pothos.json
        - src/phytospec/studies/pothos/study.py
        - src/phytospec/preprocessing
        - src/phytospec/filters.py
        - src/phytospec/selection
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/pls
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/prediction/classes.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/fit.py
      params: [pothos.validation, pothos.methods]
      outs:
        - data/work/pothos/${item}/fits: *cached
        - data/work/pothos/${item}/fit.stamp: *cached
  pothos:
    foreach: ${pothos.datasets}
    do:
      cmd: python -m stages.report pothos
      deps:
        - data/work/pothos/${item}/data
        - data/work/pothos/${item}/fits
        - data/work/pothos/${item}/prepare.stamp
        - data/work/pothos/${item}/fit.stamp
        - src/phytospec/studies/pothos/exhibits.py
        - src/phytospec/reporting
        - src/phytospec/drawing.py
        - src/phytospec/studies/result.py
        - src/phytospec/pipeline/report.py
      params: [pothos.tracked]
      outs:
        - reports/studies/pothos/${item}/README.md: &committed {persist: true, cache: false}
        - reports/studies/pothos/${item}/page.json: *committed
        - reports/studies/pothos/${item}/provenance.json: *committed
        - reports/studies/pothos/${item}/tables: *committed
        - reports/metrics/pothos/${item}: *committed
      metrics:
        - reports/methods/pothos/${item}: *committed
      plots:
        - reports/plots/pothos/${item}/errors: &errors
            {persist: true, cache: false, template: stages/errors.json, x: error, y: method}
        - reports/plots/pothos/${item}/predictions: &predictions
            {persist: true, cache: false, template: stages/predictions.json, x: measured, y: predicted}
        - reports/studies/pothos/${item}/figures: *committed

  prepare-imisomap:
    foreach: ${imisomap.datasets}
    do:
      cmd: python -m stages.prepare imisomap
      deps: *reading
      params: [imisomap.data]
      outs:
        - data/work/imisomap/${item}/data: *cached
        - data/work/imisomap/${item}/prepare.stamp: *cached
  fit-imisomap:
    foreach: ${imisomap.datasets}
    do:
      cmd: python -m stages.fit imisomap
      deps:
        - data/work/imisomap/${item}/data
        - data/work/steps/imisomap.json
        - src/phytospec/studies/imisomap/study.py
        - src/phytospec/studies/imisomap/search.py
        - src/phytospec/embedding
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/pls
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/prediction/classes.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/fit.py
      params: [imisomap.validation, imisomap.methods]
      outs:
        - data/work/imisomap/${item}/fits: *cached
        - data/work/imisomap/${item}/fit.stamp: *cached
  imisomap:
    foreach: ${imisomap.datasets}
    do:
      cmd: python -m stages.report imisomap
      deps:
        - data/work/imisomap/${item}/data
        - data/work/imisomap/${item}/fits
        - data/work/imisomap/${item}/prepare.stamp
        - data/work/imisomap/${item}/fit.stamp
        - src/phytospec/studies/imisomap/exhibits.py
        - src/phytospec/reporting
        - src/phytospec/drawing.py
        - src/phytospec/studies/result.py
        - src/phytospec/pipeline/report.py
      params: [imisomap.tracked]
      outs:
        - reports/studies/imisomap/${item}/README.md: *committed
        - reports/studies/imisomap/${item}/page.json: *committed
        - reports/studies/imisomap/${item}/provenance.json: *committed
        - reports/studies/imisomap/${item}/tables: *committed
        - reports/metrics/imisomap/${item}: *committed
      metrics:
        - reports/methods/imisomap/${item}: *committed
      plots:
        - reports/plots/imisomap/${item}/errors: *errors
        - reports/plots/imisomap/${item}/predictions: *predictions
        - reports/studies/imisomap/${item}/figures: *committed

  prepare-ramie:
    foreach: ${ramie.datasets}
    do:
      cmd: python -m stages.prepare ramie
      deps: *reading
      params: [ramie.data]
      outs:
        - data/work/ramie/${item}/data: *cached
        - data/work/ramie/${item}/prepare.stamp: *cached
  fit-ramie:
    foreach: ${ramie.datasets}
    do:
      cmd: python -m stages.fit ramie
      deps:
        - data/work/ramie/${item}/data
        - data/work/steps/ramie.json
        - src/phytospec/studies/ramie/study.py
        - src/phytospec/studies/ramie/choices.py
        - src/phytospec/studies/svm.py
        - src/phytospec/screening.py
        - src/phytospec/embedding/principal.py
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/pls
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/prediction/classes.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/fit.py
      params: [ramie.validation, ramie.methods]
      outs:
        - data/work/ramie/${item}/fits: *cached
        - data/work/ramie/${item}/fit.stamp: *cached
  ramie:
    foreach: ${ramie.datasets}
    do:
      cmd: python -m stages.report ramie
      deps:
        - data/work/ramie/${item}/data
        - data/work/ramie/${item}/fits
        - data/work/ramie/${item}/prepare.stamp
        - data/work/ramie/${item}/fit.stamp
        - src/phytospec/studies/ramie/exhibits.py
        - src/phytospec/reporting
        - src/phytospec/drawing.py
        - src/phytospec/studies/result.py
        - src/phytospec/pipeline/report.py
      params: [ramie.tracked]
      outs:
        - reports/studies/ramie/${item}/README.md: *committed
        - reports/studies/ramie/${item}/page.json: *committed
        - reports/studies/ramie/${item}/provenance.json: *committed
        - reports/studies/ramie/${item}/tables: *committed
        - reports/metrics/ramie/${item}: *committed
      metrics:
        - reports/methods/ramie/${item}: *committed
      plots:
        - reports/plots/ramie/${item}/errors: *errors
        - reports/plots/ramie/${item}/predictions: *predictions
        - reports/studies/ramie/${item}/figures: *committed

  prepare-eggplant:
    foreach: ${eggplant.datasets}
    do:
      cmd: python -m stages.prepare eggplant
      deps: *reading
      params: [eggplant.data]
      outs:
        - data/work/eggplant/${item}/data: *cached
        - data/work/eggplant/${item}/prepare.stamp: *cached
  autoencode-eggplant:
    foreach: ${eggplant.datasets}
    do:
      cmd: python -m stages.autoencode eggplant
      deps:
        - data/work/eggplant/${item}/data
        - data/work/steps/eggplant.preprocessing.json
        - src/phytospec/studies/eggplant/study.py
        - src/phytospec/studies/eggplant/encoder.py
        - src/phytospec/autoencoder
        - src/phytospec/preprocessing
        - src/phytospec/filters.py
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/autoencode.py
      params: [eggplant.validation, eggplant.autoencoder]
      outs:
        - data/work/eggplant/${item}/encodings: *cached
        - data/work/eggplant/${item}/autoencode.stamp: *cached
  fit-eggplant:
    foreach: ${eggplant.datasets}
    do:
      cmd: python -m stages.fit eggplant
      deps:
        - data/work/eggplant/${item}/data
        - data/work/eggplant/${item}/encodings
        - data/work/steps/eggplant.json
        - src/phytospec/studies/eggplant/study.py
        - src/phytospec/studies/eggplant/encoder.py
        - src/phytospec/preprocessing
        - src/phytospec/filters.py
        - src/phytospec/selection
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/pls
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/prediction/classes.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/fit.py
      params: [eggplant.validation, eggplant.methods]
      outs:
        - data/work/eggplant/${item}/fits: *cached
        - data/work/eggplant/${item}/fit.stamp: *cached
  eggplant:
    foreach: ${eggplant.datasets}
    do:
      cmd: python -m stages.report eggplant
      deps:
        - data/work/eggplant/${item}/data
        - data/work/eggplant/${item}/fits
        - data/work/eggplant/${item}/prepare.stamp
        - data/work/eggplant/${item}/encodings
        - data/work/eggplant/${item}/autoencode.stamp
        - data/work/eggplant/${item}/fit.stamp
        - src/phytospec/studies/eggplant/exhibits.py
        - src/phytospec/reporting
        - src/phytospec/drawing.py
        - src/phytospec/studies/result.py
        - src/phytospec/pipeline/report.py
      params: [eggplant.tracked]
      outs:
        - reports/studies/eggplant/${item}/README.md: *committed
        - reports/studies/eggplant/${item}/page.json: *committed
        - reports/studies/eggplant/${item}/provenance.json: *committed
        - reports/studies/eggplant/${item}/tables: *committed
        - reports/metrics/eggplant/${item}: *committed
      metrics:
        - reports/methods/eggplant/${item}: *committed
      plots:
        - reports/plots/eggplant/${item}/errors: *errors
        - reports/plots/eggplant/${item}/predictions: *predictions
        - reports/studies/eggplant/${item}/figures: *committed

  prepare-pueraria:
    foreach: ${pueraria.datasets}
    do:
      cmd: python -m stages.prepare pueraria
      deps: *reading
      params: [pueraria.data]
      outs:
        - data/work/pueraria/${item}/data: *cached
        - data/work/pueraria/${item}/prepare.stamp: *cached
  fit-pueraria:
    foreach: ${pueraria.datasets}
    do:
      cmd: python -m stages.fit pueraria
      deps:
        - data/work/pueraria/${item}/data
        - data/work/steps/pueraria.json
        - src/phytospec/studies/pueraria/study.py
        - src/phytospec/studies/pueraria/logistic.py
        - src/phytospec/studies/svm.py
        - src/phytospec/preprocessing
        - src/phytospec/filters.py
        - src/phytospec/embedding/principal.py
        - src/phytospec/evaluation
        - src/phytospec/validation
        - src/phytospec/pls
        - src/phytospec/case.py
        - src/phytospec/grid.py
        - src/phytospec/datasets/cases.py
        - src/phytospec/prediction/classes.py
        - src/phytospec/studies/study.py
        - src/phytospec/pipeline/fit.py
      params: [pueraria.validation, pueraria.methods]
      outs:
        - data/work/pueraria/${item}/fits: *cached
        - data/work/pueraria/${item}/fit.stamp: *cached
  pueraria:
    foreach: ${pueraria.datasets}
    do:
      cmd: python -m stages.report pueraria
      deps:
        - data/work/pueraria/${item}/data
        - data/work/pueraria/${item}/fits
        - data/work/pueraria/${item}/prepare.stamp
        - data/work/pueraria/${item}/fit.stamp
        - src/phytospec/studies/pueraria/exhibits.py
        - src/phytospec/reporting
        - src/phytospec/drawing.py
        - src/phytospec/studies/result.py
        - src/phytospec/pipeline/report.py
      params: [pueraria.tracked]
      outs:
        - reports/studies/pueraria/${item}/README.md: *committed
        - reports/studies/pueraria/${item}/page.json: *committed
        - reports/studies/pueraria/${item}/provenance.json: *committed
        - reports/studies/pueraria/${item}/tables: *committed
        - reports/metrics/pueraria/${item}: *committed
      metrics:
        - reports/methods/pueraria/${item}: *committed
      plots:
        - reports/plots/pueraria/${item}/errors: *errors
        - reports/plots/pueraria/${item}/predictions: *predictions
        - reports/studies/pueraria/${item}/figures: *committed

  compare:
    foreach: ${compare.datasets}
    do:
      cmd: python -m stages.compare
      deps:
        - data/sets/${item}
        - data/work/steps/compare.json
        - src/phytospec/datasets
        - src/phytospec/io
        - src/phytospec/imaging
        - src/phytospec/training
        - src/phytospec/prediction
        - src/phytospec/priors
        - src/phytospec/evaluation
        - src/phytospec/studies
        - src/phytospec/preprocessing
        - src/phytospec/filters.py
        - src/phytospec/selection
        - src/phytospec/embedding
        - src/phytospec/autoencoder
        - src/phytospec/pls
        - src/phytospec/validation
        - src/phytospec/reporting
        - src/phytospec/case.py
        - src/phytospec/drawing.py
        - src/phytospec/grid.py
        - src/phytospec/quantity.py
        - src/phytospec/scans.py
        - src/phytospec/screening.py
        - src/phytospec/spectra.py
        - src/phytospec/pipeline/compare.py
      params:
        - compare.data
        - compare.validation
        - compare.autoencoder
        - pothos.validation.inner_folds
        - pothos.methods
        - imisomap.methods
        - ramie.methods
        - eggplant.autoencoder
        - eggplant.methods
        - pueraria.methods
      outs:
        - reports/compare/${item}: *committed
        - models/${item}: *cached
        - reports/metrics/compare/${item}: *committed
      metrics:
        - reports/methods/compare/${item}: *committed
      plots:
        - reports/plots/compare/${item}/errors: *errors
        - reports/plots/compare/${item}/predictions: *predictions

  leaf-prior:
    desc: Builds the prior that ships in the package. It reads all public campaigns, so it is frozen.
    frozen: true
    cmd: python -m stages.prior
    deps:
      - src/phytospec/datasets
      - src/phytospec/priors/building.py
      - src/phytospec/priors/leaves.py
      - src/phytospec/priors/synthesis.py
    outs:
      - src/phytospec/priors/leaves.npz: *committed

  summary:
    cmd: python -m stages.summarize
    deps:
      - reports/studies
      - data/sets
      - src/phytospec/reporting
      - src/phytospec/drawing.py
      - src/phytospec/evaluation
      - src/phytospec/pipeline/summarize.py
    outs:
      - reports/README.md: *committed
      - reports/index.html: *committed
      - reports/claims.csv: *committed
      - reports/pooled.csv: *committed
      - reports/errors.csv: *committed
      - reports/forests: *committed
      - reports/protocols.png: *committed
      - reports/provenance.json: *committed

# The headlines, also of results that are off the lists.
metrics:
  - reports/metrics

plots:
  - reports/protocols.png
