"""Every loop that numba compiles. They take and give plain arrays, and check nothing."""

WIDTH = 8  # models that are fitted side by side; see `lanes`
