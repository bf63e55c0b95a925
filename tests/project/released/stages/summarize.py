"""Gather the verdicts and the report."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("summarize")
