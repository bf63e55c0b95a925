"""The figure of `evaluate`."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import SubFigure

from phytospec import drawing
from phytospec.evaluation.new_data import Evaluation
from phytospec.io.wording import natural_order
from phytospec.prediction.model import Model
from phytospec.reporting import fit


def draw_evaluations(models: Sequence[Model], found: Sequence[Evaluation], path: Path) -> None:
    """A row of panels for each target."""
    width = 10 if any(model.classes for model in models) else 7.5
    with drawing.figure(path, width, 3.9 * len(models)) as figure:
        strips = figure.subfigures(len(models), squeeze=False)[:, 0]
        for strip, model, one in zip(strips, models, found, strict=True):
            _draw(strip, model, one)


def _draw(strip: SubFigure, model: Model, found: Evaluation) -> None:
    rows, figures = found.tested, found.figures
    if model.classes:
        classes = sorted({*model.classes, *rows["measured"]}, key=natural_order)
        curves = fit.class_curves(rows, model.classes)
        first, *others = strip.subplots(1, 3 if len(curves) else 1, squeeze=False)[0]
        fit.confusion(first, rows, classes)
        if others:
            fit.roc_and_calibration(others, curves)
        score = f"balanced accuracy {figures['balanced_accuracy']:.1%}"
    else:
        panels, outside = list(strip.subplots(1, 2)), rows["outside_domain"]
        fit.values_and_residuals(
            panels, rows, outside, "outside the domain", model.target, model.unit
        )
        score = f"RMSE {figures['rmse']:.3g}, bias {figures['bias']:+.3g}, R² {figures['r2']:.3f}"
    strip.suptitle(f"{model.target} on {len(rows):,} {next(iter(found.by_rows))}: {score}")
