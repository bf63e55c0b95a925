description: >-
  Tiles of 56 single seeds from four lots, in SWIR cubes, as counts. A lot cannot be told from the
  conditions of its scan.
credit: github.com/Sophia-luna-Song/ML_and_DL_for_Hyperspectral-Imaging. No licence is stated.
public: seeds
recipe:
  rows: tiles
  tile_size: 5
target: lot
task: classification
group: cube
range: [900, 1750]  # beyond this the counts are noisy, and those of one lot rise to saturation
