"""One harvest: read and check everything, then write."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from placings.arena import PRICING_FILE, Arena
from placings.games.names import with_final_names
from placings.games.pricing import priced, read_price_entries, read_pricing, with_labels
from placings.games.privacy import labels_only, refuse_addresses_as_names, report_held_back
from placings.games.table import Games, concatenate
from placings.harvest.costs import (
    CostChange,
    cost_changes,
    cost_fields,
    priced_again,
    pricing_file,
    unlisted_models,
    with_engine_usage,
)
from placings.harvest.elo import cross_check, elo_stamps
from placings.harvest.engine import Engine, Matches, read_matches
from placings.harvest.games_file import MARK, Edit, GamesFile, SeatUpdates, read_games_file
from placings.harvest.new_matches import triage
from placings.harvest.profiles import ProfileChanges, assemble_profiles
from placings.harvest.replays import ReplayCounts, ReplayHarvest, read_index
from placings.harvest.writing import Commit, Saver, saving
from placings.profiles import published_parts
from placings.readers.file import Batch
from placings.readers.read import uncollected
from placings.support.arrays import nulled
from placings.support.report import Report
from placings.support.wording import counted, listed


@dataclass(frozen=True)
class Harvest:
    """What a harvest did."""

    new: int
    completed: int  # stored games that had no result until now
    known: int
    agreeing: int | None  # players whose Elo in standings.json agrees; None with no such file
    replays: ReplayCounts
    profiles: ProfileChanges
    cost_changes: list[CostChange]
    new_models: list[str]
    files_changed: int
    files_committed: int


class GameChanges:
    """What a harvest is about to do to the games file and the price list."""

    def __init__(
        self, arena: Arena, matches: Matches, file: GamesFile, reprice: bool, report: Report
    ) -> None:
        self._matches, self._file, self._settings = matches, file, arena.settings
        self._pricing_path = arena.data / PRICING_FILE
        self.triage = triage(matches, file, report)
        taken = self.triage.new | self.triage.completed
        rows, ids = list(taken.values()), np.array(list(taken), object)
        arrivals = matches.games.take(np.array(rows, np.int64)).with_columns(id=ids)
        self.games = file.sources.joined(arrivals)  # all of the arena's, as they will be
        named = with_final_names(self.games, arena.settings.aliases, Report())
        refuse_addresses_as_names(named, arena.settings)
        as_spelled = matches.as_spelled(rows).with_columns(id=ids)
        self._to_store, held = labels_only(as_spelled, arena.settings)
        report_held_back(held, report)

        stamps = elo_stamps(self.games, arena.settings, report)
        harvested_ids = taken.keys() | file.mark_of_id.keys()
        is_harvested = [game_id in harvested_ids for game_id in self.games.column("id").tolist()]
        stamped = self.games.with_columns(elo_before=stamps.before, elo_after=stamps.after)
        harvested = stamped.take(np.flatnonzero(is_harvested))
        _, private = labels_only(file.sources.in_file, arena.settings)
        if private:
            report.warn(
                f"{file.path} holds values that may be private, in {listed(sorted(private), 30)}. "
                "The site holds them back, but anyone who can read this repository sees them."
            )

        pricing = with_labels(read_pricing(self._pricing_path), self.games)
        if reprice:
            reread = with_engine_usage(harvested, matches, self.triage.ids, file, report)
            self._priced = priced_again(harvested, reread, pricing, report)
        else:
            self._priced = priced(harvested, pricing, report)
        self._cost_fields = cost_fields(harvested, self._priced)
        self.costs = cost_changes(harvested, self._priced, set(taken))
        self.new_models = unlisted_models(concatenate([self.games, self._priced]), pricing)

    @uncollected()
    def save(self, saver: Saver) -> None:
        """Write the games file, and add any new models to the price list."""
        new, edits = [], self._late_tags()
        rows = (self.triage.new | self.triage.completed).items()
        for game, (game_id, row) in zip(self._to_store.records(), rows, strict=True):
            mark = self._matches.marks[row]
            if game_id in self.triage.new:
                new.append((game, mark))
            else:
                edits[game_id] = {"void": None, **msgspec.to_builtins(game), MARK: mark}
        self._file.save(new, edits, _updates(self._priced, self._cost_fields), saver)
        if self.new_models:
            entries = read_price_entries(self._pricing_path) | dict.fromkeys(self.new_models)
            saver.write(self._pricing_path, pricing_file(entries))

    def _late_tags(self) -> dict[str, Edit]:
        """Edits that add the tags which were held back, and which `publish` has named since."""
        publish = self._settings.publish
        named = {name.removeprefix("tags.") for name in publish if name.startswith("tags.")}
        if not named:
            return {}
        games = self._file.sources.in_file
        stored = dict(zip(games.column("id").tolist(), games.column("tags").tolist(), strict=True))
        edits: dict[str, Edit] = {}
        for mark, tags in zip(self._matches.marks, self._matches.games.column("tags"), strict=True):
            game_id = self._file.id_of_mark.get(mark)
            if tags and game_id:
                has = stored.get(game_id) or {}
                if late := {name: tags[name] for name in sorted(named & tags.keys() - has.keys())}:
                    edits[game_id] = {"tags": has | late}
        return edits


def harvest(
    arena: Arena, folder: Path, report: Report, *, reprice: bool = False, commit: bool = False
) -> Harvest:
    """Bring the engine's `folder` into the arena. Bad matches stop it before any file changes."""
    engine, published = Engine(folder, report), published_parts(arena.settings)
    with saving(arena.data) as saver:
        git = Commit(arena.data) if commit else None
        with uncollected():
            file = read_games_file(arena, report)
            matches = read_matches(engine, arena.settings, Batch(file.sources.side_labels()))
            changes = GameChanges(arena, matches, file, reprice, report)
        agreeing = cross_check(engine, matches)
        profiles = assemble_profiles(engine, arena.data, published)
        index = read_index(arena.data)

        ids, new = changes.triage.ids, len(changes.triage.new)
        completed = len(changes.triage.completed)
        repriced = len(changes.costs) if reprice else 0
        if git:
            saver.before_change = git.include
            if new or completed or repriced:
                git.mark_due()
        changes.save(saver)
        profiles.save(saver)
        replays = ReplayHarvest(
            engine, arena.data, index, matches, ids, changes.games, "war_room" in published, saver
        ).run()
        committed = git.make_if_due(_subject(new + completed, repriced)) if git else 0
    return Harvest(
        new=new,
        completed=completed,
        known=len(set(ids)) - new - completed,
        agreeing=agreeing,
        replays=replays,
        profiles=profiles,
        cost_changes=changes.costs,
        new_models=changes.new_models,
        files_changed=saver.files_changed,
        files_committed=committed,
    )


def _subject(new: int, repriced: int) -> str:
    if new:
        return f"Harvest {counted(new, 'match', 'matches')}"
    return f"Reprice {counted(repriced, 'seat')}" if repriced else "Complete the last harvest"


def _updates(games: Games, seats: list[dict[str, Any]]) -> dict[str, SeatUpdates]:
    """Add the Elo stamps to each seat's cost fields, and group the seats by their game's id."""
    stamps = (nulled(games.column(name)) for name in ("elo_before", "elo_after"))
    for seat, before, after in zip(seats, *stamps, strict=True):
        seat["elo_before"], seat["elo_after"] = before, after
    tables = (seats[start:stop] for start, stop in pairwise(games.offsets.tolist()))
    return dict(zip(games.column("id").tolist(), tables, strict=True))
