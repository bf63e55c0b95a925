import numpy as np
import pytest

TYPE_CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12}
AXES = {"bil": (0, 2, 1), "bip": (0, 1, 2), "bsq": (2, 0, 1)}


@pytest.fixture(scope="session")
def write_cube():
    """Write an array of shape (lines, samples, bands) as ENVI, and return the header's path."""

    def write(path, values, wavelengths=None, interleave="bil", offset=0, extra=""):
        path.parent.mkdir(parents=True, exist_ok=True)
        stored = values.transpose(AXES[interleave]).tobytes()
        path.with_suffix(".raw").write_bytes(b"x" * offset + stored)
        lines, samples, bands = values.shape
        if wavelengths is not None:
            extra += f"\nwavelength = {{{', '.join(map(str, wavelengths))}}}"
        path.with_suffix(".hdr").write_text(
            f"ENVI\nlines = {lines}\nsamples = {samples}\nbands = {bands}\n"
            f"header offset = {offset}\ndata type = {TYPE_CODES[values.dtype.str[1:]]}\n"
            f"byte order = {int(values.dtype.str[0] == '>')}\ninterleave = {interleave}\n{extra}\n"
        )
        return path.with_suffix(".hdr")

    return write


@pytest.fixture(scope="session")
def grid():
    return np.arange(400.0, 1000, 15)


@pytest.fixture(scope="session")
def leaf(grid):
    return 0.05 + 0.1 * np.exp(-(((grid - 550) / 30) ** 2)) + 0.45 / (1 + np.exp((715 - grid) / 8))


@pytest.fixture(scope="session")
def paint(grid):
    """Make a noisy 40 x 60 scene from a background and (lines, samples, spectrum) patches."""

    def make(background, *patches):
        scene = np.zeros((40, 60, len(grid))) + background
        for (top, bottom), (left, right), spectrum in patches:
            scene[top:bottom, left:right] = spectrum
        return (scene + np.random.default_rng(0).normal(0, 0.003, scene.shape)).astype("f4")

    return make
