"""Run one benchmark: `python -m benchmarks [NAME] [its options]`, by default `selection`."""

import sys
from importlib import import_module

NAMES = ("selection", "growth", "isomap_grid", "autoencoder", "reading", "accuracy")

if __name__ == "__main__":
    name = sys.argv.pop(1) if sys.argv[1:] and sys.argv[1] in NAMES else NAMES[0]
    if name == NAMES[0] and {"-h", "--help"} & set(sys.argv):
        print(f"{__doc__}\nNAME is one of {', '.join(NAMES)}.\n")
    import_module(f"benchmarks.{name}").main()
