"""Turn a file of finished games into ratings and a leaderboard site."""

from typing import TYPE_CHECKING, Any

from placings.errors import PlacingsError
from placings.support.version import __version__

if TYPE_CHECKING:
    from placings.api import build, load, rate, record, verify

__all__ = ["PlacingsError", "__version__", "build", "load", "rate", "record", "verify"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `placings --help` does not wait for numpy.
    if name in __all__:
        from placings import api

        return getattr(api, name)
    raise AttributeError(f"module 'placings' has no attribute {name!r}")
