"""Run a benchmark: `python -m benchmarks NAME [its options]`. Without a name, the first two."""

import sys
from importlib import import_module

NAMES = ("jobs", "selection", "growth", "isomap_grid", "autoencoder", "reading", "accuracy")

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] not in NAMES:
        sys.exit(f"{__doc__}\nNAME is one of {', '.join(NAMES)}.")
    for name in [sys.argv.pop(1)] if sys.argv[1:] else NAMES[:2]:
        import_module(f"benchmarks.{name}").main()
        print()
