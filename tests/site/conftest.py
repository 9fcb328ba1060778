import pytest

from tests.site.built import build_full


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    return build_full(tmp_path_factory.mktemp("full"))
