"""Effects: those that the ratings adjust for, and those that are only measured."""

from collections.abc import Iterable, Iterator

import numpy as np

from placings.board.covariates import CATEGORIES, STATS, covariates
from placings.board.rated import Rated
from placings.board.schema import Balance, Effect
from placings.games.table import Games
from placings.rating import Fit
from placings.rating.forecast import tenths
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
    return {name: effects for name in fit.effects if (effects := _effects(name, fit))}


def adjusted_balance(fit: Fit) -> list[Finding]:
    """What `adjust_for` names, and the effect of size where it is fitted."""
    findings = _findings(list(fit.effects), fit, adjusted=True)
    return [finding for finding in findings if finding.effects or finding.attribute != "size"]


def unadjusted_balance(games: Games, rated: Rated, fit: Fit) -> list[Finding]:
    """The other attributes that the games have, from a side fit with no bootstrap."""
    names = [name for name in CATEGORIES if name not in fit.effects]
    others = covariates(games, rated, names, required=False)
    if not others:
        return []
    fit = fit.with_more_effects(others)
    return [*_findings([name for name in names if name in fit.effects], fit, adjusted=False)]


def _findings(names: list[str], fit: Fit, adjusted: bool) -> Iterator[Finding]:
    for name in names:
        effects, fitted = _effects(name, fit), fit.effects[name]
        off_zero = [value for value, row in effects.items() if not row.low <= 0 <= row.high]
        groups = [
            sorted(group, key=lambda value: -effects[value].effect)
            for group in fitted.comparable_groups()
        ]
        extremes, chance = None, None
        if len(effects) > 1:
            extremes = _extremes(groups, effects, off_zero)
            sides = [{(name, value): 1.0} for value in extremes]
            chance = float(fit.forecaster.first_place_chances(sides)[0])
        yield Finding(
            name,
            adjusted=adjusted and bool(effects),
            confounded=not effects,
            redundant=fitted.redundant,
            # The test knows nothing of the bootstrap, which can widen every range past zero.
            clear=bool(off_zero) and fit.is_clear(name),
            effects=effects,
            inseparable=fitted.inseparable,
            off_zero=off_zero,
            groups=groups,
            extremes=extremes,
            chance=chance,
            incomplete=fitted.incomplete,
        )


def _extremes(
    groups: list[list[str]], effects: dict[str, Effect], off_zero: list[str]
) -> tuple[str, str]:
    """The best and the worst value of the widest group, preferring one with a range off zero."""

    def spread(group: list[str]) -> tuple[bool, float]:
        gap = effects[group[0]].effect - effects[group[-1]].effect
        return not set(group).isdisjoint(off_zero), gap

    widest = max(groups, key=spread)
    return widest[0], widest[-1]


def _effects(name: str, fit: Fit) -> dict[str, Effect]:
    found = fit.effects[name]
    if not found.labels:
        return {}
    figures = np.array(fit.effect_ranges(name))
    # A unit may be one token or a million, so its effect is rounded by the width of its range.
    decimals = 2 - int(np.floor(np.log10(np.ptp(figures)))) if name.startswith(STATS) else 1
    figures = np.round(figures, decimals) + 0.0 if decimals > 1 else tenths(figures)
    rows = zip(*figures.tolist(), found.seats, strict=True)
    return {label: Effect(*row) for label, row in zip(found.labels, rows, strict=True)}


def report_unadjusted(fit: Fit, wanted: Iterable[str], report: Report) -> None:
    """Warn of each attribute in `adjust_for` that the games cannot measure."""
    for name in dict.fromkeys(wanted):
        effects = fit.effects.get(name)
        if effects is None:
            lack = "no rated seat has it in its `stats`"
            few = "the rated games have fewer than two values of it"
            report.warn(f"Not adjusted for {name}: {lack if name.startswith(STATS) else few}.")
            continue
        if effects.redundant:
            report.warn(f"Not adjusted for {name}: it {_REDUNDANT}.")
        elif not effects.labels:
            report.warn(f"Not adjusted for {name}: it {_CONFOUNDED}.")
        elif effects.inseparable:
            values = listed(effects.inseparable)
            report.note(f"No {name} effect for {values}: the games cannot measure one.")
        if effects.incomplete:
            report.warn(
                f"Not adjusted for {name} in {counted(effects.incomplete, 'game')}, where only some"
                " seats have it. If a missing number means 0, write the 0."
            )
