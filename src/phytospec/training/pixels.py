"""The model for single pixels, learnt from objects that have one lab value each.

A model that has seen only mean spectra leans on detail that averaging has cleaned, and in a pixel
that detail is noise. So this one is a ridge regression on the objects that also pays for how much
its prediction scatters over each object's pixels. It is linear in each window of the spectrum, so
noise averages out over a map, and a pixel costs little.
"""

from dataclasses import dataclass, replace

import numpy as np

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.prediction.model import PixelModel
from phytospec.prediction.predictor import Member, Predictor
from phytospec.prediction.uncertainty import Domain, ErrorBand
from phytospec.prediction.windows import Window
from phytospec.training.calibration import fit_softmax
from phytospec.training.stack import log_floor, stacking_weights
from phytospec.validation.splits import Rows

MAX_PIXELS = 20_000

_MOST_COMPONENTS = 120
# At 1, every pixel is asked to give its object's lab value.
_SCATTER_PENALTIES = (0, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
_RIDGE_PENALTIES = 10.0 ** np.arange(-8, 0.1, 0.5)
# The share by which objects' mean squared error may rise for a quieter map.
_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class _Seen:
    """Objects in one window: their pixels' mean features, and each pixel's deviation from that."""

    means: Floats
    deviations: Floats
    pixel_rows: Rows


def fit_pixel_model(
    data: Case, pixels: Floats, pixel_rows: Rows, folds: list[Rows], mask: str = "auto"
) -> PixelModel:
    """Fit the model for maps. Penalties, intervals and domain come from held-out objects.

    Parameters
    ----------
    data : Case
        The objects' mean spectra and lab values.
    pixels : (n_pixels, n_bands)
    pixel_rows : (n_pixels,)
        The row of `data` that each pixel belongs to.
    folds : list of arrays
        The rows of `data` to hold out in turn.
    mask : str
        The `reading["mask"]` of the data set's pixels.
    """
    some = np.sort(np.random.default_rng(data.seed).permutation(len(pixels))[:MAX_PIXELS])
    pixels, pixel_rows = np.asarray(pixels[some], np.float64), np.asarray(pixel_rows)[some]
    fits = [_fit_window(window, data, pixels, pixel_rows, folds) for window in _windows(pixels)]
    members, for_objects, for_pixels = zip(*fits, strict=True)
    by_pixel, held_out = replace(data, pixels=None).take(pixel_rows), np.array(for_pixels)
    errors = held_out - by_pixel.Y if data.n_classes else np.array(for_objects) - data.Y
    weights = stacking_weights(errors, data.n_groups)
    scores = np.tensordot(weights, held_out, axes=1)
    dissent = weights @ ((held_out - scores) ** 2).sum(axis=2)
    plain = members[0]
    predictor = Predictor(
        coef=plain.coef,
        intercept=plain.intercept - plain.mean @ plain.coef,
        members=tuple(
            member.model_copy(update={"weight": float(weight)})
            for member, weight in zip(members[1:], weights[1:], strict=True)
            if weight > 0
        ),
        calibration=fit_softmax(by_pixel, scores),
    )
    pixel_folds = [np.flatnonzero(np.isin(pixel_rows, rows)) for rows in folds]
    domain, _ = Domain.calibrate(
        pixels, dissent, [p for p in pixel_folds if 0 < len(p) < len(pixels)]
    )
    intervals = None if data.n_classes else ErrorBand.calibrate(by_pixel.y, scores[:, 0])
    return PixelModel(predictor=predictor, intervals=intervals, domain=domain, mask=mask)


def _windows(pixels: Floats) -> list[Window]:
    """The spectrum as measured, then forms in which shading matters less."""
    n_bands = pixels.shape[1]
    floors = dict.fromkeys([None, log_floor(pixels)])
    return [
        Window(start=0, stop=n_bands, n_features=n_bands, log_floor=floor, snv=snv)
        for floor in floors
        for snv in ([False, True] if n_bands >= 4 else [False])
    ]


def _fit_window(
    window: Window, data: Case, pixels: Floats, pixel_rows: Rows, folds: list[Rows]
) -> tuple[Member, Floats, Floats]:
    """Return the fit to all objects, and the held-out scores of objects and of pixels."""
    seen = _seen(window, data.X, pixels, pixel_rows)
    everything = np.arange(len(data.y))
    paths = [_path(seen, data.Y, np.setdiff1d(everything, rows)) for rows in folds]
    for_objects = np.zeros((len(paths[0][0]), *data.Y.shape))
    scatter = np.zeros(len(for_objects))
    for rows, (coefs, intercepts) in zip(folds, paths, strict=True):
        for_objects[:, rows] = seen.means[rows] @ coefs + intercepts[:, None]
        deviations = seen.deviations[np.isin(pixel_rows, rows)]
        scatter += (coefs * (deviations.T @ deviations @ coefs)).sum(axis=(1, 2)) / len(pixels)
    errors = ((for_objects - data.Y) ** 2).sum(axis=2).mean(axis=1)
    if not data.n_classes:
        # A class holds for each pixel. Of a trait, only the object's mean is known.
        errors[errors > (1 + _TOLERANCE) * errors.min()] = np.inf
    best = int(np.argmin(errors + scatter))

    for_pixels = np.zeros((len(pixels), data.Y.shape[1]))
    for rows, (coefs, intercepts) in zip(folds, paths, strict=True):
        inside = np.isin(pixel_rows, rows)
        for_pixels[inside] = window.features(pixels[inside]) @ coefs[best] + intercepts[best]
    coefs, intercepts = _path(seen, data.Y, everything)
    member = Member(
        window=window,
        mean=np.zeros(window.n_features),
        scale=np.ones(window.n_features),
        coef=coefs[best],
        intercept=intercepts[best],
        weight=0,
    )
    return member, for_objects[best], for_pixels


def _seen(window: Window, X: Floats, pixels: Floats, pixel_rows: Rows) -> _Seen:
    counts = np.bincount(pixel_rows, minlength=len(X))[:, None]

    def averaged(values: Floats) -> Floats:
        total = np.zeros(X.shape)
        np.add.at(total, pixel_rows, values)
        return total / np.maximum(counts, 1)

    # A few pixels miss their object's mean by chance. Moved onto it, they stand for all of them.
    features = window.features(pixels + (X - averaged(pixels))[pixel_rows])
    means, of_means = averaged(features), window.features(X)
    # Noise shifts a logarithm or a norm, and would do so in the rows without pixels too.
    has_pixels = counts[:, 0] > 0
    means[~has_pixels] = of_means[~has_pixels] + (means - of_means)[has_pixels].mean(axis=0)
    return _Seen(means, features - means[pixel_rows], pixel_rows)


def _path(seen: _Seen, Y: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Fit on `rows` for every pair of penalties.

    Returns
    -------
    coefs : (n_pairs, n_features, n_outputs)
    intercepts : (n_pairs, n_outputs)
    """
    x_mean, y_mean = seen.means[rows].mean(axis=0), Y[rows].mean(axis=0)
    means, deviations = seen.means[rows] - x_mean, seen.deviations[np.isin(seen.pixel_rows, rows)]
    scale = 1 / _noise(deviations, means)
    means, deviations = means * scale, deviations * scale
    between, within = (
        means.T @ means / len(means),
        deviations.T @ deviations / max(len(deviations), 1),
    )
    basis = np.linalg.eigh(between + 0.03 * within)[1][:, -_MOST_COMPONENTS:]
    moments = basis.T @ (means.T @ (Y[rows] - y_mean)) / len(means)
    between, within = basis.T @ between @ basis, basis.T @ within @ basis
    ridges = _RIDGE_PENALTIES[:, None, None] * (np.trace(between) or 1)
    parts = []
    for penalty in _SCATTER_PENALTIES:
        values, vectors = np.linalg.eigh(between + penalty * within)
        parts.append(
            basis @ vectors @ (vectors.T @ moments / (np.maximum(values, 0)[:, None] + ridges))
        )
    coefs = np.concatenate(parts) * scale[:, None]
    return coefs, y_mean - x_mean @ coefs


def _noise(deviations: Floats, means: Floats) -> Floats:
    """Each band's noise, up to a factor: what a pixel's neighbouring bands do not share."""
    rough = np.diff(np.pad(deviations, ((0, 0), (1, 1)), "reflect"), 2, axis=1)
    variances = (rough**2).sum(axis=0) / max(len(rough), 1)
    return np.sqrt(variances + 0.01 * np.median(variances) + 1e-12 * means.var() + 1e-60)
