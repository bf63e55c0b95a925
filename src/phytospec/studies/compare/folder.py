"""The folder that a comparison is written to."""

import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import product
from pathlib import Path

from phytospec.output import claiming, write_csv, write_text
from phytospec.prediction.model_file import save_model
from phytospec.studies.compare import figures, tables
from phytospec.studies.compare.comparison import Comparison
from phytospec.studies.compare.methods_text import methods_text
from phytospec.studies.compare.report import figure_suffixes, report

FILES = (
    "leaderboard.csv",
    "out_of_fold.csv",
    "coefficients.csv",
    "model",
    "report.html",
    "methods.txt",
)


def claiming_folder(
    folder: Path, targets: Iterable[str], inputs: Iterable[Path | None], force: bool
) -> AbstractContextManager[None]:
    """Refuse to replace anything but the untouched comparison of the same targets."""
    targets = list(targets)
    purpose = f"compare --target {' --target '.join(sorted(targets))}"
    return claiming(
        [folder / name for name in (*FILES, *_figure_files(targets))], inputs, force, purpose
    )


def write_comparison(comparison: Comparison, folder: str | Path, force: bool = False) -> None:
    """Write `FILES`. Without `force`, only over an untouched comparison of these targets."""
    targets = (finding.case.target for finding in comparison.findings)
    with claiming_folder(Path(folder), targets, (), force):
        write_files(comparison, Path(folder))


def write_files(comparison: Comparison, folder: Path) -> None:
    """Write `FILES` and figures. They replace earlier ones once all are made; other files stay."""
    pairs = list(zip(comparison.findings, comparison.model.models, strict=True))
    held_out = [tables.out_of_fold(*pair) for pair in pairs]
    by_band = [tables.coefficients(*pair) for pair in pairs]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        staging = Path(name)
        write_csv(comparison.leaderboard, staging / "leaderboard.csv", "%.6g")
        write_csv(comparison.stacked(held_out), staging / "out_of_fold.csv", "%.7g")
        write_csv(comparison.stacked(by_band), staging / "coefficients.csv", "%.9g")
        save_model(comparison.model, staging / "model")
        write_text(report(comparison, held_out, by_band, staging), staging / "report.html")
        write_text("\n\n".join(methods_text(comparison)) + "\n", staging / "methods.txt")
        (folder / "figures").mkdir(exist_ok=True)
        for file in (*FILES, *_figure_files(model.target for _, model in pairs)):
            if (staging / file).exists():
                (staging / file).replace(folder / file)
            else:
                (folder / file).unlink(missing_ok=True)


def _figure_files(targets: Iterable[str]) -> list[str]:
    """All that a comparison of these targets may draw."""
    names = product(figures.NAMES, figure_suffixes(targets).values(), ("svg", "csv"))
    return [f"figures/{name}{suffix}.{kind}" for name, suffix, kind in names]
