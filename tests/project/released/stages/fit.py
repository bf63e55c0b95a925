"""Fit a study's methods under both protocols."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("fit")
