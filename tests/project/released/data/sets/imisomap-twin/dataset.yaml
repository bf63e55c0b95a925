description: Simulated pothos leaves, one set read with a SPAD meter and another weighed for water.
twin: imisomap
targets:
  chlorophyll: {unit: SPAD}
  water: {unit: "%"}  # (fresh - dry) / fresh

# Values marked "paper" are published; the rest are assumed. cv is SD / mean.
recipe:
  chlorophyll_leaves: 55  # paper
  chlorophyll: {low: 7.4, high: 43.6, mean: 25.5, sd: 8.1, error: 1.0}  # paper, but the mean
  spad_scatter: 0.05      # cv of true chlorophyll among leaves with one SPAD value
  water_leaves: 59        # paper
  water: {low: 81.8, high: 90.6, mean: 86.2, sd: 1.6, error: 0.2}  # paper, but mean and error
  water_leaves_spad: {mean: 32, cv: 0.15}  # these leaves were not picked for their colour
  species:                                      # between leaves
    structure: {mean: 1.7, cv: 0.08}            # PROSPECT's N, for a thick leaf
    carotenoid_ratio: {mean: 0.22, cv: 0.15}    # of chlorophyll
    brown: {mean: 0.02, cv: 0.8}                # brown pigment, arbitrary units
    water: {mean: 0.025, cv: 0.08}              # g/cm², 86% of fresh mass
    dry_matter: {mean: 0.004, cv: 0.10}         # g/cm²
    within_leaf: 0.04                           # cv of each of these between spots of a leaf
  spectrometer:        # Ocean Optics USB4000
    first: 400         # paper
    last: 1100         # paper
    bands: 3501        # paper: 0.2 nm
    gain: 0.08         # cv from the distance and angle of a bare fibre
    offset: 0.01       # SD of gloss, in reflectance
    tilt: 0.004        # SD of a baseline slope, at the ends of the range
    noise: 0.002       # SD a band in the middle of the range
    edge_noise: 0.015  # and at its ends
