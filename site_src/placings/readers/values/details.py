"""Cells that hold an object or a list: tags, stats, history, usage and rates."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from placings.games.pricing import as_written
from placings.games.types import Rates, Scalar, Turn, Usage
from placings.games.usage import MOST_TOKENS, fields_of, read_usage
from placings.readers.cells import Cells
from placings.readers.fields import TOKENS
from placings.readers.file import BadCellError
from placings.readers.values import numbers, text
from placings.support.wording import nearest, quoted

_Finite = Annotated[float, msgspec.Meta(gt=-numbers.LARGEST, lt=numbers.LARGEST)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=MOST_TOKENS)]
_Whole = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]


def _parse_object(value: Any, parse: Callable[[Any], Any]) -> dict[str, Any] | None:
    """Parse each value of a cell that holds an object, and drop the values that are empty."""
    if text.is_nothing(value):
        return None
    if not isinstance(value, Mapping):
        raise BadCellError(f"expected an object, found {quoted(value)}", 'Write {"name": value}.')
    parsed = {}
    for key, item in value.items():
        try:
            parsed[text.encodable(str(key))] = parse(item)
        except BadCellError as error:
            message, fix, *_ = error.args
            raise BadCellError(f"{quoted(key)}: {message}", fix) from None
    return {key: item for key, item in parsed.items() if item is not None}


def _whole_if_it_is(number: float | None) -> float | None:
    return int(number) if number is not None and abs(number) < 2**53 and number % 1 == 0 else number


def _stat(value: Any) -> float | None:
    return int(value) if isinstance(value, bool) else _whole_if_it_is(numbers.number(value, "."))


def stats(value: Any) -> dict[str, float] | None:
    return _parse_object(value, _stat)


def are_clean_stats(cells: list[Any]) -> bool:
    """Whether `stats` would leave every cell as it is: many times faster than calling it."""
    try:
        msgspec.convert(cells, list[dict[str, _Whole | _Finite] | None])
        # Called only for its error: a key with a lone surrogate converts, but cannot be written.
        msgspec.json.encode(cells)
    except (msgspec.MsgspecError, TypeError, ValueError):
        return False
    return True


def tag(value: Any) -> Scalar | None:
    if isinstance(value, np.generic):
        return tag(value.item())
    if isinstance(value, float):
        return _whole_if_it_is(numbers.number(value, "."))
    return value if isinstance(value, int) else text.text(value)


def tags(value: Any) -> dict[str, Scalar] | None:
    """Parse a cell of tags: an object, or a list of words that each become a tag."""
    if text.is_list(value) and all(isinstance(word, str) for word in value):
        value = dict.fromkeys(value, True)
    return _parse_object(value, tag)


def _converted(value: Any, kind: Any, form: str) -> Any:
    try:
        return None if text.is_nothing(value) else msgspec.convert(value, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadCellError(str(error), f"Write {form}.") from None


class _StrictTurn(Turn, forbid_unknown_fields=True):
    land: _Finite = 0
    happy: _Finite = 0
    content: _Finite = 0
    specialists: _Finite = 0


def history(value: Any) -> list[Turn | float] | None:
    form = "a list of numbers, or of {land, happy, content, specialists} with a number for each"
    turns: list[Turn | float] | None = _converted(value, list[Turn | float], form)
    try:
        msgspec.convert(value if turns else [], list[_StrictTurn | _Finite])
    except msgspec.ValidationError:
        _check_turns(value, turns or [], form)
    return turns


def _check_turns(written: Any, turns: list[Turn | float], form: str) -> None:
    """Refuse a number that is not finite, and a misspelt field, which would count as 0."""
    figures = (msgspec.structs.astuple(t) if isinstance(t, Turn) else (t,) for t in turns)
    if not all(abs(number) < numbers.LARGEST for turn in figures for number in turn):
        raise BadCellError("holds a number that is not finite", f"Write {form}.")
    ours = set(Turn.__struct_fields__)
    keys = {key for turn in written if isinstance(turn, Mapping) for key in turn}
    for key in keys - ours:
        if meant := nearest(str(key), ours - keys):
            raise BadCellError(f"unknown field {quoted(key)}", f"Did you mean `{meant[0]}`?")


def rates(value: Any) -> Rates | None:
    found: Rates | None = _converted(value, Rates, "{input, output} in USD per million tokens")
    if found:
        _check_prices(found)
    return found


def _check_prices(found: Rates) -> None:
    for price in as_written(found):
        numbers.amount(price, ".")
    for other in (found.other_models or {}).values():
        _check_prices(other)


class _PlainUsage(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_read_tokens: _Count = 0
    cache_write_tokens: _Count = 0


def plain_usage(cells: Cells) -> Cells | None:
    """What `usage` gives, many times faster, if every cell has only our four usual counts."""
    # msgspec would take an SDK's object that can be indexed, such as LiteLLM's, for an empty one.
    if not set(map(type, cells.values)) <= {dict, type(None)}:
        return None
    try:
        found = msgspec.convert(cells.values, list[_PlainUsage | None])
    except (msgspec.ValidationError, UnicodeError):
        return None
    counts = (msgspec.structs.astuple(one) if one else () for one in found)
    return Cells(cells.codes, [(Usage(*one), None) if any(one) else None for one in counts])


def distinct_objects(cells: Cells) -> Cells:
    """Equal objects as one value, to be parsed once: a harvest gives every seat its `rates`."""
    try:
        encoded = Cells.of(list(map(msgspec.json.encode, cells.values)))
    except (TypeError, ValueError):
        return cells
    # NaN is encoded as null too, so objects with a null inside may differ and yet encode alike.
    if any(b"null" in json and json != b"null" for json in encoded.values):
        return cells
    _, firsts = np.unique(encoded.codes, return_index=True)
    return Cells(encoded.codes[cells.codes], [cells.values[index] for index in firsts.tolist()])


def usage(value: Any) -> tuple[Usage | None, float | None] | None:
    """Parse a cell of usage into its token counts, and what the provider says it charged."""
    if text.is_nothing(value):
        return None
    try:
        if (fields := fields_of(value)) is None:
            raise ValueError(f"expected an object, found {quoted(value)}")
        found, charged = read_usage(fields)
        for model in (found and found.other_models) or ():
            text.encodable(model)
        return found, charged
    except ValueError as error:
        fix = 'Write {"input_tokens": 1200, "output_tokens": 90}, or the provider\'s usage object.'
        raise BadCellError(str(error), fix) from None


def fold_details(columns: dict[str, Cells]) -> None:
    """Move columns such as `stats.kills` and `input_tokens` into their objects."""

    def fill(field: str, cells: Cells) -> None:
        columns[field] = columns[field].otherwise(cells) if field in columns else cells

    if "usage" in columns:
        pairs = columns["usage"].map(lambda pair: pair or (None, None))
        tokens, charged = pairs.map(itemgetter(0)), pairs.map(itemgetter(1))
        columns["usage"] = tokens
        if charged.given().any():
            fill("reported_cost", charged)
    if counts := {name: columns.pop(name) for name in TOKENS if name in columns}:
        made = _objects_from_columns(counts).map(lambda found: found and _usage_from_counts(found))
        fill("usage", made)
    for field in ("tags", "stats"):
        names = [name for name in columns if name.startswith(f"{field}.")]
        if parts := {name.partition(".")[2]: columns.pop(name) for name in names}:
            tidy = _whole_if_it_is if field == "stats" else tag
            made = _objects_from_columns({name: cells.map(tidy) for name, cells in parts.items()})
            if field in columns:
                both = zip(columns[field].array(), made.array(), strict=True)
                made = Cells.of([{**a, **b} if a and b else a or b for a, b in both])
            columns[field] = made


def _usage_from_counts(counts: dict[str, float]) -> Usage | None:
    """A seat's usage from columns such as `input_tokens`; None if every count is 0."""
    whole: dict[str, Any] = {name: round(count) for name, count in counts.items()}
    long_lived = whole.get("cache_write_1h_tokens", 0) + whole.get("cache_write_12h_tokens", 0)
    if long_lived > whole.get("cache_write_tokens", 0):
        return Usage(unread="contradictory", as_given=whole)
    return Usage(**whole) if any(whole.values()) else None


def _objects_from_columns(columns: dict[str, Cells]) -> Cells:
    """Join columns into one column of objects, keyed by their names. Empty cells are left out."""
    rows = zip(*(cells.array() for cells in columns.values()), strict=True)
    pairs = (zip(columns, row, strict=True) for row in rows)
    return Cells.of([{key: v for key, v in row if v is not None} or None for row in pairs])
