"""Record the settings and modules that dvc.yaml cannot list."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("steps")
