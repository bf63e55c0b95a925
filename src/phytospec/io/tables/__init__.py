"""Spectra in rows and columns of cells, whichever format held them."""
