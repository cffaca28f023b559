import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets. Tests that need it are skipped without it."""
    folder = os.environ.get("SENTIRULE_DATA")
    if not folder:
        pytest.skip("SENTIRULE_DATA is not set")
    return Path(folder)
