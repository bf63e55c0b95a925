"""The folder that a comparison is written to."""

import tempfile
from pathlib import Path

from phytospec.datasets.dataset import Dataset
from phytospec.errors import InputError
from phytospec.modeling import tables
from phytospec.modeling.comparison import Comparison, Settings, compare
from phytospec.modeling.model_file import save_model
from phytospec.modeling.report import report
from phytospec.output import write_csv, write_text

FILES = ("leaderboard.csv", "out_of_fold.csv", "coefficients.csv", "model", "report.html")

_LEADERBOARD_START = b"method,saved,error,"


def compare_to_folder(
    dataset: Dataset,
    target: str,
    folder: Path,
    settings: Settings | None = None,
    view: str | None = None,
) -> dict[str, float]:
    """Compare one target, write `FILES` into `folder`, and return the headline figures.

    Those are `error` and `baseline_error` (RMSE, or the share of wrong classes), `ratio` unless
    the baseline is faultless, and `r2` or `accuracy`. No file holds a time, a date or a path.
    """
    check_folder(folder)
    comparison = compare(dataset, target, view, settings)
    write_comparison(comparison, folder)
    saved = comparison.row(comparison.model.method)
    figures = {"error": saved["error"], "baseline_error": comparison.row("baseline")["error"]}
    if figures["baseline_error"]:
        figures["ratio"] = saved["ratio_to_baseline"]
    score = "accuracy" if comparison.model.classes else "r2"
    return {name: float(value) for name, value in {**figures, score: saved[score]}.items()}


def check_folder(folder: Path) -> None:
    """Refuse a folder in which writing would replace anything but an earlier comparison."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file; the results need a folder")
    board = folder / FILES[0]
    is_ours = board.is_file() and board.read_bytes().startswith(_LEADERBOARD_START)
    for path in (folder / name for name in FILES):
        if path.is_dir() or (path.exists() and not is_ours):
            raise InputError(f"{path}: exists and is not from `compare`; choose another folder")


def write_comparison(comparison: Comparison, folder: str | Path) -> None:
    """Write `FILES`. They replace earlier ones only once all are made; other files stay."""
    folder = Path(folder)
    check_folder(folder)
    held_out, by_band = tables.out_of_fold(comparison), tables.coefficients(comparison)
    page = report(comparison, held_out, by_band)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        staging = Path(name)
        write_csv(comparison.leaderboard, staging / "leaderboard.csv", "%.6g")
        write_csv(held_out, staging / "out_of_fold.csv", "%.7g")
        write_csv(by_band, staging / "coefficients.csv", "%.9g")
        save_model(comparison.model, staging / "model")
        write_text(page, staging / "report.html")
        for file in FILES:
            (staging / file).replace(folder / file)
