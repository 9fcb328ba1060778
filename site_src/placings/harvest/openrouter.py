"""OpenRouter's model list, which gives prices as text, in USD per token."""

from decimal import Decimal
from pathlib import Path

import msgspec

from placings.errors import PlacingsError, Problem
from placings.games.pricing import DEAREST, Pricing
from placings.games.reading.addresses import is_url, shown
from placings.games.reading.fetching import fetch
from placings.games.types import Rates
from placings.text import decode, read_text

MODELS_URL = "https://openrouter.ai/api/v1/models"
_KEYS = ("prompt", "completion", "input_cache_read", "input_cache_write")


class Model(msgspec.Struct):
    id: str
    canonical_slug: str | None = None
    pricing: dict[str, object] | None = None


class ModelList(msgspec.Struct):
    data: list[Model]


def read_model_list(source: str) -> Pricing:
    """Rates by id, and by canonical slug, which is how many responses name their model."""
    name = shown(source) if is_url(source) else source
    text = decode(fetch(source), name) if is_url(source) else read_text(Path(source))
    try:
        models = msgspec.json.decode(text, type=ModelList).data
    except (msgspec.DecodeError, RecursionError) as error:
        message, fix = f"not OpenRouter's format ({error})", f"Save {MODELS_URL} as it comes."
        raise PlacingsError(Problem(message, name, fix=fix)) from None
    # A variant such as `:free` shares the slug of the plain model, but not its price.
    by_slug = {m.canonical_slug: m for m in models if m.canonical_slug and ":" not in m.id}
    by_name = by_slug | {model.id: model for model in models}
    return {name: _rates(model) for name, model in by_name.items()}


def _rates(model: Model) -> Rates | None:
    prompt, completion, read, write = (_per_million((model.pricing or {}).get(k)) for k in _KEYS)
    return None if prompt is None or completion is None else Rates(prompt, completion, read, write)


def _per_million(per_token: object) -> float | None:
    """None for a price that is missing or, like a router's -1, not known."""
    try:
        price = Decimal(str(per_token)).scaleb(6)
        return float(price) if 0 <= price <= DEAREST else None
    except ArithmeticError:
        return None
