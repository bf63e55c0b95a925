"""Compare every method on a data set and save a model."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("compare")
