"""What each DVC stage does. Stage scripts call `run_stage` and nothing else."""

import argparse
import os
import sys
from importlib import import_module
from inspect import signature
from pathlib import Path

from phytospec.errors import InputError


def run_stage(script: str) -> None:
    """Run a stage in the current project, and exit with one line if its input is bad."""
    sys.path.insert(1, str(Path("src").absolute()))  # for a user's own modules
    module = import_module(f"phytospec.pipeline.{script}")
    # DVC pastes `${item}` into a command unquoted, so the data set comes from the stage's name.
    dataset = os.environ.get("DVC_STAGE", "").partition("@")[2]
    parser = argparse.ArgumentParser(prog=f"python -m stages.{script}", description=module.__doc__)
    wanted = signature(module.run).parameters
    if "name" in wanted:
        parser.add_argument("name", metavar="study")
    if "dataset" in wanted:
        parser.add_argument("--dataset", default=dataset, required=not dataset)
    arguments = vars(parser.parse_args())
    try:
        module.run(**arguments)
    except (InputError, OSError) as error:
        sys.exit(f"phytospec: {error}")
