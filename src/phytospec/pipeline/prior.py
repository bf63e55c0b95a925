"""Build the leaf prior from the public campaigns, in place of the package's own."""

from phytospec.output import replacing
from phytospec.priors.building import build_leaves
from phytospec.priors.leaves import FILE


def run() -> None:
    with replacing(FILE) as made:
        build_leaves().write(made)
