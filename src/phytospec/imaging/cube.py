"""From a camera's counts to reflectance, a block of lines at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phytospec.errors import InputError
from phytospec.imaging.scan import Scan
from phytospec.io.wavelengths import without_overlaps
from phytospec.spectra import Quantity

Pixels = NDArray[np.float32]
Lines = Callable[[int, int], Pixels]

# A dead cell's white differs from its dark by noise alone, so half of them lie just above zero.
_LEAST_RESPONSE = 0.05
_BRIGHTEST_REFLECTANCE = 1.5


@dataclass(frozen=True, eq=False)
class Cube:
    """A corrected image. Make one with `open_cube` or `calibrate`.

    Attributes
    ----------
    read : callable
        `read(start, stop)` returns those lines, of shape (n, samples, n_bands), with NaN for dead
        cells.
    wavelengths : ndarray of shape (n_bands,)
        Increasing, in nm; band numbers from 1 where `has_wavelengths` is false.
    quantity : str
        "reflectance" only if a white reference, a scale or the values themselves say so.
    notes : tuple of str
        What was assumed or left out.
    """

    scan: Scan
    read: Lines
    wavelengths: NDArray[np.float64]
    has_wavelengths: bool
    quantity: Quantity
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.scan.name

    @property
    def shape(self) -> tuple[int, int, int]:
        """Lines, samples and bands."""
        return (*self.scan.shape[:2], len(self.wavelengths))

    def blocks(self) -> Iterator[tuple[int, Pixels]]:
        """Yield each block of a few megabytes, after the number of its first line."""
        for start, stop in self.scan.spans():
            yield start, self.read(start, stop)


def calibrate(
    scene: Scan,
    white: Scan | None = None,
    dark: Scan | None = None,
    *,
    white_reflectance: float = 1.0,
    scale: float | None = None,
) -> Cube:
    """Correct a scene as white_reflectance * (scene - dark) / (white - dark).

    Parameters
    ----------
    white, dark : Scan or None
        One with as many lines as the scene applies cell by cell; any other is averaged over its
        lines. A cell whose white - dark is under 5% of its band's mean in that line is dead.
    white_reflectance : float
        The panel's own reflectance, as a fraction.
    scale : float or None
        For a scene that is corrected already: the value that stands for a reflectance of 1.
    """
    if dark and not white:
        raise InputError(f"{scene.name}: a dark reference needs a white one too")
    if white and scale:
        raise InputError(f"{scene.name}: give either a white reference or a scale, not both")
    notes = list(scene.notes)
    quantity: Quantity = "reflectance"
    if white:
        corrected = _referenced(scene, white, dark, white_reflectance, notes)
    else:
        quantity, divisor = _measure(scene, scale)
        if quantity == "reflectance":
            notes.append(f"Values are taken as reflectance, with {divisor:g} for 100%.")

        def corrected(start: int, stop: int) -> Pixels:
            return scene.values(start, stop) / np.float32(divisor)

    n_bands = scene.shape[2]
    grid = np.arange(1.0, n_bands + 1) if scene.wavelengths is None else scene.wavelengths
    kept = without_overlaps(grid)
    if scene.good_bands is not None:
        kept = kept[scene.good_bands[kept]]
    if not len(kept):
        raise InputError(f"{scene.name}: 'bbl' marks every band as bad")
    if len(kept) < n_bands:
        notes.append(f"{n_bands - len(kept)} bands overlap others or are marked bad; left out.")
    is_all = np.array_equal(kept, np.arange(n_bands))
    read = corrected if is_all else lambda start, stop: corrected(start, stop)[..., kept]
    return Cube(scene, read, grid[kept], scene.wavelengths is not None, quantity, tuple(notes))


def fill_dead(spectra: NDArray, wavelengths: NDArray[np.float64]) -> NDArray:
    """Interpolate the dead cells of single pixels, of shape (n, n_bands), along the spectrum.

    A pixel that lacks more than half of its bands stays as it is.
    """
    filled = spectra.copy()
    dead = np.isnan(spectra)
    for row in np.flatnonzero(dead.any(axis=1) & (dead.mean(axis=1) <= 0.5)):
        live = ~dead[row]
        filled[row] = np.interp(wavelengths, wavelengths[live], spectra[row, live])
    return filled


def mean_of_known(values: NDArray, axis: int) -> NDArray:
    """Average what is not NaN; NaN where that is nothing. Unlike np.nanmean, it does not warn."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return values.sum(axis, where=known) / known.sum(axis, dtype=values.dtype)


def median_of_known(spectra: NDArray) -> NDArray:
    """Return each band's median over the rows that have it; NaN where none has."""
    # NaN sorts last.
    middle = (~np.isnan(spectra)).sum(axis=0) // 2
    return np.take_along_axis(np.sort(spectra, axis=0), middle[None], axis=0)[0]


def _measure(scene: Scan, scale: float | None) -> tuple[Quantity, float]:
    """Return what an unreferenced scene holds, and the number to divide it by."""
    divisor = scale or scene.scale
    if divisor is not None and not 0 < divisor < np.inf:
        raise InputError(f"{scene.name}: the reflectance scale must be above 0, not {divisor}")
    brightest, brightest_pixel, is_whole = 0.0, 0.0, True
    for line in np.unique(np.linspace(0, scene.shape[0] - 1, 16).astype(int)):
        pixels = scene.values(line, line + 1)[0]
        if (known := pixels[~np.isnan(pixels)]).size:
            brightest = max(brightest, float(np.quantile(known, 0.95)))
            levels = np.median(np.nan_to_num(pixels), axis=1)
            brightest_pixel = max(brightest_pixel, float(np.quantile(levels, 0.9)))
            is_whole &= bool((known == known.round()).all())
    is_fraction = 0 < brightest <= _BRIGHTEST_REFLECTANCE
    is_gained = scene.gains is not None and bool((scene.gains != 1).any())
    if divisor and is_gained and is_fraction:
        return "reflectance", 1  # the scale says again what the gains have done
    if divisor and brightest_pixel / divisor <= 2 * _BRIGHTEST_REFLECTANCE:
        return "reflectance", divisor
    if scale:
        return "unknown", scale
    if scene.is_radiance:
        return "radiance", 1
    if is_fraction and (scene.dtype.kind == "f" or is_gained):
        return "reflectance", 1
    return "counts" if is_whole and (brightest or scene.dtype.kind != "f") else "unknown", 1


def _referenced(
    scene: Scan, white: Scan, dark: Scan | None, panel: float, notes: list[str]
) -> Lines:
    if scene.scale and not white.scale and _measure(scene, None)[0] == "reflectance":
        raise InputError(f"{scene.name}: its header says it is reflectance; drop the references")
    bright = _reference(white, scene)
    floor = _reference(dark, scene) if dark else lambda *_: np.zeros((1, 1, 1), np.float32)
    if not dark:
        notes.append("There is no dark reference, so the dark current is taken as zero.")
    if scene.exposure and white.exposure and scene.exposure != white.exposure:
        panel *= white.exposure / scene.exposure
        notes.append("Scene and white reference differ in exposure; the ratio is corrected for.")

    def gain(white_lines: Pixels, dark_lines: Pixels) -> NDArray:
        span = white_lines - dark_lines
        least = np.maximum(_LEAST_RESPONSE * mean_of_known(span, axis=1), 0)[:, None]
        return np.float32(panel) / np.where(span > least, span, np.float32(np.nan))

    middle = scene.shape[0] // 2
    one_line = gain(bright(middle, middle + 1), floor(middle, middle + 1))
    if np.isnan(one_line).mean() > 0.4:
        raise InputError(
            f"{white.name}: much of it is saturated or no brighter than the dark reference; "
            "are the two swapped?"
        )
    cell_by_cell = scene.shape[0] in (white.shape[0], (dark or white).shape[0])

    def corrected(start: int, stop: int) -> Pixels:
        block, dark_lines = scene.values(start, stop), floor(start, stop)
        block -= dark_lines
        block *= gain(bright(start, stop), dark_lines) if cell_by_cell else one_line
        return block

    typical = mean_of_known(corrected(middle, middle + 1)[0], axis=1)
    if (typical > 2 * _BRIGHTEST_REFLECTANCE).mean() > 0.5:
        raise InputError(f"{white.name}: is far darker than the scene {scene.name}; is it white?")
    return corrected


def _reference(reference: Scan, scene: Scan) -> Lines:
    """Return the reader of what a reference shows for given lines of the scene."""
    if reference.shape[1:] != scene.shape[1:]:
        raise InputError(
            f"{reference.name}: has {reference.shape[1]} samples and {reference.shape[2]} bands, "
            f"but {scene.name} has {scene.shape[1]} and {scene.shape[2]}"
        )
    ours, theirs = scene.wavelengths, reference.wavelengths
    if ours is not None and theirs is not None and not np.allclose(ours, theirs, rtol=0, atol=1):
        raise InputError(f"{reference.name}: its wavelengths are not those of {scene.name}")
    if reference.shape[0] == scene.shape[0]:
        return reference.values
    total, count = np.zeros((2, 1, *reference.shape[1:]))
    for span in reference.spans():
        values = reference.values(*span)
        known = ~np.isnan(values)
        total += values.sum(axis=0, where=known, dtype=np.float64)
        count += known.sum(axis=0)
    with np.errstate(invalid="ignore"):
        mean = (total / count).astype(np.float32)
    return lambda *_: mean
