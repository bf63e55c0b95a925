"""ISOMAP, its class-guided form ImISOMAP, and the search over their settings."""

from phytospec.embedding._grid import grid_rmsecv
from phytospec.embedding._isomap import ImIsomap, Isomap
from phytospec.embedding._kmeans import SpectralAngleKMeans
from phytospec.embedding._limit import MAX_SAMPLES

__all__ = ["MAX_SAMPLES", "ImIsomap", "Isomap", "SpectralAngleKMeans", "grid_rmsecv"]
