"""Leaf chlorophyll and water by ISOMAP, class-guided ImISOMAP, and PLS."""
