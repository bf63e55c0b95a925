"""The error statistics that spectroscopists report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def losses(measured: ArrayLike, predicted: ArrayLike, task: str) -> NDArray[np.float64]:
    """Each row's loss: its squared error, or 1 for a wrong class."""
    if task == "classification":
        return (np.asarray(measured) != np.asarray(predicted)).astype(float)
    return (np.asarray(measured, dtype=float) - np.asarray(predicted, dtype=float)) ** 2


def error(measured: ArrayLike, predicted: ArrayLike, task: str) -> float:
    """The root mean squared error, or the share of wrong classes."""
    mean_loss = losses(measured, predicted, task).mean()
    return float(mean_loss if task == "classification" else np.sqrt(mean_loss))


def no_skill_error(measured: NDArray[Any], task: str) -> float:
    """The error of always predicting the mean, or the most common class."""
    if task == "classification":
        return float(1 - np.unique(measured, return_counts=True)[1].max() / len(measured))
    return float(np.std(measured))


def regression_statistics(measured: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """RMSE, R2, r, bias, slope, SEP, RPD, RPIQ and %RMSE; NaN where one is undefined.

    Bias is predicted minus measured, and slope that of predicted on measured. SEP is the standard
    deviation of the errors. RPD and RPIQ divide the measured values' standard deviation (n - 1)
    and interquartile range by the RMSE. %RMSE is the RMSE in percent of their range.
    """
    y, estimate = np.asarray(measured, dtype=float), np.asarray(predicted, dtype=float)
    errors = estimate - y
    rmse = np.sqrt(np.mean(errors**2))
    covariance = np.mean((y - y.mean()) * (estimate - estimate.mean()))
    lower_quartile, upper_quartile = np.percentile(y, [25, 75])
    with np.errstate(divide="ignore", invalid="ignore"):
        to_sample_sd = np.sqrt(len(y) / np.float64(len(y) - 1))
        figures = {
            "rmse": rmse,
            "r2": 1 - rmse**2 / y.var(),
            "r": covariance / (y.std() * estimate.std()),
            "bias": errors.mean(),
            "slope": covariance / y.var(),
            "sep": errors.std() * to_sample_sd,
            "rpd": y.std() * to_sample_sd / rmse,
            "rpiq": (upper_quartile - lower_quartile) / rmse,
            "percent_rmse": 100 * rmse / np.ptp(y),
        }
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in figures.items()}


def recall_by_class(measured: ArrayLike, predicted: ArrayLike) -> dict[Any, float]:
    """The share of each measured class that was predicted rightly."""
    y, estimate = np.asarray(measured), np.asarray(predicted)
    return {name: float(np.mean(estimate[y == name] == name)) for name in np.unique(y).tolist()}


def classification_statistics(measured: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Accuracy, and balanced accuracy (the mean recall)."""
    return {
        "accuracy": 1 - error(measured, predicted, "classification"),
        "balanced_accuracy": float(np.mean(list(recall_by_class(measured, predicted).values()))),
    }


def statistics(measured: ArrayLike, predicted: ArrayLike, task: str) -> dict[str, float]:
    """The statistics that suit the task."""
    suitable = classification_statistics if task == "classification" else regression_statistics
    return suitable(measured, predicted)


def class_statistics(
    measured: NDArray[Any],
    predicted: NDArray[Any],
    scores: NDArray[np.float64],
    classes: Sequence[str],
    positive: str | None,
) -> dict[str, float]:
    """AUC, with a `positive` class its sensitivity and specificity, and each class's recall.

    `scores` has a column a class. The AUC is the mean over the classes, each against the rest.
    """
    areas = []
    for name, column in zip(classes, scores.T, strict=True):
        if 0 < (n := np.sum(measured == name)) < len(measured):
            ranks = pd.Series(column).rank(method="average").to_numpy()[measured == name]
            areas.append((ranks.sum() - n * (n + 1) / 2) / (n * (len(measured) - n)))
    figures = {"auc": float(np.mean(areas)) if areas else np.nan}
    if positive is not None:
        found = recall_by_class(measured == positive, predicted == positive)
        figures |= {"sensitivity": found.get(True, np.nan), "specificity": found.get(False, np.nan)}
    recalls = recall_by_class(measured, predicted)
    return figures | {f"recall_{name}": recall for name, recall in recalls.items()}


def lead(errors: ArrayLike, task: str) -> float:
    """The margin by which the lowest error wins: a share of the RMSE, or a difference in rate."""
    ranked = np.sort(np.ravel(errors))
    if len(ranked) < 2 or not np.isfinite(ranked[1]):
        return np.nan
    gap = float(ranked[1] - ranked[0])
    return gap if task == "classification" or gap == 0 else gap / float(ranked[1])
