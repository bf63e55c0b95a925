"""Record the installed package, in a project made by `phytospec init`."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("version")
