"""Moments, from the seconds that charts and histories count in."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def from_timestamp(seconds: float) -> datetime:
    """A POSIX timestamp as a time in UTC. On Windows, `fromtimestamp` raises before 1970."""
    return _EPOCH + timedelta(seconds=seconds)
