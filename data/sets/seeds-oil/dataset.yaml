description: >-
  56 single seeds in SWIR cubes, as counts. Their four lots explain most of the oil content, so the
  error is that for new seeds of these lots.
credit: github.com/Sophia-luna-Song/ML_and_DL_for_Hyperspectral-Imaging. No licence is stated.
public: seeds
target: oil  # the unit is not stated
group: cube
range: [900, 1750]  # beyond this the counts are noisy, and those of one lot rise to saturation
