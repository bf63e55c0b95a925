"""Reproduce the accuracy figures of docs/priors.md and docs/models.md on the public data."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks import lab_values, stack_accuracy

PARTS = lab_values.PARTS | stack_accuracy.PARTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--draws", type=int, default=4, help="random draws of the training rows")
    parser.add_argument("--figure", type=Path, help="where to draw the learning curves")
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"== {name}: {PARTS[name].__doc__}")
        for table in PARTS[name](arguments):
            is_table = isinstance(table, pd.DataFrame | pd.Series)
            print(table.to_string(float_format="{:.3g}".format) if is_table else table, end="\n\n")


if __name__ == "__main__":
    main()
