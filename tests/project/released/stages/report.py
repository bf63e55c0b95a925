"""Write a study's tables, figures, page and metrics."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("report")
