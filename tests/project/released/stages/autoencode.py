"""Train the autoencoders on pixel spectra."""

from phytospec.pipeline import run_stage

if __name__ == "__main__":
    run_stage("autoencode")
