"""How much of a data set to draw."""

from phytospec.schema import Block
from phytospec.settings import Count, Natural, Seed


class Sampling(Block):
    """The seed and sizes for whatever is simulated or drawn at random; `data` in `params.yaml`.

    Attributes
    ----------
    twin_objects : int or None
        Most objects (leaves, plants, samples, slices) in a twin. None gives the published number.
    tiles_per_object : int or None
        Most tiles kept from one object. None keeps all.
    pixels_per_object : int
        Single pixels drawn from each object of a cube.
    """

    seed: Seed = 0
    twin_objects: Count | None = None
    tiles_per_object: Count | None = None
    pixels_per_object: Natural = 20
