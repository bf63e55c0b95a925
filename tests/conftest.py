import os
from pathlib import Path

import pytest
from hypothesis import settings

from phytospec.datasets.download import local_root, registry

# Without this, one of scikit-learn's estimator checks skips itself.
os.environ["SCIPY_ARRAY_API"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _receipts(tmp_path_factory):
    """Keep the receipts of the tests' outputs out of the user's home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def mirror():
    """The folder of real public files. Tests never download."""
    folder = os.environ.get("PHYTOSPEC_MIRROR")
    if not folder:
        pytest.skip("needs public data: set PHYTOSPEC_MIRROR to a folder that holds them")
    return Path(folder)


def pytest_sessionfinish(session):
    """In CI with the public data at hand, a skipped test is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if (
        os.environ.get("CI")
        and os.environ.get("PHYTOSPEC_MIRROR")
        and reporter
        and reporter.stats.get("skipped")
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def public_sets(monkeypatch):
    """Read the public data sets from the mirror, or from what has been fetched."""
    if os.environ.get("PHYTOSPEC_MIRROR"):
        return
    fetched = local_root()
    if not all((fetched / folder).is_dir() for folder in registry()):
        pytest.skip("needs all the public data: see docs/public-data.md")
    monkeypatch.setenv("PHYTOSPEC_MIRROR", str(fetched))
