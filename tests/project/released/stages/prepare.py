"""Read or simulate a data set."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("prepare")
