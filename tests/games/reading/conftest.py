from tests.operate.conftest import host  # noqa: F401
