import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    """The folder of real public files. Tests never download."""
    folder = os.environ.get("PHYTOSPEC_MIRROR")
    if not folder:
        pytest.skip("needs public data: set PHYTOSPEC_MIRROR to a folder that holds them")
    return Path(folder)
