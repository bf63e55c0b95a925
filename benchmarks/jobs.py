"""Time whole commands on simulated leaves, beside an older version, and print a Markdown table.

Each command is a new process on one thread, so its CPU time includes imports, reading and the
report. The versions take turns, and each one's error is shown beside its time.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.leaves import TARGET, write_cube, write_table

ROOT = Path(__file__).parents[1]
RELEASE = "96ba30d"  # 0.1.0
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PHYTOSPEC_WORKERS"), "1")
MOST_ROUNDS = 3
ENOUGH_SECONDS = 15  # a version gets no further turn at a job once it has used this much

# From a version's `src` folder to its CPU seconds and RMSE.
Run = Callable[[Path], tuple[float, float]]


class Job(NamedTuple):
    title: str
    prepare: Callable[[Path, Generator], Run]


def cpu_seconds(source: Path, *arguments: object) -> float:
    """Run the `phytospec` command of the package in `source`."""
    start = os.times()
    subprocess.run(
        [sys.executable, "-c", "from phytospec.cli import main; raise SystemExit(main())"]
        + [str(argument) for argument in arguments],
        env=os.environ | ONE_THREAD | {"PYTHONPATH": str(source)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system


def _compare(source: Path, table: Path, *options: str) -> tuple[float, Path]:
    out = Path(tempfile.mkdtemp(dir=table.parent))
    return cpu_seconds(source, "compare", table, "--target", TARGET, "--out", out, *options), out


def comparison(
    count: int, first_nm: int, options: Sequence[str], folder: Path, random: Generator
) -> Run:
    write_table(table := folder / "leaves.csv", random, count, np.arange(first_nm, 2501))

    def run(source: Path) -> tuple[float, float]:
        seconds, out = _compare(source, table, *options)
        return seconds, pd.read_csv(out / "leaderboard.csv", index_col="method").rmse["stack"]

    return run


def cube_map(folder: Path, random: Generator) -> Run:
    wavelengths = np.linspace(400, 1000, 448).round(2)
    write_table(table := folder / "leaves.csv", random, 276, wavelengths)
    truth = write_cube(cube := folder / "cube.hdr", random, 696, 520, wavelengths).ravel()
    models: dict[Path, Path] = {}

    def run(source: Path) -> tuple[float, float]:
        if source not in models:
            models[source] = _compare(source, table, "--papers")[1] / "model"
        out = Path(tempfile.mkdtemp(dir=folder), "map.hdr")
        seconds = cpu_seconds(source, "predict", models[source], cube, "--out", out)
        predicted = np.fromfile(out.with_suffix(".img"), "<f4", len(truth))
        return seconds, np.sqrt(np.mean((predicted - truth) ** 2))

    return run


JOBS = {
    "few": Job("`compare`, 30 x 2,151", partial(comparison, 30, 350, [])),
    "usual": Job("`compare`, 276 x 2,001", partial(comparison, 276, 500, [])),
    "many": Job("`compare --papers`, 3,000 x 2,151", partial(comparison, 3000, 350, ["--papers"])),
    "map": Job("`predict`, a cube of 696 x 520 x 448", cube_map),
}


def older_source(name: str, scratch: Path) -> Path:
    """The `src` of another checkout, or of a commit, which is unpacked under `scratch`."""
    if (source := Path(name, "src")).is_dir():
        return source.resolve()
    # All of it, as the package takes its defaults from the `params.yaml` beside `src`.
    archive = subprocess.run(["git", "archive", name], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"{name} is neither a checkout nor a commit here; name one, or none, with --old")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch, filter="data")
    return scratch / "src"


def best_runs(run: Run, sources: list[Path]) -> list[tuple[float, float]]:
    """Each version's least time, with its error."""
    runs: list[list[tuple[float, float]]] = [[] for _ in sources]
    for _ in range(MOST_ROUNDS):
        for source, done in zip(sources, runs, strict=True):
            if sum(seconds for seconds, _ in done) < ENOUGH_SECONDS:
                done.append(run(source))
    return [min(done) for done in runs]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", help=f"some of {', '.join(JOBS)}")
    add("--old", default=RELEASE, help="a commit, the folder of a checkout, or none (%(default)s)")
    add("--seed", type=int, default=0, help="simulates the leaves (0)")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.jobs) - set(JOBS)):
        parser.error(f"there is no job {unknown[0]!r}; choose from {', '.join(JOBS)}")

    with tempfile.TemporaryDirectory() as name:
        scratch, sources, heads = Path(name), [ROOT / "src"], ["CPU s", "RMSE"]
        if options.old != "none":
            sources.append(older_source(options.old, scratch))
            heads += ["Older, CPU s", "Its RMSE", "Ratio"]
        warm_up = JOBS["few"].prepare(scratch, np.random.default_rng(options.seed))
        for source in sources:
            warm_up(source)  # fills numba's cache
        print(f"| Job | {' | '.join(heads)} |\n|---|" + "--:|" * len(heads), flush=True)
        for job in map(JOBS.__getitem__, options.jobs or JOBS):
            random = np.random.default_rng(options.seed)
            best = best_runs(job.prepare(Path(tempfile.mkdtemp(dir=scratch)), random), sources)
            cells = [f"{seconds:.1f} | {error:.3f}" for seconds, error in best]
            cells += [f"{seconds / best[0][0]:.1f}x" for seconds, _ in best[1:]]
            print(f"| {job.title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
