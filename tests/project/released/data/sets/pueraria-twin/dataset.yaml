description: Simulated slices of pueraria root of three ages, imaged through two lenses.
twin: pueraria
target: age
group: slice

# Values marked "paper" are published; the rest are assumed. cv is SD / mean.
recipe:
  # Amounts are relative. With age a root is taken to trade starch for fibre and to gather
  # isoflavones; three-year roots brown less and scatter more, as the paper finds them brighter.
  ages:
    1 year:
      slices: 245                      # paper
      tiles: {VNIR: 4987, SWIR: 4050}  # paper; sets the size of a slice in pixels
      composition: {water: 0.10, starch: 0.55, fibre: 0.20, protein: 0.07,
                    isoflavones: 0.010, browning: 0.50, scattering: 1.00}
    2 years:
      slices: 292                      # paper
      tiles: {VNIR: 5590, SWIR: 4511}  # paper
      composition: {water: 0.10, starch: 0.52, fibre: 0.24, protein: 0.06,
                    isoflavones: 0.014, browning: 0.50, scattering: 1.00}
    3 years:
      slices: 301                      # paper
      tiles: {VNIR: 4887, SWIR: 3512}  # paper
      composition: {water: 0.10, starch: 0.48, fibre: 0.28, protein: 0.055,
                    isoflavones: 0.017, browning: 0.42, scattering: 1.15}
  between_slices: {water: 0.12, starch: 0.08, fibre: 0.15, protein: 0.15,    # cv
                   isoflavones: 0.25, browning: 0.25, scattering: 0.12}
  within_slice: {water: 0.05, starch: 0.10, fibre: 0.25, protein: 0.10,      # cv between pixels
                 isoflavones: 0.25, browning: 0.20, scattering: 0.10}
  scattering_slope: 0.5  # scattering falls with wavelength to this power
  slope_sd: 0.1          # between slices
  scene:
    tile_size: 3      # pixels a side
    radius: 0.1       # cv between slices
    background: 0.04  # reflectance of the stage
    height: 0.04      # cv of a whole slice's lighting
    shading: 0.04     # cv of lighting within a slice
    gloss: 0.01       # mean reflectance added by the surface
  lenses:  # HySpex
    VNIR:
      first: 410.45           # paper
      last: 990.10            # paper
      bands: 108              # paper
      white_counts: 3000      # at reflectance 1, in the middle of the range
      edge_response: 0.1      # share of that at its ends
      dark_counts: 100
      read_noise: 3           # SD, counts
      electrons_per_count: 10  # sets the shot noise
      cell_gain: 0.02         # cv between the sensor's cells
      dead_cells: 0.0005      # share
      lamp_drift: 0.01        # cv between the panel's scan and the scene's
      panel: 0.99
      reference_lines: 8
    SWIR:
      first: 948.72           # paper
      last: 2512.97           # paper
      bands: 288              # paper
      white_counts: 30000
      edge_response: 0.10
      dark_counts: 2000
      read_noise: 15
      electrons_per_count: 20
      cell_gain: 0.02
      dead_cells: 0.002
      lamp_drift: 0.01
      panel: 0.99
      reference_lines: 8
