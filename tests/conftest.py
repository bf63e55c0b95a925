import os
from pathlib import Path

import pytest
from hypothesis import settings

# Without this, one of scikit-learn's estimator checks skips itself.
os.environ["SCIPY_ARRAY_API"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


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
