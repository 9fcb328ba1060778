"""Token counts from a usage object. One rule reads every shape, and never guesses."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple, get_args

import numpy as np
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from placings.games.types import Unread, Usage
from placings.games.usage_shapes import SHAPES, Shape
from placings.support.wording import quoted

MOST_TOKENS = 10**15
COUNTS = tuple(name for name in Usage.__struct_fields__ if name.endswith("_tokens"))

# A number counts tokens if its path has one of these in it, and no word for another measure.
_ABOUT_TOKENS = re.compile(
    "token|cache|input|output|prompt|completion|reasoning|thinking|thought|unmeasured", re.I
)
_OTHER_MEASURE = re.compile(
    r"\b(cost|price|usd|time|duration|latency|seconds?|ms|per|rate|ratio|max|limit|budget|id)\b"
)
# Other keys may be private, such as an e-mail address, or the dotted numbers of a machine's.
_SAFE_TO_KEEP = re.compile(r"(?!.*\d\.\d+\.\d)[\w.]{1,99}")
_NAMED = (
    *("input", "output", "reasoning", "tool_use", "total"),
    *("cache_read", "cache_write", "split_writes", "cache_write_1h", "cache_write_12h"),
)
_LISTS_OF_CALLS = ("iterations", "request_usage_entries")  # Anthropic's, and OpenAI Agents'
_REASONS = get_args(Unread)
_PLAIN = frozenset({int, float, str})
_LISTS = (list, tuple, np.ndarray)  # a data frame holds a list as an array


class _UnreadError(Exception):
    """The object is well formed, but does not settle what was billed."""

    def __init__(self, why: Unread, unknown_counts: Iterable[str] = ()) -> None:
        self.why = why
        self.unknown_counts = list(unknown_counts)


class _Keys(NamedTuple):
    """Where objects with one set of keys have their counts."""

    shape: Shape
    sums: dict[str, list[list[str]]]  # for each count that is there, the sums that give it
    unknown: list[str]  # what looks like a count of tokens, and is not in the shape


def fields_of(value: Any) -> Mapping[str, Any] | None:
    """The fields of a mapping or of an SDK's object, which is known by its methods alone."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(value, "model_dump"):  # Pydantic
        dumped = value.model_dump()
        return dumped if isinstance(dumped, Mapping) else None
    if hasattr(value, "ListFields"):  # Protocol Buffers
        return {field.name: item for field, item in value.ListFields()}
    if isinstance(value, Struct):
        return fields_of(to_builtins(value))
    if isinstance(value, SimpleNamespace):
        return vars(value)
    if dataclasses.is_dataclass(value):
        declared = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return declared | getattr(value, "__dict__", {})  # Pydantic AI adds counts to an instance
    return None


def read_usage(raw: Mapping[str, Any]) -> tuple[Usage | None, float | None]:
    """The counts, or None if all are zero, and what the provider said it charged.

    Raises ValueError, with a message for the user, for a count that is no count.
    """
    charged = _amount(raw, "cost")
    if raw.get("unread") in _REASONS:
        return _unread(raw["unread"], raw.get("as_given"), raw.get("unknown_counts")), charged
    try:
        usage = _all_calls(raw)
    except _UnreadError as error:
        usage = _unread(error.why, raw, error.unknown_counts)
    return (None if usage == Usage() else usage), charged


def token_total(usage: Usage) -> int:
    """Long-lived cache writes are among the cache writes, and so are not added again."""
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    others = sum(map(token_total, (usage.other_models or {}).values()))
    return usage.input_tokens + usage.output_tokens + cached + others


def summed_usage(usages: list[Usage]) -> Usage:
    """The usage of several calls. If one could not be read, nor can their sum."""
    unread = next((usage for usage in usages if usage.unread), None)
    if unread:
        return replace(unread, as_given=None)
    others = defaultdict(list)
    for usage in usages:
        for model, part in (usage.other_models or {}).items():
            others[model].append(part)
    other_models = {model: _combined(sum, parts) for model, parts in others.items()}
    return replace(_combined(sum, usages), other_models=other_models or None)


def _all_calls(raw: Mapping[str, Any]) -> Usage:
    """The object's own counts, with the calls that it lists and our stored `other_models`."""
    lists = [key for key in _LISTS_OF_CALLS if isinstance(raw.get(key), _LISTS)]
    top, shape = _one_call({key: raw[key] for key in raw if key not in (*lists, "other_models")})
    stored = _object(raw.get("other_models"))
    if not lists and not stored:
        return top
    others = {str(model): [_one_call(_object(call))[0]] for model, call in stored.items()}
    in_top, beside_top = [], []
    for key in lists:
        for at, step in enumerate(map(_object, raw[key])):
            call, _ = _one_call(step, f"{key}.{at}.")
            kind = step.get("type") if key == "iterations" else "message"
            if kind == "message" or (kind == "compaction" and shape and shape.includes_compactions):
                in_top.append(call)
            elif kind == "compaction":
                beside_top.append(call)
            elif kind == "advisor_message" and isinstance(step.get("model"), str):
                others.setdefault(step["model"], []).append(call)
            else:  # such as a fallback, which does not say which of its attempts were billed
                raise _UnreadError("unknown", _counts(_flattened(step, f"{key}.{at}.")))
    # The list may lack some calls, and only the list may have the lifetimes of writes.
    whole = _combined(max, [top, _combined(sum, in_top)])
    if 0 < token_total(top) < token_total(whole):
        raise _UnreadError("contradictory")
    other_models = {model: _combined(sum, calls) for model, calls in others.items()}
    return replace(_combined(sum, [whole, *beside_top]), other_models=other_models or None)


def _one_call(raw: Mapping[str, Any], place: str = "") -> tuple[Usage, Shape | None]:
    """One call's counts, and their shape. `place` is the path to `raw`, for messages."""
    flat = _flattened(raw)
    keys = _keys(tuple(flat))
    if keys is None:
        if flat.keys() - {"cost"}:
            raise _UnreadError("unknown")
        return Usage(), None
    found = {count: _agreed(flat, sums) for count, sums in keys.sums.items()}
    if unknown := [place + key for key in keys.unknown if _may_be_tokens(flat[key])]:
        raise _UnreadError("unknown", unknown)
    if "split_writes" in found:
        found["cache_write"] = _all_writes(keys.shape, found)
    fresh, output = _reconciled(keys.shape, found)
    read, written = found.get("cache_read", 0), found.get("cache_write", 0)
    for_1h, for_12h = found.get("cache_write_1h", 0), found.get("cache_write_12h", 0)
    if fresh < 0 or max(for_1h + for_12h, found.get("split_writes", 0)) > written:
        raise _UnreadError("contradictory")
    return Usage(fresh, output, read, written, for_1h, for_12h), keys.shape


def _all_writes(shape: Shape, found: Mapping[str, int]) -> int:
    """The tokens written to the cache, where the object gives some or all of them by lifetime."""
    written, split = found.get("cache_write", 0), found["split_writes"]
    if shape.writes_include_split or not written:
        return written or split
    if written != split:
        return written + split
    # LangChain once gave the same writes in both ways. Is there room in the input for two lots?
    if found.get("cache_read", 0) + written + split > found.get("input", 0):
        return written
    raise _UnreadError("ambiguous")


def _reconciled(shape: Shape, found: Mapping[str, int]) -> tuple[int, int]:
    """Input without the cache and output with reasoning, such that all adds up to the total."""
    given, output, reasoning = (found.get(name, 0) for name in ("input", "output", "reasoning"))
    read, written = found.get("cache_read", 0), found.get("cache_write", 0)
    inputs = {True: given - read - written, False: given}
    if shape.input_includes_cache is not None:
        inputs = {shape.input_includes_cache: inputs[shape.input_includes_cache]}

    total = found.get("total")
    if not total:
        # By the keys, even if their counts are 0: pricing only the games that happened to use no
        # cache would bias a player's cost per game.
        if len(inputs) > 1 and found.keys() & {"cache_read", "cache_write"}:
            raise _UnreadError("ambiguous")
        if shape.output_includes_reasoning and reasoning > output:
            raise _UnreadError("contradictory")
        if not shape.output_includes_reasoning:
            output += reasoning
        return min(inputs.values()), output

    readings = [(fresh, total - fresh - read - written) for fresh in inputs.values()]
    outputs = [output + reasoning] if reasoning > output else [output, output + reasoning]
    fitting = [(fresh, rest) for fresh, rest in readings if rest in outputs]
    if len(set(fitting)) == 1:
        return fitting[0]
    if fitting:
        raise _UnreadError("ambiguous")
    may_be_reasoning = shape.total_shows_reasoning and "reasoning" not in found
    surplus = total - given - output
    if may_be_reasoning and "output" in found and surplus > 0:
        # A gateway that leaves cached or tool-use tokens out of the input gives such a surplus too.
        if surplus in (read, written, read + written, found.get("tool_use")):
            raise _UnreadError("ambiguous")
        return readings[0]
    raise _UnreadError("contradictory" if found.keys() & {"input", "output"} else "unknown")


def _combined(how: Callable[[list[int]], Any], calls: list[Usage]) -> Usage:
    return Usage(**{name: how([getattr(call, name) for call in calls]) for name in COUNTS})


def _unread(why: Unread, raw: object, unknown_counts: object) -> Usage:
    """Keeps the counts, so that they can be put right later, and nothing that could be private."""
    counts = _counts(_flattened(raw)) if isinstance(raw, Mapping) else {}
    names = unknown_counts if isinstance(unknown_counts, _LISTS) else ()
    kept = [str(name) for name in names if _SAFE_TO_KEEP.fullmatch(str(name))]
    return Usage(unread=why, as_given=counts or None, unknown_counts=kept or None)


def _counts(flat: Mapping[str, Any]) -> dict[str, int]:
    counts = {}
    for key in flat:
        if _ABOUT_TOKENS.search(key) and _SAFE_TO_KEEP.fullmatch(key):
            with suppress(ValueError):
                counts[key] = _count(flat, key)
    return counts


def _flattened(raw: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Each value, at any depth, by its dotted path. A list's items go by their position."""
    flat: dict[str, Any] = {}
    for key, value in raw.items():
        if value is None:
            continue
        path = f"{prefix}{key}"
        flat[path] = value
        if type(value) in _PLAIN:
            continue
        if isinstance(value, _LISTS):
            flat |= _flattened(dict(enumerate(value)), f"{path}.")
        elif (fields := fields_of(value)) is not None:
            # Bedrock gives a lifetime as a value, where the others have it in a count's name.
            lifetime = f"{fields['ttl']}." if "ttl" in fields else ""
            flat |= _flattened(fields, f"{path}.{lifetime}")
    return flat


@lru_cache(maxsize=1024)
def _keys(paths: tuple[str, ...]) -> _Keys | None:
    def matching(names: str) -> list[list[str]]:
        found = (list(filter(pattern.fullmatch, paths)) for pattern in _patterns(names))
        return [terms for terms in found if terms]

    shape = next((shape for shape in SHAPES.values() if matching(shape.signs)), None)
    if shape is None:
        return None
    sums = {count: terms for count in _NAMED if (terms := matching(getattr(shape, count)))}
    if not sums:
        return None
    known = set(chain(*chain(*sums.values()), *matching(shape.unbilled)))
    return _Keys(shape, sums, [path for path in paths if path not in known and _is_count(path)])


@cache
def _patterns(names: str) -> list[re.Pattern[str]]:
    """For each of a shape's names, and for its camelCase, a pattern for the paths that it sums."""
    camel_case = re.sub(r"_(\w)", lambda match: match[1].upper(), names.replace("_*", "*"))
    spellings = dict.fromkeys([*names.split(), *camel_case.split()])
    return [
        re.compile(name.replace(".", r"\.").replace("+", "|").replace("*", "[^.]*"))
        for name in spellings
    ]


def _is_count(path: str) -> bool:
    words = re.sub("_|(?<=[a-z])(?=[A-Z])", " ", path).lower()
    return bool(_ABOUT_TOKENS.search(path)) and not _OTHER_MEASURE.search(words)


def _may_be_tokens(value: Any) -> bool:
    """True for a number above 0, and for an object that we cannot look into."""
    if isinstance(value, (bool, np.bool_, *_LISTS)) or fields_of(value) is not None:
        return False
    try:
        return float(value) > 0
    except ValueError:  # text, such as a modality
        return False
    except (TypeError, OverflowError):
        return True


def _agreed(flat: Mapping[str, Any], sums: list[list[str]]) -> int:
    """The one value of a count that may have several names. A name that holds 0 is not in use."""
    values = {sum([_count(flat, key) for key in terms]) for terms in sums} - {0}
    if len(values) > 1:
        raise _UnreadError("contradictory")
    return values.pop() if values else 0


def _object(value: object) -> Mapping[str, Any]:
    fields = {} if value is None else fields_of(value)
    if fields is None:
        raise _UnreadError("unknown")
    return fields


def _count(raw: Mapping[str, Any], key: str) -> int:
    given = raw[key]
    if type(given) is int and 0 <= given <= MOST_TOKENS:
        return given
    value = _amount(raw, key) or 0
    if value % 1:
        raise ValueError(f"expected a whole number for `{key}`, got {quoted(value)}")
    return int(value)


def _amount(raw: Mapping[str, Any], key: str) -> float | None:
    value = raw.get(key)
    if value is None or (isinstance(value, str) and not value):
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if isinstance(value, bool) or not 0 <= number <= MOST_TOKENS:
        raise ValueError(f"expected a number of 0 or more for `{key}`, got {quoted(value)}")
    return number
