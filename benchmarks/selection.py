"""Time PLS, the selectors and SPXY beside their rivals, and print the table in Markdown."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.jobs import JOBS, Call, Job

THREADS = (1, 2)
REPEAT_SECONDS = 0.5  # a call is repeated for this long, and its best time counts


@dataclass(frozen=True)
class Result:
    ours: float
    rival: float
    rival_name: str

    @property
    def ratio(self) -> float:
        return self.rival / self.ours

    def cells(self) -> str:
        ours, rival = (f"{float(f'{1000 * s:.3g}'):,g}" for s in (self.ours, self.rival))
        return f"{ours} | {rival} ({self.rival_name}) | {self.ratio:.1f}x"


def best_time(call: Call, clock: Callable[[], float]) -> tuple[float, Any]:
    times: list[float] = []
    while sum(times) < REPEAT_SECONDS:
        start = clock()
        answer = call()
        times.append(clock() - start)
    return min(times), answer


def race(job: Job, clock: Callable[[], float]) -> Result:
    """Time every contender. A rival whose answer differs from ours ends the run."""
    job.ours()  # loads the compiled code
    ours, expected = best_time(job.ours, clock)
    times = {}
    for name, call in (job.rivals | job.variants).items():
        times[name], answer = best_time(call, clock)
        if name in job.rivals:
            np.testing.assert_allclose(answer, expected, rtol=1e-6, err_msg=f"{job.title}: {name}")
        print(f"{job.title}: {name} {times[name]:.3g} s, ours {ours:.3g} s", file=sys.stderr)
    fastest = min(times, key=times.__getitem__)
    return Result(ours, times[fastest], fastest)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"names or their beginnings: {', '.join(JOBS)}")
    parser.add_argument(
        "--cpu-time", action="store_true", help="one thread, by CPU time: for a busy machine"
    )
    options = parser.parse_args(arguments)
    for wanted in options.jobs:
        if not any(name.startswith(wanted) for name in JOBS):
            parser.error(f"no job begins with {wanted!r}; choose from {', '.join(JOBS)}")
    threads, clock = ((1,), time.process_time) if options.cpu_time else (THREADS, time.perf_counter)

    headings = [f"Ours, {n} thread{'s' * (n > 1)}, ms | Fastest rival, ms | Ratio" for n in threads]
    lines = [f"| Job | {' | '.join(headings)} |", "|---|" + "--:|--:|--:|" * len(threads)]
    selector_ratios = []
    for name, make_job in JOBS.items():
        if not name.startswith(tuple(options.jobs) or ""):
            continue
        job, results = make_job(), []
        for count in threads:
            with threadpool_limits(count):
                results.append(race(job, clock))
        lines.append(f"| {job.title} | {' | '.join(result.cells() for result in results)} |")
        if job.is_selector:
            selector_ratios.append([result.ratio for result in results])
    if selector_ratios:
        means = [
            f"| | **{geometric_mean(ratios):.1f}x**"
            for ratios in zip(*selector_ratios, strict=True)
        ]
        lines.append(f"| **Geometric mean of the selectors** | {' | '.join(means)} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
