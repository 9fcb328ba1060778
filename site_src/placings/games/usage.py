"""Token counts from a usage object, as OpenRouter, OpenAI, Anthropic or we ourselves write it."""

from collections.abc import Mapping
from typing import Any

from placings.errors import listed, quoted
from placings.games.types import Usage

MOST_TOKENS = 10**15
_INPUT = ("input_tokens", "prompt_tokens")
_OUTPUT = ("output_tokens", "completion_tokens")
_CACHE_READ = ("cache_read_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens")
_CACHE_WRITE = ("cache_write_tokens", "cache_creation_input_tokens")
_DETAILS = ("input_tokens_details", "prompt_tokens_details")
_KNOWN = frozenset([*_INPUT, *_OUTPUT, *_CACHE_READ, *_CACHE_WRITE, "total_tokens", "cost"])


def read_usage(raw: Mapping[str, Any]) -> tuple[Usage | None, float | None]:
    """The counts, or None if all are zero, and what the provider said it charged.

    Raises ValueError, with a message for the user.
    """
    if raw and _KNOWN.isdisjoint(raw):
        raise ValueError(f"expected `input_tokens` and `output_tokens`, got {listed(raw)}")
    details = _details(raw)
    read = _count(details, "cached_tokens") or _count(raw, *_CACHE_READ)
    written = _count(details, "cache_write_tokens") or _count(raw, *_CACHE_WRITE)
    fresh = _count(raw, *_INPUT)
    # These two shapes count cached tokens in their input; Anthropic's and ours do not.
    if details or raw.get("prompt_tokens") is not None:
        fresh = _count(raw, *reversed(_INPUT))
        if read + written > fresh:
            raise ValueError(f"{read + written:,} cached tokens in a prompt of only {fresh:,}")
        fresh -= read + written
    counts = (fresh, _count(raw, *_OUTPUT), read, written)
    return Usage(*counts) if any(counts) else None, _amount(raw, "cost")


def _details(raw: Mapping[str, Any]) -> Mapping[str, Any]:
    for key in _DETAILS:
        if isinstance(value := raw.get(key), Mapping):
            return value
        if value is not None:
            raise ValueError(f"expected an object for `{key}`, got {quoted(value)}")
    return {}


def _count(raw: Mapping[str, Any], *keys: str) -> int:
    """The first of these counts that is there."""
    for key in keys:
        if (given := raw.get(key)) is None:
            continue
        if type(given) is int and 0 <= given <= MOST_TOKENS:
            return given
        if (value := _amount(raw, key)) is not None:
            if value % 1:
                raise ValueError(f"expected a whole number for `{key}`, got {quoted(value)}")
            return int(value)
    return 0


def _amount(raw: Mapping[str, Any], key: str) -> float | None:
    value = raw.get(key)
    if value is None or value == "":
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if isinstance(value, bool) or not 0 <= number <= MOST_TOKENS:
        raise ValueError(f"expected a number of 0 or more for `{key}`, got {quoted(value)}")
    return number
