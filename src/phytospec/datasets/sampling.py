"""How much of a data set to draw."""

from dataclasses import dataclass

from phytospec.errors import InputError


@dataclass(frozen=True)
class Sampling:
    """The seed and sizes for whatever is simulated or drawn at random.

    Attributes
    ----------
    twin_objects : int or None
        Most objects (leaves, plants, samples, slices) in a twin. None gives the published number.
    tiles_per_object : int or None
        Most tiles kept from one object. None keeps all.
    pixels_per_object : int
        Single pixels drawn from each object of a cube.
    """

    seed: int = 0
    twin_objects: int | None = None
    tiles_per_object: int | None = None
    pixels_per_object: int = 20

    def __post_init__(self) -> None:
        least = {"seed": 0, "twin_objects": 1, "tiles_per_object": 1, "pixels_per_object": 0}
        for name, smallest in least.items():
            value = getattr(self, name)
            if value is not None and value < smallest:
                raise InputError(f"{name} must be at least {smallest}, not {value}")
