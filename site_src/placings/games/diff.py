"""Which games were added, changed and removed between two lists of games."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from datetime import time
from functools import lru_cache
from typing import NamedTuple

from placings.games.ids import CONTENT_ID
from placings.games.names import name_key
from placings.games.privacy import STAND_IN, label, public_version
from placings.games.types import Game, Seat, worth

# Gives the same key for every name of one player.
PlayerKey = Callable[[str], str]
# From an old game's position to that of the new game that stands for it.
Pairs = dict[int, int]

RESULT_FIELDS = (
    *("place", "score", "won", "round_wins"),
    *("eliminated_turn", "dropped_turn", "stats", "history"),
)


class Change(NamedTuple):
    old: Game
    new: Game
    fields: list[str]  # as `changed_fields` names them


class Diff(NamedTuple):
    added: list[Game]
    changed: list[Change]
    removed: list[Game]


def diff(old: Sequence[Game], new: Sequence[Game], player_key: PlayerKey = name_key) -> Diff:
    """Pair each old game with a new one, by id or else by content, and list what differs.

    Every game must have an id, if only the hash that `with_ids` gives it.
    """
    pairs = _pairs(_entries(old, player_key), _entries(new, player_key), player_key)
    paired = set(pairs.values())
    changes = (
        Change(old[before], new[after], changed_fields(old[before], new[after], player_key))
        for before, after in sorted(pairs.items())
    )
    return Diff(
        added=[game for index, game in enumerate(new) if index not in paired],
        changed=[change for change in changes if change.fields],
        removed=[game for index, game in enumerate(old) if index not in pairs],
    )


def changed_fields(old: Game, new: Game, player_key: PlayerKey = name_key) -> list[str]:
    """What differs between two records of a game, whatever the order of their seats.

    The names are those of a game's and a seat's fields, `players`, and `sides` for who played
    together. If the players differ, nothing else about the seats is compared. Costs, Elo, tags
    and other details that decide no rating are never compared.
    """
    before, after = _game_facts(old, player_key), _game_facts(new, player_key)
    if before["players"] == after["players"]:
        before |= _seat_facts(old, player_key)
        after |= _seat_facts(new, player_key)
    return [field for field in before if before[field] != after[field]]


def content(game: Game, player_key: PlayerKey) -> Hashable:
    """What identifies a game apart from its id: its date, sides, players, versions and result."""
    seats = (
        (player_key(seat.player), seat.place or 0, seat.score or 0, version_key(seat))
        for seat in game.seats
    )
    return game.finished_at, sides(game, player_key), *sorted(seats)


def players(game: Game, player_key: PlayerKey) -> Counter[str]:
    return Counter(player_key(seat.player) for seat in game.seats)


def sides(game: Game, player_key: PlayerKey) -> tuple[tuple[str, ...], ...]:
    """The groups of two or more who played together, whatever their teams are called."""
    teams: defaultdict[str, list[str]] = defaultdict(list)
    for seat in game.seats:
        if seat.team:
            teams[name_key(seat.team)].append(player_key(seat.player))
    return tuple(sorted(tuple(sorted(team)) for team in teams.values() if len(team) > 1))


def version_key(seat: Seat) -> str:
    """Equal for a version and for the public form in which it is stored."""
    return name_key(public_version(seat.version)) if seat.version else ""


def has_hash_for_id(game: Game) -> bool:
    """Whether the game came without an id, so that a correction gives it another."""
    return bool(CONTENT_ID.fullmatch(game.id or ""))


def has_time_of_day(game: Game) -> bool:
    """Whether a game has a time too. A date alone reads as midnight, and many games share it."""
    return game.finished_at is not None and game.finished_at.time() != time()


class _Entry(NamedTuple):
    position: int
    game: Game
    content: Hashable


def _pairs(old: list[_Entry], new: list[_Entry], player_key: PlayerKey) -> Pairs:
    """Find the new game for each old one. Each step takes what the surer steps have left."""

    def telling_content(entry: _Entry) -> Hashable:
        # Two undated games that have ids are often alike by chance.
        return entry.content if entry.game.finished_at or has_hash_for_id(entry.game) else None

    def date_and_players(entry: _Entry) -> Hashable:
        date = entry.game.finished_at
        return date and (date, frozenset(players(entry.game, player_key).items()))

    pairs = _pairs_by(lambda entry: (entry.game.id, entry.content), old, new, {})
    if len(pairs) < len(old) and (in_order := _pairs_in_order(old, new)):
        return in_order
    pairs |= _pairs_by(telling_content, old, new, pairs)
    pairs |= _pairs_by(lambda entry: entry.game.id, old, new, pairs)
    pairs |= _pairs_in_place(old, new, pairs)
    pairs |= _pairs_by(date_and_players, old, new, pairs)
    return pairs


def _pairs_by(
    key_of: Callable[[_Entry], Hashable], old: list[_Entry], new: list[_Entry], known: Pairs
) -> Pairs:
    """Pair the games that have the same key, and are in none of the `known` pairs."""
    before, after = _grouped(old, key_of, known.keys()), _grouped(new, key_of, set(known.values()))
    pairs: Pairs = {}
    for key in (before.keys() & after.keys()) - {None}:
        pairs.update(zip(before[key], after[key], strict=False))
    return pairs


def _pairs_in_order(old: list[_Entry], new: list[_Entry]) -> Pairs:
    """Pair every old game if all are still there in order, whatever became of the ids; or none."""
    pairs, remaining = {}, iter(new)
    for before in old:
        after = next((entry for entry in remaining if entry.content == before.content), None)
        if after is None:
            return {}
        pairs[before.position] = after.position
    return pairs


def _pairs_in_place(old: list[_Entry], new: list[_Entry], known: Pairs) -> Pairs:
    """Pair each game that has no id with the correction that stands on its line.

    Pairs none if lines have also moved, since a lost game could then pass for a corrected one.
    """
    gone = _grouped(old, lambda entry: entry.content, known.keys())
    come = _grouped(new, lambda entry: entry.content, set(known.values()))
    pairs = {}
    for before, after in zip(old, new, strict=False):
        is_edited = before.content != after.content and before.game.id != after.game.id
        if is_edited and has_hash_for_id(before.game) and has_hash_for_id(after.game):
            if not (gone[before.content] and come[after.content]):
                return {}
            pairs[gone[before.content].pop()] = come[after.content].pop()
    return pairs


def _grouped(
    entries: list[_Entry], key_of: Callable[[_Entry], Hashable], paired: Container[int]
) -> defaultdict[Hashable, list[int]]:
    """The positions of the entries that are not yet `paired`, by key."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.position not in paired:
            groups[key_of(entry)].append(entry.position)
    return groups


def _entries(games: Sequence[Game], player_key: PlayerKey) -> list[_Entry]:
    return [_Entry(index, game, content(game, player_key)) for index, game in enumerate(games)]


def _game_facts(game: Game, player_key: PlayerKey) -> dict[str, object]:
    return {
        "id": game.id,
        "finished_at": game.finished_at,
        "void": bool(game.void),
        "neutral": bool(game.neutral),
        "weight": 1 if game.weight is None else game.weight,
        "players": sorted(player_key(seat.player) for seat in game.seats),
    }


def _seat_facts(game: Game, player_key: PlayerKey) -> dict[str, object]:
    """For each field, its values beside their players, in an order that the file does not set."""
    names = [player_key(seat.player) for seat in game.seats]
    # Only the order of places counts: 1, 1, 3 becomes 1, 1, 2 once the first two are a side.
    places = sorted({seat.place for seat in game.seats if seat.place})
    results = [_result(seat, places) for seat in game.seats]
    columns = dict(zip(RESULT_FIELDS, zip(*results, strict=True), strict=True))
    columns["team"] = tuple(_label_key(seat.team) for seat in game.seats)
    columns["role"] = tuple(_label_key(seat.role and label(seat.role)) for seat in game.seats)
    facts: dict[str, object] = {
        field: sorted(zip(names, values, strict=True)) for field, values in columns.items()
    }
    facts["sides"] = sides(game, player_key)
    # Ordered by result too, so that it shows which of two versions of one player won.
    ranked = sorted(zip(names, results, map(version_key, game.seats), strict=True))
    facts["version"] = [version for _, _, version in ranked]
    return facts


def _result(seat: Seat, places: list[float]) -> tuple[object, ...]:
    """The seat's `RESULT_FIELDS`, in a form that sorts."""
    return (
        places.index(seat.place) + 1 if seat.place else 0,
        seat.score or 0,
        bool(seat.won),
        seat.round_wins or 0,
        seat.eliminated_turn or 0,
        seat.dropped_turn or 0,
        sorted((seat.stats or {}).items()),
        list(map(worth, seat.history or [])),
    )


@lru_cache
def _label_key(text: str | None) -> str:
    """The key by which labels are compared; empty for a private one, and for its stand-in."""
    if not text or text.startswith(STAND_IN) or label(text) != text:
        return ""
    return name_key(text)
