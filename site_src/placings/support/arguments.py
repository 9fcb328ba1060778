"""Checks on the arguments of the Python functions, which no command-line parser has seen."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.support.limits import SEATS_PER_GAME
from placings.support.wording import quoted

_KEYWORDS = {
    "--add": "`add`",
    "--allow-shrink": "`allow_shrink=True`",
    "--previous": "`previous`",
    "--seats": "`seats`",
    "--sides": "`sides`",
    "--url": "`url`",
}
_OPTION = re.compile(rf"(?<!\S)({'|'.join(_KEYWORDS)})\b")


def unexpected(name: str, wanted: str, value: Any, fix: str | None = None) -> PlacingsError:
    is_short = isinstance(value, str | int | float | list | tuple | None)
    found = quoted(value) if is_short else f"a value of type {type(value).__name__}"
    return PlacingsError(Problem(f"expected {wanted}, found {found}", field=name, fix=fix))


def path(name: str, value: Any, fix: str | None = None) -> str:
    with suppress(TypeError, UnicodeError):
        text = os.fspath(value)
        if isinstance(text, str) and b"\0" not in os.fsencode(text):
            return text
    raise unexpected(name, "a path", value, fix)


def flag(name: str, value: Any) -> bool:
    """Refuse text and lists, since `allow_shrink="no"` would count as true."""
    if not (hasattr(value, "__bool__") and getattr(value, "ndim", 0) == 0):
        raise unexpected(name, "True or False", value)
    return bool(value)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise unexpected(name, f"a whole number from {least} to {most:,}", value)
    return int(value)


def names(name: str, value: Any) -> list[str]:
    """One name, several, or none."""
    if value is None:
        return []
    with suppress(TypeError):
        items = [value] if isinstance(value, str) else list(value)
        if all(isinstance(item, str) for item in items):
            return list(map(str, items))
    raise unexpected(name, "a name or a list of names", value)


def side_sizes(value: Any) -> list[int]:
    """The number of seats on each side, from `2v5` or `[2, 5]`."""
    parts: list[str] = []
    if isinstance(value, str):
        parts = re.split(r"\s*(?:vs?|,)\s*", value.strip().lower())
    elif isinstance(value, Iterable) and getattr(value, "ndim", 1) == 1:
        parts = list(map(str, value))
    if len(parts) < 2 or not all(re.fullmatch(r"[1-9]\d{0,3}", part) for part in parts):
        fix = "Give each side's seats, as in 2v2, 2v5 or 2v2v2."
        raise unexpected("sides", "two or more sizes", value, fix)
    sizes = list(map(int, parts))
    if sum(sizes) > SEATS_PER_GAME:
        fix = f"A game has at most {SEATS_PER_GAME} seats."
        raise unexpected("sides", "fewer seats", value, fix)
    return sizes


@contextmanager
def options_as_keywords() -> Iterator[None]:
    """In the block's errors, replace each command-line option by the function's keyword."""
    try:
        yield
    except PlacingsError as error:
        problems = [
            p._replace(fix=p.fix and _OPTION.sub(lambda found: _KEYWORDS[found[0]], p.fix))
            for p in error.problems
        ]
        if problems == error.problems:
            raise
        raise PlacingsError(*problems, total=error.total) from None
