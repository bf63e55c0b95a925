description: Simulated pothos leaves, six positions on each, as seen by a fibre spectrometer.
twin: pothos
target: chlorophyll
unit: mg/kg
group: leaf

# Values marked "paper" are published; the rest are assumed. cv is SD / mean.
recipe:
  leaves: 6     # paper
  positions: 6  # paper
  chlorophyll: {low: 8.79, high: 38.4, mean: 22.7, sd: 12.8, error: 0.8}  # paper, but the error
  chlorophyll_per_area: 1.2  # µg/cm² for each mg/kg, which spans pale to full green
  species:                                      # between leaves
    structure: {mean: 1.7, cv: 0.08}            # PROSPECT's N, for a thick leaf
    carotenoid_ratio: {mean: 0.22, cv: 0.15}    # of chlorophyll
    brown: {mean: 0.02, cv: 0.8}                # brown pigment, arbitrary units
    water: {mean: 0.025, cv: 0.08}              # g/cm², 86% of fresh mass
    dry_matter: {mean: 0.004, cv: 0.10}         # g/cm²
    within_leaf: 0.04                           # cv of each of these between spots of a leaf
  spectrometer:        # Ocean Optics USB4000
    first: 450         # paper
    last: 1050         # paper
    bands: 3149        # paper
    gain: 0.08         # cv from the distance and angle of a bare fibre
    offset: 0.01       # SD of gloss, in reflectance
    tilt: 0.004        # SD of a baseline slope, at the ends of the range
    noise: 0.002       # SD a band in the middle of the range
    edge_noise: 0.015  # and at its ends
