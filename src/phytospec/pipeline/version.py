"""Record the installed package, on which the stages of a project without `src/` depend."""

from pathlib import Path

import phytospec
from phytospec.output import write_text
from phytospec.pipeline import layout
from phytospec.pipeline.provenance import digest_files
from phytospec.pipeline.workflow import Workflow


def version_record() -> str:
    """The version, with a hash that tells apart two installs from git of the same version."""
    return (
        f"phytospec {phytospec.__version__} {digest_files(Path(phytospec.__file__).parent)[:12]}\n"
    )


def run() -> None:
    # Where dvc.yaml has no steps stage, no other stage might run to refuse a key.
    Workflow().require_watched()
    write_text(version_record(), layout.VERSION)
