import pytest

from tests.harvest.yards import Yard


@pytest.fixture
def yard(tmp_path):
    return Yard(tmp_path)
