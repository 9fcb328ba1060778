"""What each seat's tokens cost, at the rates in `pricing.json`."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import replace

from placings.errors import PlacingsError, Problem
from placings.games.privacy import label
from placings.games.table import Games
from placings.games.types import Rates, Unread, Usage
from placings.support.files import json_errors, read_text
from placings.support.report import Report
from placings.support.wording import counted, listed, quoted

Pricing = dict[str, Rates | None]  # None: the model is in use, and its price is not known yet

DEAREST = 10**9
_Price = Annotated[float, msgspec.Meta(ge=0, le=DEAREST)]
_FIX = 'Give USD per million tokens, as in {"vendor/model": {"input": 3.0, "output": 15.0}}.'
_OURS = (
    "only `input_tokens` (without cached ones), `output_tokens` (with reasoning), "
    "`cache_read_tokens` and `cache_write_tokens`."
)
_UNREAD: dict[Unread, str] = {
    "ambiguous": "does not show whether one count includes another{which}. Give the provider's "
    f"whole object with its total, or {_OURS}",
    "contradictory": "has counts that contradict its total or each other{which}. Check how they "
    f"were added up, or give {_OURS}",
    "unknown": f"has counts that placings does not know{{which}}. Give {_OURS}",
}


class PriceEntry(msgspec.Struct, forbid_unknown_fields=True):
    """A model's prices in USD per million tokens.

    Cached tokens default to the input price, one-hour cache writes to twice that, and 12-hour
    writes to 2.5 times.
    """

    input: _Price
    output: _Price
    cache_read: _Price | None = None
    cache_write: _Price | None = None
    cache_write_1h: _Price | None = None
    cache_write_12h: _Price | None = None
    note: str | None = None


def read_pricing(path: Path) -> Pricing:
    """Read each model's prices from a file. There are none if the file is absent."""
    pricing: Pricing = {}
    problems = []
    for model, raw in read_price_entries(path).items():
        try:
            entry = msgspec.convert(raw, PriceEntry | None, strict=False)
        except msgspec.ValidationError as error:
            problems.append(Problem(str(error), str(path), field=quoted(model), fix=_FIX))
            continue
        pricing[model] = msgspec.convert(entry, Rates | None, from_attributes=True)
    if problems:
        raise PlacingsError(*problems)
    return pricing


def read_price_entries(path: Path) -> dict[str, Any]:
    """The file's entries as the operator wrote them."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]:
            message = f"{listed(repeated)} is there twice"
            raise PlacingsError(Problem(message, str(path), fix="Keep the right one."))
        return dict(pairs)

    if not path.exists() or not (text := read_text(path)).strip():
        return {}
    with json_errors(str(path), "not valid JSON", _FIX):
        entries = json.loads(text, object_pairs_hook=without_repeats)
    if not isinstance(entries, dict):
        raise PlacingsError(Problem("expected an object of models", str(path), fix=_FIX))
    return entries


def as_written(rates: Rates) -> tuple[float | None, ...]:
    writes = rates.cache_write, rates.cache_write_1h, rates.cache_write_12h
    return rates.input, rates.output, rates.cache_read, *writes


def in_full(rates: Rates) -> tuple[float, float, float, float, float, float]:
    """All six prices of `rates`, with the default for each cache price that is not given."""
    read = rates.input if rates.cache_read is None else rates.cache_read
    write = rates.input if rates.cache_write is None else rates.cache_write
    write_1h = 2 * rates.input if rates.cache_write_1h is None else rates.cache_write_1h
    write_12h = 2.5 * rates.input if rates.cache_write_12h is None else rates.cache_write_12h
    return rates.input, rates.output, read, write, write_1h, write_12h


def with_labels(pricing: Pricing, games: Games) -> Pricing:
    """A model that is named by its path is published by its file's name, and priced by either."""
    labels = Counter(map(label, pricing))
    by_label = {name: pricing[m] for m in pricing if (name := label(m)) and labels[name] == 1}
    models = filter(None, set(games.column("model").tolist()))
    by_path = {m: pricing[name] for m in models if (name := label(m)) and name in pricing}
    return by_label | by_path | pricing


def models_of(usage: Usage, model: str | None) -> list[str | None]:
    """The models whose prices a seat needs, its own first."""
    return [model, *(usage.other_models or ())]


def rates_for(usage: Usage, model: str | None, pricing: Pricing) -> Rates | None:
    """The rates that price a usage; None unless it was read and all its models have prices."""
    rates = None if usage.unread or model is None else pricing.get(model)
    if rates is None or not usage.other_models:
        return rates
    others = {name: found for name in usage.other_models if (found := pricing.get(name))}
    return replace(rates, other_models=others) if len(others) == len(usage.other_models) else None


def cost_of(usage: Usage, rates: Rates) -> float:
    """`rates` are those that `rates_for` gives."""
    fresh, output, read, write, write_1h, write_12h = in_full(rates)
    long_lived = usage.cache_write_1h_tokens + usage.cache_write_12h_tokens
    millionths = (
        usage.input_tokens * fresh
        + usage.output_tokens * output
        + usage.cache_read_tokens * read
        + (usage.cache_write_tokens - long_lived) * write
        + usage.cache_write_1h_tokens * write_1h
        + usage.cache_write_12h_tokens * write_12h
    )
    cost = millionths / 1e6
    if usage.other_models and (theirs := rates.other_models):
        cost += sum(cost_of(part, theirs[name]) for name, part in usage.other_models.items())
    return round(cost, 10)


def priced(games: Games, pricing: Pricing, report: Report) -> Games:
    """Fill `cost` and `rates` for each seat that has token counts and no cost yet."""
    if "usage" not in games.columns:
        return games
    costs, rates = games.column("cost").copy(), games.column("rates").copy()
    seats = np.flatnonzero(np.isnan(costs))
    usages, models = games.column("usage")[seats], games.column("model")[seats]
    unpriced: Counter[str | None] = Counter()
    unread: defaultdict[Unread, list[int]] = defaultdict(list)
    no_tokens = Usage()
    for seat, usage, model in zip(seats.tolist(), usages.tolist(), models.tolist(), strict=True):
        if usage is None or usage == no_tokens:
            continue
        if usage.unread:
            unread[usage.unread].append(seat)
        elif (rate := rates_for(usage, model, pricing)) is None:
            unpriced[next(m for m in models_of(usage, model) if not (m and pricing.get(m)))] += 1
        else:
            costs[seat], rates[seat] = cost_of(usage, rate), rate
    _report_unpriced(unpriced, report)
    _report_unread(games, unread, report)
    return games if np.isnan(costs).all() else games.with_columns(cost=costs, rates=rates)


def _report_unread(games: Games, unread: dict[Unread, list[int]], report: Report) -> None:
    for why, seats in unread.items():
        game, player = games.game_of_seat[seats[0]], games.names[games.player[seats[0]]]
        line = f", line {games.line[game]}" if games.line[game] else ""
        problem = _UNREAD[why].format(which=_counts_at_fault(games.column("usage")[seats[0]]))
        report.note(
            f"No cost for {counted(len(seats), 'seat')}, such as {quoted(player)} in "
            f"{games.files[games.file[game]]}{line}: `usage` {problem}"
        )


def _counts_at_fault(usage: Usage) -> str:
    if usage.unknown_counts:
        return f": {listed(usage.unknown_counts)}"
    given = [name for name, count in (usage.as_given or {}).items() if count]
    return f", among {listed(given)}" if given else ""


def _report_unpriced(seats: Counter[str | None], report: Report) -> None:
    if nameless := seats.pop(None, 0):
        report.note(f"No cost for {counted(nameless, 'seat')} with `usage` but no `model`.")
    if seats:
        models = sorted({label(str(model)) or "?" for model in seats})
        report.note(
            f"No cost for {counted(seats.total(), 'seat')}: pricing.json has no price for "
            f"{listed(models)}. Add it by hand or with `placings prices --write`."
        )
