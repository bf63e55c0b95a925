"""Run a benchmark: `python -m benchmarks NAME [its options]`.

Without a name it runs the first two and, with --quick, only their smallest jobs.
"""

import sys
from importlib import import_module

NAMES = ("jobs", "selection", "growth", "isomap_grid", "autoencoder", "reading", "accuracy")
QUICK = [["jobs", "few", "--old", "none"], ["selection", "cv-tiny", "cars-small"]]

if __name__ == "__main__":
    given = sys.argv[1:]
    runs = QUICK if given == ["--quick"] else [given] if given else [[name] for name in NAMES[:2]]
    for name, *options in runs:
        if name not in NAMES:
            sys.exit(f"{__doc__}NAME is one of {', '.join(NAMES)}.")
        sys.argv[1:] = options
        import_module(f"benchmarks.{name}").main()
        print()
