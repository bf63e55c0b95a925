description: Simulated images of eggplant leaves, three a sample, grown at four nitrogen doses.
twin: eggplant
target: nitrogen
unit: mg/g
group: sample
range: [400, 1000]  # paper: 448 of the 512 bands

# Values marked "paper" are published; the rest are assumed. cv is SD / mean.
recipe:
  samples: 102  # paper
  leaves: 3     # paper
  # Dose in mmol/L (paper): mean nitrogen in mg/g, levelling off, for the paper's SD near 9.5.
  nitrogen_by_dose: {0: 26, 8.75: 38, 17.5: 46, 26.25: 50}
  within_dose: 0.07  # cv of nitrogen
  assay_error: 1.0   # SD of the Kjeldahl value, mg/g
  chlorophyll_per_nitrogen: {mean: 0.33, cv: 0.07}  # g/g, between samples
  species:                                    # between samples
    structure: {mean: 1.45, cv: 0.06}         # PROSPECT's N
    carotenoid_ratio: {mean: 0.22, cv: 0.12}  # of chlorophyll
    brown: {mean: 0.02, cv: 0.8}              # brown pigment, arbitrary units
    water: {mean: 0.016, cv: 0.10}            # g/cm²
    dry_matter: {mean: 0.003, cv: 0.08}       # g/cm²
    within_leaf: 0.10                         # cv of each between three spots that pixels mix
  within_sample: 0.05                         # and between the leaves of a sample
  scene:
    leaf_length: 20   # pixels, far fewer than the camera's 696 x 520
    background: 0.03  # reflectance of black cloth
    height: 0.05      # cv of a whole leaf's lighting
    shading: 0.08     # cv of lighting within a curled leaf
    gloss: 0.01       # mean reflectance added by the surface
  camera:                    # SOC710-VP
    first: 369.3             # paper: about 370-1050 nm
    last: 1053.9
    bands: 512               # paper
    white_counts: 5000       # at reflectance 1, so that the panel gives the paper's 2,000-3,000
    edge_response: 0.05      # share of that at the ends of the range
    dark_counts: 100
    read_noise: 4            # SD, counts
    electrons_per_count: 4   # sets the shot noise
    cell_gain: 0.02          # cv between the sensor's cells
    dead_cells: 0.0005       # share
    lamp_drift: 0.01         # cv between the panel's scan and the scene's
    panel: 0.5               # paper: a grey panel
    reference_lines: 8
