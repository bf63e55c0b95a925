"""CPU time and memory at ten times the rows and at ten times the bands, with default settings."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.spectra import mixtures
from phytospec import selection
from phytospec.errors import InputError
from phytospec.pls import PLSCV
from phytospec.validation import spxy

SHAPES = ((220, 2000), (2200, 2000), (220, 20_000), (20_000, 200))
LARGEST_SPLIT = (50_000, 448)


def cost(function: Callable[..., Any], shape: tuple[int, int]) -> str:
    data = mixtures(*shape)
    tracemalloc.start()
    start = time.process_time()
    try:
        function(*data)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    except InputError:
        return "refused"
    finally:
        tracemalloc.stop()
    return f"{seconds:.2g} s, {peak / 1e6:.0f} MB"


def main() -> None:
    estimators = [PLSCV(), *(getattr(selection, name)() for name in sorted(selection.__all__))]
    print(f"| Method | {' | '.join(f'{n} x {p}' for n, p in SHAPES)} |")
    print("|---|" + "--:|" * len(SHAPES))
    with threadpool_limits(1):
        for estimator in [*estimators, selection.SPA(scorer="pls")]:
            for shape in (50, 400), (1000, 10):  # loads the compiled code
                estimator.fit(*mixtures(*shape))
            print(f"| `{estimator}` | {' | '.join(cost(estimator.fit, s) for s in SHAPES)} |")
        print("\nSPXY, {} x {}: {}".format(*LARGEST_SPLIT, cost(spxy, LARGEST_SPLIT)))


if __name__ == "__main__":
    main()
