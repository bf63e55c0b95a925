description: Simulated ramie leaves, a healthy one and one with brown spot from each plant.
twin: ramie
target: health
group: plant
range: [420, 2450]  # paper

# Values marked "paper" are published; the rest are assumed. cv is SD / mean.
recipe:
  plants: 215  # paper
  points: 4    # paper: readings averaged for a leaf
  chlorophyll: {mean: 42, cv: 0.15}           # µg/cm², between plants
  species:                                    # between plants
    structure: {mean: 1.5, cv: 0.07}          # PROSPECT's N
    carotenoid_ratio: {mean: 0.22, cv: 0.12}  # of chlorophyll
    brown: {mean: 0.02, cv: 0.8}              # brown pigment, arbitrary units
    water: {mean: 0.012, cv: 0.12}            # g/cm²
    dry_matter: {mean: 0.0045, cv: 0.15}      # g/cm²
    within_leaf: 0.04                         # cv of each of these between points of a leaf
  within_plant: 0.06                          # and between the two leaves of a plant
  disease:  # paper: moderate; yellower, brighter in the water bands, alike in 700-1400 nm
    chlorophyll_loss: 0.3  # share lost at average severity
    water_loss: 0.2
    brown: 0.06            # brown pigment gained
    between_leaves: 0.4    # cv of severity
    between_points: 0.4    # a point may hit or miss a lesion
    mislabelled: 0.01      # share of leaves judged wrongly by eye
  spectrometer:            # ASD FieldSpec 3 with a leaf clip
    first: 350             # paper
    last: 2500             # paper
    bands: 2151
    gain: 0.03             # cv from how the leaf lies in the clip
    offset: 0.004          # SD of gloss, in reflectance
    tilt: 0.002            # SD of a baseline slope, at the ends of the range
    noise: 0.0002          # SD a band in the middle of the range
    edge_noise: 0.003      # and at its ends
    splices: [1000, 1830]  # nm, where the three detectors meet
    splice_step: 0.005     # cv of each detector's gain
