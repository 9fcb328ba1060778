"""Effects: those that the ratings adjust for, and those that are only measured."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from placings.board.covariates import CATEGORIES, STATS, covariates
from placings.board.rated import Rated
from placings.board.schema import Balance, Effect
from placings.board.standings import tenths
from placings.games.table import Games
from placings.rating import Fit, Model
from placings.support.report import Report
from placings.support.wording import counted, listed

_REDUNDANT = "never differs between the sides of a game, or the other effects cover it"
_CONFOUNDED = "is confounded with who plays, or with the other effects"


class Finding(Balance, frozen=True):
    """A `Balance`, with what the Balance page needs to put it in words."""

    off_zero: list[str]  # the values whose ranges leave out zero
    groups: list[list[str]]  # the values that the games compare with each other, the best first
    extremes: tuple[str, str] | None  # the two comparable values that are furthest apart
    chance: float | None  # the forecast that the first of them finishes above the second
    incomplete: int  # games in which only some seats have the number


def adjusted_effects(fit: Fit) -> dict[str, dict[str, Effect]]:
    return {name: effects for name in fit.model.effects if (effects := _effects(name, fit))}


def adjusted_balance(fit: Fit) -> list[Finding]:
    """What `adjust_for` names, and the effect of size where it is fitted."""
    findings = _findings(list(fit.model.effects), fit, adjusted=True)
    return [own for own in findings if own.effects or own.attribute != "size"]


def unadjusted_balance(games: Games, rated: Rated, fit: Fit) -> list[Finding]:
    """The other attributes that the games have, from a side fit with no bootstrap."""
    names = [name for name in CATEGORIES if name not in fit.model.effects]
    if not (others := covariates(games, rated, names, required=False)):
        return []
    fit = fit.with_effects_of(fit.model.with_covariates([*fit.model.covariates, *others]))
    return [*_findings([name for name in names if name in fit.model.effects], fit, adjusted=False)]


def _findings(names: list[str], fit: Fit, adjusted: bool) -> Iterator[Finding]:
    for name in names:
        effects, found = _effects(name, fit), fit.model.effects[name]
        off_zero = [value for value, own in effects.items() if not own.low <= 0 <= own.high]
        groups = [
            sorted(own, key=lambda v: -effects[v].effect) for own in _comparable(fit.model, name)
        ]
        extremes = (
            _extremes(groups, effects, off_zero) if fit.model.effects[name].seats[1:] else None
        )
        sides = [{(name, value): 1.0} for value in extremes or ()]
        yield Finding(
            name,
            adjusted=adjusted and bool(effects),
            confounded=not effects,
            redundant=found.redundant,
            # The test knows nothing of the bootstrap, which can widen every range past zero.
            clear=bool(off_zero) and fit.is_clear(name),
            effects=effects,
            inseparable=found.inseparable,
            off_zero=off_zero,
            groups=groups,
            extremes=extremes,
            chance=float(fit.forecaster.first_place_chances(sides)[0]) if sides else None,
            incomplete=found.incomplete,
        )


def _comparable(model: Model, name: str) -> list[list[str]]:
    """The values with effects, in groups. The games fix no difference between two groups."""
    block = model.effects[name].block
    if block is None:
        return []
    count, group = connected_components(block.readout @ block.readout.T, directed=False)
    return [np.array(block.labels, object)[group == number].tolist() for number in range(count)]


def _extremes(
    groups: list[list[str]], effects: dict[str, Effect], off_zero: list[str]
) -> tuple[str, str]:
    """In a group that stands out, if any does."""

    def spread(group: list[str]) -> tuple[bool, float]:
        gap = effects[group[0]].effect - effects[group[-1]].effect
        return not set(group).isdisjoint(off_zero), gap

    widest = max(groups, key=spread)
    return widest[0], widest[-1]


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
    for name in dict.fromkeys(wanted):
        if (effects := model.effects.get(name)) is None:
            lack = "no rated seat has it in its `stats`"
            few = "the rated games have fewer than two values of it"
            report.warn(f"Not adjusted for {name}: {lack if name.startswith(STATS) else few}.")
            continue
        if effects.redundant:
            report.warn(f"Not adjusted for {name}: it {_REDUNDANT}.")
        elif effects.block is None:
            report.warn(f"Not adjusted for {name}: it {_CONFOUNDED}.")
        elif effects.inseparable:
            values = listed(effects.inseparable)
            report.note(f"No {name} effect for {values}: the games cannot measure one.")
        if effects.incomplete:
            report.warn(
                f"Not adjusted for {name} in {counted(effects.incomplete, 'game')}, where only some"
                " seats have it. If a missing number means 0, write the 0."
            )
