"""The stage scripts, run as `python -m stages.<name>`."""

import sys
from pathlib import Path

# A queued experiment runs in a copy of the repository. An editable install would give it the
# workspace's package, so the copy's own goes first.
_SOURCE = Path(__file__).resolve().parents[1] / "src"
if (_SOURCE / "phytospec").is_dir():
    sys.path.insert(0, str(_SOURCE))
