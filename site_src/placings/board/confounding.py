"""Why the games give no effect for some values of an attribute, and which values they compare."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from placings.rating import Category, Covariate, Model

# A value is never set against another; it goes with earlier effects; it goes with who plays; or it
# goes with neither alone, but with the two together.
Cause = Literal["unopposed", "effects", "players", "both"]


class Confounding(NamedTuple):
    values: dict[Cause, list[str]]
    effects: list[str]  # the attributes that the causes `effects` and `both` mean


def confounding(model: Model, name: str) -> Confounding:
    """Found by taking away the other effects, or the players, and seeing what is still lost."""
    found, at = model.effects[name], list(model.effects).index(name)
    own, left = model.covariates[at], set(found.inseparable)
    earlier = [other for other in model.covariates[:at] if model.effects[other.name].block]

    def lost(beside: Sequence[Covariate], players: bool) -> set[str]:
        alone = own if players or not isinstance(own, Category) else own._replace(always=True)
        tried = model.with_covariates([*beside, alone]).effects[name]
        # A number is always judged beside the players, but says if it never differs.
        is_lost = players or isinstance(own, Category) or tried.redundant
        return set(tried.inseparable) if is_lost else set()

    values: dict[Cause, list[str]] = {}
    trials: dict[Cause, tuple[list[Covariate], bool]] = {
        "unopposed": ([], False),
        "effects": (earlier, False),
        "players": ([], True),
        "both": (earlier, True),
    }
    for cause, trial in trials.items():
        if left and (hidden := left & lost(*trial)):
            values[cause], left = sorted(hidden), left - hidden
    if not (covered := {*values.get("effects", []), *values.get("both", [])}):
        return Confounding(values, [])
    for other in earlier[::-1]:
        rest = [kept for kept in earlier if kept is not other]
        if rest and covered <= lost(rest, "both" in values):
            earlier = rest
    return Confounding(values, [other.name for other in earlier])


def comparable(model: Model, name: str) -> list[list[str]]:
    """The values with effects, in groups. The games fix no difference between two groups."""
    if (block := model.effects[name].block) is None:
        return []
    count, group = connected_components(block.readout @ block.readout.T, directed=False)
    return [np.array(block.labels, object)[group == number].tolist() for number in range(count)]
