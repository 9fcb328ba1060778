"""Effects: those that the ratings adjust for, and those that are only measured."""

from collections.abc import Iterable

import numpy as np

from placings.board.covariates import CATEGORIES, STATS, UNASKED, covariates
from placings.board.rated import Rated
from placings.board.schema import Balance, Effect
from placings.board.standings import tenths
from placings.games.table import Games
from placings.rating import Fit, Model
from placings.support.report import Report
from placings.support.wording import counted, listed


def adjusted_effects(fit: Fit) -> dict[str, dict[str, Effect]]:
    return {name: effects for name in fit.model.effects if (effects := _effects(name, fit))}


def adjusted_balance(fit: Fit) -> list[Balance]:
    """What `adjust_for` names, and the effects of side and size where they are fitted."""
    names = [name for name, own in fit.model.effects.items() if own.block or name not in UNASKED]
    return [_balance(name, fit.model, fit, adjusted=True) for name in names]


def unadjusted_balance(games: Games, rated: Rated, fit: Fit) -> list[Balance]:
    """The other attributes that the games have, from a side fit with no bootstrap."""
    names = [name for name in CATEGORIES if name not in (*fit.model.effects, *UNASKED)]
    if not (others := covariates(games, rated, names, required=False)):
        return []
    model = Model(rated.results, rated.names, [*fit.model.covariates, *others])
    if len(model.blocks) > len(fit.model.blocks):
        # An arena with no prior may have no finite effects, and it did not ask for these.
        fit = model.fit(fit.prior or 1.0, start=fit)
    return [_balance(name, model, fit, adjusted=False) for name in names if name in model.effects]


def _balance(name: str, model: Model, fit: Fit, adjusted: bool) -> Balance:
    effects, found = _effects(name, fit), model.effects[name]
    clear, adjusted = bool(effects) and fit.is_clear(name), adjusted and bool(effects)
    return Balance(name, adjusted, not effects, found.redundant, clear, effects, found.inseparable)


def _effects(name: str, fit: Fit) -> dict[str, Effect]:
    if (found := fit.model.effects.get(name)) is None or found.block is None:
        return {}
    figures = np.array(fit.effects(name))
    # A unit may be one token or a million, so its effect is rounded by the width of its range.
    decimals = 2 - int(np.floor(np.log10(np.ptp(figures)))) if name.startswith(STATS) else 1
    figures = np.round(figures, decimals) + 0.0 if decimals > 1 else tenths(figures)
    rows = zip(*figures.tolist(), found.seats, strict=True)
    return {label: Effect(*row) for label, row in zip(found.block.labels, rows, strict=True)}


def report_unadjusted(model: Model, wanted: Iterable[str], report: Report) -> None:
    fitted = list(model.effects)
    for name in dict.fromkeys(wanted):
        if (effects := model.effects.get(name)) is None:
            lack = "no rated seat has it in its `stats`"
            few = "the rated games have fewer than two values of it"
            report.warn(f"Not adjusted for {name}: {lack if name.startswith(STATS) else few}.")
            continue
        earlier = [other for other in fitted[: fitted.index(name)] if model.effects[other].block]
        also = "".join(f"the {other} or " for other in earlier)
        cause = f"{also}who plays, or never differs within a game"
        if effects.block is None:
            report.warn(f"Not adjusted for {name}: it is confounded with {cause}.")
        elif effects.inseparable:
            values = listed(effects.inseparable)
            report.note(f"No {name} effect for {values}: confounded with {cause}.")
        if effects.incomplete:
            report.warn(
                f"Not adjusted for {name} in {counted(effects.incomplete, 'game')}, where only some"
                " seats have it. If a missing number means 0, write the 0."
            )
