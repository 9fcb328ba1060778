"""Games that are there twice: under one id, or in two copies of a file."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.names import name_key
from placings.games.sides import Sides
from placings.games.table import Column, Games
from placings.games.types import Game
from placings.support.arrays import Bools, Ints
from placings.support.report import Report
from placings.support.wording import counted, listed, quoted

_ENCODER = msgspec.json.Encoder(order="sorted")
_FIX = "Give each game its own id."


def without_repeats(games: Games, report: Report) -> Games:
    """Keep the first of identical games with one id. Different games with one id are an error."""
    if (found := _repeats(games)) is None:
        return games
    later, first, clashing = found
    if clashing.any():
        pairs = zip(later[clashing][:MOST_PROBLEMS], first[clashing], strict=False)
        raise PlacingsError(*(_clash(games, *pair) for pair in pairs), total=int(clashing.sum()))
    repeated = list(dict.fromkeys(games.columns["id"][later]))
    report.note(f"{counted(len(repeated), 'game')} repeated, counted once: {listed(repeated)}.")
    return games.take(np.delete(np.arange(len(games)), later))


def _repeats(games: Games) -> tuple[Ints, Ints, Bools] | None:
    """The games whose id an earlier one has, those earlier ones, and whether the two differ."""
    ids = games.columns["id"].tolist() if "id" in games.columns else []
    distinct = set(ids)
    if len(distinct) == len(ids) or len(distinct - {None}) + ids.count(None) == len(ids):
        return None
    first: dict[str | None, int] = {}
    original = np.fromiter(map(first.setdefault, ids, range(len(ids))), np.int64, len(ids))
    later = np.flatnonzero((original != np.arange(len(ids))) & games.columns["id"].astype(np.bool_))
    pairs = zip(games.take(later), games.take(original[later]), strict=True)
    return (
        later,
        original[later],
        np.array([a != b and _content(a) != _content(b) for a, b in pairs]),
    )


def fingerprints(games: Games, results: Column) -> Ints:
    """A number for each game, from its date and each player's result, in any order of seats."""
    names = np.array([hash(name_key(name)) for name in games.names], np.int64)
    seats = names[games.player] ^ np.nan_to_num(results.astype(float)).view(np.int64)
    if "team" in games.columns:  # and from who was with whom
        side = Sides.of(games).of_seat
        mates = np.zeros(len(side), np.int64)
        np.add.at(mates, side, names[games.player])
        seats ^= 3 * (mates[side] - names[games.player])
    mixed = (seats ^ (seats >> 29)) * 0x2545F4914F6CDD1D
    marks: Ints = games.per_game(np.add, mixed ^ (mixed >> 32))
    return marks + games.column("finished_at").view(np.int64)


def refuse_copies(files: Sequence[Games]) -> None:
    """Stop if a file with no ids is a copy or an earlier export of another, and so counts twice."""
    files = sorted(
        (games for games in files if len(games) > 2 and "id" not in games.columns), key=len
    )
    if len(files) < 2:
        return
    shorter: dict[bytes, list[tuple[Games, Ints]]] = {}
    for games in files:
        results = (games.column(field).astype(float) for field in ("place", "score", "won"))
        marks = sum(fingerprints(games, result) * n for n, result in enumerate(results, 1))
        assert isinstance(marks, np.ndarray)
        for other, theirs in shorter.setdefault(marks[:3].tobytes(), []):
            # Two players make few different games, so their files can be alike by chance.
            is_alike = np.array_equal(theirs, marks[: len(theirs)]) and len(np.unique(theirs)) > 2
            if is_alike and not _differ_in_versions(other, games):
                message = f"holds the same {len(other):,} games as {other.files[0]}"
                fix = "Remove one, or leave it out of `games`. If both count, give the games ids."
                raise PlacingsError(Problem(message, games.files[0], fix=fix))
        shorter[marks[:3].tobytes()].append((games, marks))


def _differ_in_versions(shorter: Games, longer: Games) -> bool:
    """An earlier export may have had none."""
    seats = len(shorter.player)
    ours, theirs = (Counter(games.column("version")[:seats]) for games in (shorter, longer))
    return any(ours) and any(theirs) and ours != theirs


def _content(game: Game) -> tuple[bytes, list[bytes]]:
    """Equal for games that differ only in the order of their seats or the spelling of names."""
    seats = (msgspec.structs.replace(seat, player=name_key(seat.player)) for seat in game.seats)
    rest = msgspec.structs.replace(game, seats=[])
    return _ENCODER.encode(rest), sorted(map(_ENCODER.encode, seats))


def _clash(games: Games, later: int, first: int) -> Problem:
    where = [] if games.file[first] == games.file[later] else [games.files[games.file[first]]]
    where += [f"line {games.line[first]}"] if games.line[first] else []
    message = (
        f"{quoted(games.columns['id'][later])} is also a different game, at {', '.join(where)}"
    )
    return games.problem(later, "id", message, _FIX)
