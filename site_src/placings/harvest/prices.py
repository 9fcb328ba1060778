"""Comparing `pricing.json` with OpenRouter's model list, and filling in missing prices."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import msgspec

from placings.arena import PRICING_FILE, Arena
from placings.errors import PlacingsError
from placings.games.pricing import (
    DEAREST,
    Pricing,
    as_written,
    in_full,
    read_price_entries,
    read_pricing,
)
from placings.games.types import Rates
from placings.harvest.costs import pricing_file, unlisted_models
from placings.harvest.writing import saving
from placings.support.files import decode, json_errors, read_text
from placings.support.http import fetch
from placings.support.report import Report
from placings.support.urls import is_url, shown
from placings.support.wording import counted, nearest

MODELS_URL = "https://openrouter.ai/api/v1/models"
_KEYS = ("prompt", "completion", "input_cache_read", "input_cache_write", "input_cache_write_1h")


class Model(msgspec.Struct):
    """An entry of OpenRouter's list. Its prices are text, in USD per token."""

    id: str
    canonical_slug: str | None = None
    pricing: dict[str, object] | None = None


class ModelList(msgspec.Struct):
    data: list[Model]


class Comparison(NamedTuple):
    model: str
    ours: Rates | None
    listed: Rates | None
    similar: str | None  # a listed name, where the model's own is not in the list

    @property
    def fillable(self) -> bool:
        return self.ours is None and self.listed is not None

    @property
    def differs(self) -> bool:
        return bool(self.ours and self.listed and in_full(self.ours) != in_full(self.listed))


def read_model_list(source: str) -> Pricing:
    """Rates by id, and by canonical slug, which is how many responses name their model."""
    name = shown(source) if is_url(source) else source
    text = decode(fetch(source), name) if is_url(source) else read_text(Path(source))
    with json_errors(name, "not OpenRouter's format", f"Save {MODELS_URL} as it comes."):
        models = msgspec.json.decode(text, type=ModelList).data
    # A variant such as `:free` shares the slug of the plain model, but not its price.
    by_slug = {m.canonical_slug: m for m in models if m.canonical_slug and ":" not in m.id}
    by_name = by_slug | {model.id: model for model in models}
    return {name: _rates(model) for name, model in by_name.items()}


def _rates(model: Model) -> Rates | None:
    given = model.pricing or {}
    prompt, completion, read, write, write_1h = (_per_million(given.get(key)) for key in _KEYS)
    if prompt is None or completion is None:
        return None
    return Rates(prompt, completion, read, write, write_1h)


def _per_million(per_token: object) -> float | None:
    """The price of a million tokens. None if it is missing or, like a router's -1, not known."""
    try:
        price = Decimal(str(per_token)).scaleb(6)
        return float(price) if 0 <= price <= DEAREST else None
    except ArithmeticError:
        return None


def compare_prices(arena: Arena, listed: Pricing, report: Report) -> list[Comparison]:
    """Compare the price of each model in `pricing.json` or in the games with the listed one."""
    pricing = read_pricing(arena.data / PRICING_FILE)
    try:
        pricing |= dict.fromkeys(unlisted_models(arena.read_games(Report()), pricing))
    except PlacingsError as error:
        report.note(f"Only the models in {PRICING_FILE} are compared. {error.problems[0]}")
    return [
        Comparison(model, ours, listed.get(model), _similar(model, listed))
        for model, ours in pricing.items()
    ]


def _similar(model: str, listed: Pricing) -> str | None:
    if model in listed:
        return None
    with_vendor = [name for name in listed if name.partition("/")[2] == model.lower()]
    return next(iter(with_vendor or nearest(model, listed)), None)


def fill_prices(arena: Arena, comparisons: Sequence[Comparison]) -> None:
    """Give a price only to models that have none."""
    path = arena.data / PRICING_FILE
    with saving(arena.data) as saver:
        entries = read_price_entries(path)
        if gaps := [c for c in comparisons if c.fillable and entries.get(c.model) is None]:
            filled = {gap.model: msgspec.to_builtins(gap.listed) for gap in gaps}
            saver.write(path, pricing_file(entries | filled))


def table(comparisons: Sequence[Comparison], written: bool) -> dict[str, list[str]]:
    """Each column's cells, by its heading."""
    return {
        "Model": [row.model for row in comparisons],
        PRICING_FILE: [_rates_text(row.ours) for row in comparisons],
        "OpenRouter": [_rates_text(row.listed) for row in comparisons],
        "": [_verdict(row, written) for row in comparisons],
    }


def summary(comparisons: Sequence[Comparison], written: bool) -> Iterator[str]:
    yield "Prices are USD per million tokens: input / output / cache read / write / one-hour write."
    if differing := sum(row.differs for row in comparisons):
        yield f"Kept {counted(differing, 'price')} of yours that the list gives otherwise."
    if gaps := sum(row.fillable for row in comparisons):
        prices = counted(gaps, "price")
        yield f"Filled in {prices}." if written else f"--write would fill in {prices}."


def _verdict(row: Comparison, written: bool) -> str:
    if row.fillable:
        return "filled in" if written else "can be filled in"
    if row.listed:
        return "differs" if row.differs else "same"
    if row.similar and not row.ours:
        return f"not listed; the nearest is {row.similar}"
    return "not listed"


def _rates_text(rates: Rates | None) -> str:
    if rates is None:
        return "—"
    prices = ("—" if price is None else f"{price:.10g}" for price in as_written(rates))
    return " / ".join(prices).rstrip(" /—")
