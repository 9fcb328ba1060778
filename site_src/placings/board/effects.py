"""Seat and faction effects: those that the ratings adjust for, and those that are only measured."""

from collections.abc import Iterable

import numpy as np

from placings.board.rated import Rated
from placings.board.schema import Balance, Effect
from placings.board.standings import tenths
from placings.errors import PlacingsError, Problem
from placings.games.names import coded_labels
from placings.games.table import Games
from placings.rating import Category, Fit, Model
from placings.settings.types import Attribute
from placings.support import limits
from placings.support.report import Report
from placings.support.wording import listed

ATTRIBUTES: tuple[Attribute, ...] = ("seat", "faction")


def categories(games: Games, rated: Rated, names: Iterable[str], required: bool) -> list[Category]:
    """Those of the attributes that vary in the rated games."""
    found = []
    for name in (name for name in ATTRIBUTES if name in names and name in games.columns):
        codes, labels = coded_labels(games.column(name)[rated.seats])
        if len(labels) > limits.EFFECT_VALUES and required:
            message = f"has {len(labels):,} values, past the limit of {limits.EFFECT_VALUES:,}"
            fix = "Check that it is the right field, or take it out of `adjust_for`."
            raise PlacingsError(Problem(message, field=name, fix=fix))
        if 2 <= len(labels) <= limits.EFFECT_VALUES:
            found.append(Category(name, labels, codes))
    return found


def adjusted_effects(fit: Fit) -> dict[Attribute, dict[str, Effect]]:
    return {name: effects for name in ATTRIBUTES if (effects := _effects(name, fit))}


def adjusted_balance(fit: Fit) -> list[Balance]:
    """The attributes that `adjust_for` names."""
    names = [name for name in ATTRIBUTES if name in fit.model.effects]
    return [_balance(name, fit.model, fit, adjusted=True) for name in names]


def unadjusted_balance(games: Games, rated: Rated, fit: Fit) -> list[Balance]:
    """The other attributes that the games have, from a side fit with no bootstrap."""
    names = [name for name in ATTRIBUTES if name not in fit.model.effects]
    if not (others := categories(games, rated, names, required=False)):
        return []
    model = Model(rated.results, rated.names, [*fit.model.categories, *others])
    if len(model.blocks) > len(fit.model.blocks):
        # An arena with no prior may have no finite effects, and it did not ask for these.
        fit = model.fit(fit.prior or 1.0, start=fit)
    return [_balance(name, model, fit, adjusted=False) for name in names if name in model.effects]


def _balance(name: Attribute, model: Model, fit: Fit, adjusted: bool) -> Balance:
    effects, inseparable = _effects(name, fit), model.effects[name].inseparable
    clear = bool(effects) and fit.is_clear(name)
    return Balance(name, adjusted and bool(effects), not effects, clear, effects, inseparable)


def _effects(name: Attribute, fit: Fit) -> dict[str, Effect]:
    if (found := fit.model.effects.get(name)) is None or found.block is None:
        return {}
    rows = zip(*tenths(np.array(fit.effects(name))).tolist(), found.seats, strict=True)
    return {label: Effect(*row) for label, row in zip(found.block.labels, rows, strict=True)}


def report_unadjusted(model: Model, wanted: Iterable[str], report: Report) -> None:
    for name in wanted:
        earlier = ATTRIBUTES[: ATTRIBUTES.index(name)]
        also = "".join(f"the {other} or " for other in earlier if other in model.effects)
        cause = f"{also}who plays, or never differs within a game"
        if (effects := model.effects.get(name)) is None:
            report.warn(
                f"Not adjusted for {name}: the rated games have fewer than two values of it."
            )
        elif effects.block is None:
            report.warn(f"Not adjusted for {name}: it is confounded with {cause}.")
        elif effects.inseparable:
            values = listed(effects.inseparable)
            report.note(f"No {name} effect for {values}: confounded with {cause}.")
