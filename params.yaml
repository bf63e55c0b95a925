# Every setting and seed. "paper:" gives the published value where the default differs, and
# "open" marks a choice that the paper leaves unsaid. presets.yaml holds named overrides.

pothos:
  datasets: [pothos-twin]  # folders in data/sets
  tables_only: [conifer-chlorophyll, arctic-chlorophyll]  # data sets whose pages have one figure
  tracked: null  # the method in `dvc metrics`; null is the paper's own, BiPLS-SPA
  preprocessing: null  # steps in place of the paper's, such as [SNV]; null is the paper's
  pipelines: {}  # more methods, by name, such as {mine: [SNV, CARS, PLSCV]}
  data:
    seed: 0  # simulates the twin
    twin_objects: null  # leaves in the twin; null is the paper's 6
  validation:
    seed: 0  # draws the splits
    test_share: 0.33  # published protocol: spectra held out at random (open)
    outer_folds: 6  # leak-free protocol; on the twin, one leaf a fold
    inner_folds: 5  # choose components and bands (open)
    rounds: {real: 3, simulated: 1}  # of the leak-free folds, each with other seeds
  methods:
    seed: 0  # resampling and noise bands in the selectors
    max_components: 10  # of every PLS model (open)
    denoising:
      wavelet: sym8  # (open)
      level: 4  # (open)
    oplec_rank: null  # null takes the rank where the misfit stops falling steeply (open)
    bipls:
      n_intervals: 20  # also for iPLS (open)
      stop: first_rise  # first_rise, as the paper; or lowest, over all stages
      component_rule: lowest  # an interval's score: lowest RMSECV, or first_rise (open)
    spa:
      max_features: 20  # longest chain; paper: one less than the calibration spectra
      scorer: pls  # pls, as the paper; or least_squares, with pruning by F-test
    vip:
      threshold: 1.0  # for VIP, and for Bootstrap-VIP's mean less one SD (open)
      n_draws: 500  # Bootstrap-VIP (open)
    uve:
      noise_quantile: 1.0  # cutoff among the noise bands in UVE and EMCUVE (open)
      n_draws: 1000  # MC-UVE (open)
      sample_share: 0.8  # of the rows in a draw (open)
      ensemble_runs: 10  # EMCUVE (open)
      ensemble_draws: 100  # in each of those runs (open)
      ensemble_votes: 0.5  # share of the runs that must choose a band (open)
    simplisma:
      n_features: 10  # (open)
      offset: 0.03  # share of the largest mean, added to damp dark bands (open)
    tuning:  # in place of the above when leak-free; null keeps the above
      max_components: 30

imisomap:
  datasets: [imisomap-twin]  # folders in data/sets
  tables_only: [conifer-chlorophyll, arctic-chlorophyll, brazil-water, california-water]
  tracked: null  # the method in `dvc metrics`; null is the paper's own, ImISOMAP
  preprocessing: null  # steps in place of the paper's, such as [SNV]; null is the paper's
  pipelines: {}  # more methods, by name, such as {mine: [SNV, CARS, PLSCV]}
  data:
    seed: 0  # simulates the twin
    twin_objects: null  # leaves in the twin; null is the paper's 55 and 59
  validation:
    seed: 0  # draws the leak-free folds; the published protocol is leave-one-out
    outer_folds: 5  # leak-free protocol
    inner_folds: 5  # choose k, q and components under the leak-free protocol
    rounds: {real: 4, simulated: 1}  # of the leak-free folds, each with other seeds
  methods:
    seed: 0  # starts of k-means
    max_components: 10  # of every PLS model (open)
    neighbours: [3, 4, 5, 7, 9, 12, 15, 20, 25, 30]  # the grid of k (open)
    dimensions: [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30]  # and of q (open)
    alpha: 0.5  # shortens edges between classes
    classes: null  # null chooses the count by silhouette; the paper found 4 and 2
    max_classes: 10  # paper: as many as there are samples
    tuning:  # in place of the above when leak-free; null keeps the above
      max_components: 30
      classes: [2, 4, 8]

ramie:
  datasets: [ramie-twin]  # folders in data/sets
  tables_only: [potato-virus, conifer-damage]
  tracked: null  # the method in `dvc metrics`; null is the paper's own, Chosen sub-band
  preprocessing: null  # steps in place of the paper's, such as [SNV]; null is the paper's
  pipelines: {}  # more methods, by name, such as {mine: [SNV, sklearn.svm.SVC]}
  data:
    seed: 0  # simulates the twin
    twin_objects: null  # plants in the twin; null is the paper's 215
  validation:
    seed: 0  # draws the splits
    test_share: 0.333  # published protocol: of each class, at random
    outer_folds: 5  # leak-free protocol
    inner_folds: 3  # choose the count, the sub-band, C and gamma under the leak-free protocol
    rounds: {real: 3, simulated: 1}  # of the leak-free folds, each with other seeds
  methods:
    threshold: 0.1  # least coefficient of variation of the class means
    min_run: 5  # fewest neighbouring bands in a sub-band (open)
    pca_on: correlations  # or covariances (open)
    max_components: 10  # counts from 1 to this are tried
    svc:
      C: 1.0  # (open)
      gamma: scale  # 1 / (features x their variance), or a number (open)
    tuning:  # in place of the above when leak-free; null keeps the above
      C: [1.0, 10.0, 100.0, 1000.0]
      gamma: [0.1, 1.0]  # over the total variance

eggplant:
  datasets: [eggplant-twin]  # folders in data/sets
  tables_only: [forest-nitrogen, california-nitrogen, seeds-oil]
  tracked: null  # the method in `dvc metrics`; null is the paper's own, CAE
  preprocessing: null  # steps in place of the paper's, such as [SNV]; null is the paper's
  pipelines: {}  # more methods, by name, such as {mine: [SNV, CARS, PLSCV]}
  data:
    seed: 0  # simulates the twin and draws pixels
    twin_objects: null  # samples in the twin; null is the paper's 102
    pixels_per_object: 20  # drawn from each sample to train the autoencoder
  validation:
    seed: 0  # draws the folds
    test_share: 0.2  # published protocol, by SPXY
    outer_folds: 3  # leak-free protocol; each trains four more autoencoders
    inner_folds: 10  # choose components, bands and, when leak-free, the depth
    rounds: {real: 4, simulated: 1}  # of the leak-free folds, each with other seeds
  autoencoder:
    seed: 0  # first weights, validation split and batch order
    depths: [2, 3, 4, 5]  # each layer halves the bands
    filters: [32, 16, 8, 4, 1]  # a shallower encoder drops the first ones
    kernel_size: 3  # of every convolution
    epochs: 100  # paper: 600, converged after about 100
    batch_size: 32  # (open)
    min_steps: 20  # few spectra get smaller batches, for this many steps an epoch (open)
    learning_rate: 0.001  # Adam
    validation_share: 0.3  # of the pixels, for the loss curve
    scatter_correct: true  # MSC on pixels and mean spectra alike, or on neither (open)
  methods:
    seed: 0  # CARS and Random Frog
    max_components: 15  # of every final PLS model, and in CARS (open)
    cars:
      n_runs: 50  # sampling runs
      sample_share: 0.9  # of the rows in a run (open)
    frog:
      n_iterations: 1000  # steps of the chain
      n_initial: 2  # bands in the first subset (open)
      max_components: 10  # within the chain
      threshold: 0.2  # least selection probability
    tuning:  # in place of the above when leak-free; null keeps the above
      max_components: 30  # also within the chain

pueraria:
  datasets: [pueraria-twin]  # folders in data/sets
  tables_only: [forest-needle-age, seeds-lots]
  tracked: null  # the method in `dvc metrics`; null is the paper's own, SVM PCA 30%
  preprocessing: null  # steps in place of the paper's, such as [SNV]; null is the paper's
  pipelines: {}  # more methods, by name, such as {mine: [SNV, sklearn.svm.SVC]}
  data:
    seed: 0  # simulates the twin and draws tiles
    twin_objects: 60  # slices in the twin; paper: null, which is 838
    tiles_per_object: 20  # most tiles from a slice or field; paper: null, which is all
  validation:
    seed: 0  # draws the splits
    test_share: 0.1  # published protocol: tiles held out at random
    repeats: 3  # of that split; paper: 30
    outer_folds: 3  # leak-free protocol
    inner_folds: 2  # choose the share, C and gamma under the leak-free protocol
    rounds: {real: 6, simulated: 1}  # of the leak-free folds, each with other seeds
  methods:
    seed: 0  # MLP and forest
    share: 30  # principal components kept, in percent of the bands
    sweep: [5, 15, 30, 60]  # shares to choose from; paper: 5 to 100 in steps of 5
    svm:
      C: 1.0  # (open)
      gamma: scale  # 1 / (features x their variance), or a number (open)
    lr:
      C: 1.0  # inverse strength of the L2 penalty (open)
      max_iterations: 200  # of the solver
      tolerance: 1.0e-8  # at the usual 1e-4, predictions vary by processor (open)
    mlp:
      units: 500  # in one hidden ReLU layer
      learning_rate: 0.001  # Adam
      max_iterations: 500  # passes over the data
    rf:
      trees: 200  # in the forest
      max_depth: 40  # of a tree
    tuning:  # in place of the above when leak-free; null keeps the above
      svm:
        C: [1.0, 10.0, 100.0, 1000.0]
        gamma: [0.1, 1.0, 10.0]  # over the total variance
      lr_C: [0.1, 1.0, 10.0, 100.0, 1000.0]

compare:
  datasets: []  # folders in data/sets; every target gets a leaderboard and a model
  preprocessing: null  # steps ahead of the stack and in place of the papers', such as [SNV]
  pipelines: {}  # more methods, by name, such as {mine: [SNV, CARS, PLSCV]}
  prior: null  # lma, nitrogen, chlorophyll, water or a model file; or one a target, as {N: nitrogen}
  data:
    seed: 0  # simulates a twin, and draws tiles and pixels
    twin_objects: null  # objects in a twin; null is the paper's number
    tiles_per_object: 30  # most tiles from one object; null is all
    pixels_per_object: 20  # for the autoencoder
  validation:
    seed: 0  # draws the folds
    outer_folds: 5  # give the reported errors
    inner_folds: 5  # choose settings
  autoencoder: false  # whether to try the eggplant paper's autoencoder too
