"""ISOMAP, its class-guided form ImISOMAP, and the search over their settings."""

from phytospec.embedding.grid import grid_rmsecv
from phytospec.embedding.isomap import ImIsomap, Isomap
from phytospec.embedding.kmeans import SpectralAngleKMeans
from phytospec.embedding.limit import MAX_SAMPLES

__all__ = ["MAX_SAMPLES", "ImIsomap", "Isomap", "SpectralAngleKMeans", "grid_rmsecv"]
