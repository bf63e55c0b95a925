import os
import shutil
import subprocess
import sys
from pathlib import Path

import phytospec

PACKAGE = Path(phytospec.__file__).parent


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "phytospec", ignore=shutil.ignore_patterns("__pycache__"))
    # Files in the place of folders stop root too, which permissions would not.
    blocked = tmp_path / "phytospec/pls/compiled/__pycache__"
    blocked.touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    code = "from phytospec.pls.problem import centred, np; print(centred(np.array([1.0, 5.0])))"
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | places | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("[-2.  2.]\n", "")
    assert not list(tmp_path.rglob("*.nbi"))
