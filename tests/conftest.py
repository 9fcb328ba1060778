import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Resolved now, because tests change folder.
REAL_DATA = Path(folder).resolve() if (folder := os.environ.get("PLACINGS_REAL_DATA")) else None


@pytest.fixture(scope="session")
def real_data():
    """The folder of public results, which is not part of this repository."""
    if REAL_DATA is None:
        pytest.skip("PLACINGS_REAL_DATA is not set")
    return REAL_DATA
