"""Where the repository's own pipeline files are, in a checkout or in an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_PACKAGED = _PACKAGE / "_blueprint"

# The wheel build copies the pipeline files into the package; a checkout has them at its root.
BLUEPRINT = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]
