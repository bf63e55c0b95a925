"""Hyperspectral cubes: reading in blocks, white and dark correction, masks, tiles and pixels."""

from phytospec.imaging.automatic import automatic_mask
from phytospec.imaging.cube import Cube, calibrate, fill_dead
from phytospec.imaging.envi import write_image
from phytospec.imaging.masks import read_mask, vegetation_mask
from phytospec.imaging.objects import Mask
from phytospec.imaging.opening import is_cube, open_cube
from phytospec.imaging.regions import object_means, sample_pixels, tile_means
from phytospec.imaging.scan import Scan
from phytospec.io.options import CubeOptions

__all__ = [
    "Cube",
    "CubeOptions",
    "Mask",
    "Scan",
    "automatic_mask",
    "calibrate",
    "fill_dead",
    "is_cube",
    "object_means",
    "open_cube",
    "read_mask",
    "sample_pixels",
    "tile_means",
    "vegetation_mask",
    "write_image",
]
