"""Build the leaf prior."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("prior")
