"""Freezing seats' costs, and keeping `pricing.json` in step with the models in use."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np

from placings.games.names import name_key
from placings.games.pricing import Pricing, cost_of, models_of, priced, rates_for
from placings.games.privacy import label
from placings.games.table import Games
from placings.harvest.engine import Matches
from placings.harvest.games_file import GamesFile
from placings.support.arrays import nulled
from placings.support.report import Report
from placings.support.wording import counted


class CostChange(NamedTuple):
    game: str
    player: str
    model: str
    old: float | None
    new: float | None


def with_engine_usage(
    games: Games, matches: Matches, match_ids: list[str], file: GamesFile, report: Report
) -> Games:
    """Read each harvested seat's usage again from the engine's row, where that is still there."""
    mark_of = file.mark_of_id
    row_of_mark = {mark: row for row, mark in enumerate(matches.marks)}
    row_of_id = {game_id: row for row, game_id in enumerate(match_ids)}
    usages, models = games.column("usage").copy(), games.column("model").copy()
    engine_usages, engine_models = matches.games.column("usage"), matches.games.column("model")
    missed = 0
    for game, game_id in enumerate(games.column("id").tolist()):
        if game_id not in mark_of:
            continue
        is_same_row = mark_of[game_id] in row_of_mark
        row = row_of_mark.get(mark_of[game_id], row_of_id.get(game_id))
        given = {} if row is None else _seats(matches.games, row)
        for key, seat in _seats(games, game).items():
            stored = usages[seat]
            usage = engine_usages[given[key]] if key in given else None
            # An edited row is trusted only where the arena has nothing to lose.
            if usage and (is_same_row or (stored and stored.unread)):
                usages[seat] = usage
                # Two paths can share the label that is stored, and have different prices.
                model = engine_models[given[key]]
                if model and label(model) == models[seat]:
                    models[seat] = model
            elif stored:
                missed += 1
    if missed:
        report.note(
            f"Could not read the usage of {counted(missed, 'seat')} again: {matches.name} no "
            "longer has the rows that were harvested. The stored counts stand."
        )
    return games.with_columns(usage=usages, model=models)


def _seats(games: Games, game: int) -> dict[tuple[int, str], int]:
    """A game's seats, by position and player."""
    seats = range(games.offsets[game], games.offsets[game + 1])
    return {(at, name_key(games.names[games.player[seat]])): seat for at, seat in enumerate(seats)}


def priced_again(stored: Games, games: Games, pricing: Pricing, report: Report) -> Games:
    """Price `games`, which are the `stored` ones with their usage read again, at today's prices.

    A model that has no price today keeps its frozen one. A cost with no `rates` came from the
    engine or the operator, and always stands.
    """
    costs, rates = games.column("cost").copy(), games.column("rates").copy()
    usages, old_usages = games.column("usage"), stored.column("usage")
    models = games.column("model")
    for seat in np.flatnonzero(rates.astype(bool) & usages.astype(bool)).tolist():
        usage, model, frozen = usages[seat], models[seat], rates[seat]
        if (rate := rates_for(usage, model, pricing)) is None:
            if usage == old_usages[seat]:
                continue
            known: Pricing = {**(frozen.other_models or {}), model: frozen}
            rate = rates_for(usage, model, known | {m: r for m, r in pricing.items() if r})
        costs[seat], rates[seat] = cost_of(usage, rate) if rate else np.nan, rate
    return priced(games.with_columns(cost=costs, rates=rates), pricing, report)


def cost_fields(before: Games, after: Games) -> list[dict[str, Any]]:
    """For each seat, the fields of its line to set. None removes one."""
    costs = nulled(after.column("cost"))
    rates = msgspec.to_builtins(after.column("rates").tolist())
    seats = zip(costs, rates, before.column("rates").tolist(), strict=True)
    fields = [{"cost": cost, "rates": new} if new or old else {} for cost, new, old in seats]
    for seat in np.flatnonzero(before.column("usage") != after.column("usage")).tolist():
        fields[seat]["usage"] = msgspec.to_builtins(after.column("usage")[seat])
    return fields


def cost_changes(before: Games, after: Games, skipped_ids: set[str]) -> list[CostChange]:
    """The seats whose cost or usage changed, except in the games with `skipped_ids`."""
    old, new = before.column("cost"), after.column("cost")
    changed = ~np.isclose(old, new, rtol=0, atol=0, equal_nan=True)
    seats = np.flatnonzero(changed | (before.column("usage") != after.column("usage")))
    ids, models = after.column("id")[after.game_of_seat], after.column("model")
    names = (after.names[player] for player in after.player[seats].tolist())
    labels = (label(model or "") or "" for model in models[seats])
    changes = map(CostChange, ids[seats], names, labels, nulled(old[seats]), nulled(new[seats]))
    return [change for change in changes if change.game not in skipped_ids]


def unlisted_models(games: Games, pricing: Pricing) -> list[str]:
    """The public names of the models that the games used, and that the price list lacks."""
    seats = zip(games.column("usage").tolist(), games.column("model").tolist(), strict=True)
    models = {name for usage, model in seats if usage for name in models_of(usage, model) if name}
    return sorted(set(filter(None, map(label, models - pricing.keys()))) - set(map(label, pricing)))


def pricing_file(entries: Mapping[str, Any]) -> bytes:
    """The text of `pricing.json`, with one model to a line so that its diffs are easy to read."""
    as_json = partial(json.dumps, ensure_ascii=False)
    lines = ",\n".join(f"  {as_json(model)}: {as_json(entry)}" for model, entry in entries.items())
    return f"{{\n{lines}\n}}\n".encode()
