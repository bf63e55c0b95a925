"""Time PLS, the selectors and SPXY beside their rivals, and print the table in Markdown."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.contests import JOBS, KINDS, LOOP, PACKAGE, Call, Job

ROUNDS = 3  # contenders take turns, so that a busy spell cannot fall on one alone
TURN_SECONDS = 0.1  # a call is repeated for this long in each turn, and its best time counts
SLOW_SECONDS = 1.0  # a call that takes longer gets one turn


def best_time(call: Call, clock: Callable[[], float]) -> tuple[float, Any]:
    times: list[float] = []
    while sum(times) < TURN_SECONDS:
        start = clock()
        answer = call()
        times.append(clock() - start)
    return min(times), answer


def race(job: Job, clock: Callable[[], float]) -> tuple[float, dict[str, tuple[float, str]]]:
    """Our time, and the ratio and name of each kind's fastest rival. Wrong answers end the run."""
    expected = job.ours()  # also loads the compiled code
    ours, times = np.inf, dict.fromkeys(job.rivals, np.inf)
    for _ in range(ROUNDS):
        ours = min(ours, best_time(job.ours, clock)[0])
        for rival, best in times.items():
            if SLOW_SECONDS < best < np.inf:
                continue
            seconds, answer = best_time(rival.call, clock)
            times[rival] = min(best, seconds)
            if rival.same_answer:
                np.testing.assert_allclose(answer, expected, 1e-6, err_msg=f"{job.title}: {rival}")
    slowest_first = sorted(job.rivals, key=times.__getitem__, reverse=True)
    return ours, {rival.kind: (times[rival] / ours, rival.name) for rival in slowest_first}


def ratio_text(ratio: float) -> str:
    return f"{ratio:.{int(ratio < 10)}f}x"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"names or their beginnings: {', '.join(JOBS)}")
    parser.add_argument(
        "--threads", type=int, default=1, help="one is timed by CPU time, more by the clock"
    )
    options = parser.parse_args(arguments)
    for wanted in options.jobs:
        if not any(name.startswith(wanted) for name in JOBS):
            parser.error(f"no job begins with {wanted!r}; choose from {', '.join(JOBS)}")
    clock = time.process_time if options.threads == 1 else time.perf_counter

    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"Threads: {options.threads}. BLAS kernels: {', '.join(sorted(kernels))}.\n")
    print(f"| Job | Ours, ms | {' | '.join(KINDS)} |\n|---|--:|" + "--:|" * len(KINDS))
    selector_ratios, leads = defaultdict(list), []
    for name, make_job in JOBS.items():
        if not name.startswith(tuple(options.jobs) or ""):
            continue
        job, cells = make_job(), dict.fromkeys(KINDS, "")
        with threadpool_limits(options.threads):
            ours, fastest = race(job, clock)
        for kind, (ratio, rival) in fastest.items():
            cells[kind] = ratio_text(ratio) + f" ({rival})" * (kind == PACKAGE)
            if job.is_selector:
                selector_ratios[kind].append(ratio)
        if job.is_selector and LOOP in fastest:
            leads.append(min(fastest[kind][0] for kind in (PACKAGE, LOOP) if kind in fastest))
        print(f"| {job.title} | {1000 * ours:.3g} | {' | '.join(cells.values())} |", flush=True)
    if selector_ratios:
        means = [
            f"**{ratio_text(geometric_mean(ratios))}**" if (ratios := selector_ratios[kind]) else ""
            for kind in KINDS
        ]
        print(f"| **Geometric mean of the selectors** | | {' | '.join(means)} |")
    if leads:
        mean, least = ratio_text(geometric_mean(leads)), ratio_text(min(leads))
        print(f"\nAgainst each selector's faster of package and loop: {mean}, at least {least}.")


if __name__ == "__main__":
    main()
