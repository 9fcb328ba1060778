"""The lost-games guard: a bad pull must not replace a site that has games which it lacks."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import islice

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.diff import (
    Change,
    PlayerKey,
    content,
    diff,
    has_hash_for_id,
    has_time_of_day,
    players,
    sides,
    version_key,
)
from placings.games.names import alias_targets, final_key
from placings.games.types import Game, may_coincide
from placings.publish.built_site import GAMES, BuiltSite
from placings.support.wording import counted, listed, quoted

# The games that `placings init` writes are there to be replaced.
SAMPLE_ID = "placings-sample-"

_MISSING = "Missing"
_CHANGED = "Changed"  # the same players on the same date, with another result
_REWRITTEN = "Rewritten"  # more than the result is different
# Changes to a larger share of the games in one build are other games, not corrections.
_MOST_CORRECTED_SHARE = 0.1
_ALWAYS_ALLOWED = {_CHANGED: 10, _REWRITTEN: 1}  # however small the arena
_SURE_RUN = 10  # this many games in a row are not alike by chance


def refuse_lost_games(
    site: BuiltSite,
    published: bytes,
    lines: bytes,
    aliases: Mapping[str, list[str]],
    may_be_another: bool,
) -> None:
    """Raise if the site's `published` games.jsonl has games that the new `lines` lack.

    With `may_be_another`, games that share no player with the site are another arena's, and pass.
    """
    if lines.startswith(published):
        return
    old, new = (site.decode_lines(data, GAMES, Game) for data in (published, lines))
    old = [game for game in old if not (game.id or "").startswith(SAMPLE_ID)]
    targets = alias_targets(aliases)
    key = cache(lambda name: final_key(name, targets))
    if may_be_another and new and _everyone(old, key).isdisjoint(_everyone(new, key)):
        return
    # Both ways round: a new alias merges two names, and one that was removed parts them again.
    losses = _losses(old, new, _with_renames(new, old, _with_renames(old, new, key)))
    if losses:
        report = [
            f"The source lacks {counted(len(losses), 'game')} of the {len(old):,} "
            f"that the last build, {site.name()}, has.",
            *(f"  {fate}: {_described(game)}" for fate, game in losses[:MOST_PROBLEMS]),
        ]
        if len(losses) > MOST_PROBLEMS:
            report.append(f"  ... and {len(losses) - MOST_PROBLEMS:,} more")
        fix = "Check the source. If the change is meant, build once with --allow-shrink."
        raise PlacingsError(Problem("\n".join(report), fix=fix))


def _losses(old: list[Game], new: list[Game], key: PlayerKey) -> list[tuple[str, Game]]:
    """Each old game that is lost, after what became of it. A few corrections are no loss."""
    if dropped := _dropped_from_top(old, new, key):
        return [(_MISSING, game) for game in dropped]
    found = diff(old, new, key)
    fate_of: dict[str | None, str | None] = {game.id: _MISSING for game in found.removed}
    fate_of |= {change.old.id: _fate(change, key) for change in found.changed}
    losses = [(fate, game) for game in old if (fate := fate_of.get(game.id))]
    counts, share = Counter(fate_of.values()), _MOST_CORRECTED_SHARE * len(old)
    if all(counts[fate] <= max(allowed, share) for fate, allowed in _ALWAYS_ALLOWED.items()):
        return [(fate, game) for fate, game in losses if fate not in _ALWAYS_ALLOWED]
    return losses


def _fate(change: Change, key: PlayerKey) -> str | None:
    """What a change does to a published game. None if nothing of the game is lost."""
    old, new, fields = change
    same_id, same_players = "id" not in fields, "players" not in fields
    same_date = may_coincide(old.finished_at, new.finished_at)
    if not _has_places(old) or (new.void and same_id):
        return None
    if not (_has_places(new) or new.void):
        return "Its result is gone"
    if same_players and sides(old, key) and not sides(new, key):
        return "Its sides are gone"
    if same_players and _versions(old, key) - _versions(new, key):
        if not _versions(new, key):
            return "Its versions are gone"
        # A hash leaves versions out, so a later version's game may have taken this one's id.
        if has_hash_for_id(old) and not (same_date and has_time_of_day(old)):
            return _REWRITTEN if same_date else _MISSING
    if same_players and _keeps_result(change) and not (sides(old, key) and "sides" in fields):
        return None if same_date or same_id else _CHANGED
    if not players(old, key) & players(new, key) or not (same_date or same_id):
        return _MISSING
    is_now_a_draw = all(seat.place == 1 for seat in new.seats)
    # A form stamps each response, so the same moment shows that a name was only corrected.
    is_same_game = same_players or (old.finished_at == new.finished_at and has_time_of_day(old))
    return _CHANGED if same_date and is_same_game and not is_now_a_draw else _REWRITTEN


def _keeps_result(change: Change) -> bool:
    """Settings can change the places and the scores, but not also what they come from."""
    return any(
        field not in change.fields and any(getattr(seat, field) for seat in change.old.seats)
        for field in ("place", "score", "stats", "history")
    )


def _dropped_from_top(old: list[Game], new: list[Game], key: PlayerKey) -> list[Game]:
    """The first games of `old`, if `new` starts with the rest, as a list of recent games would.

    Among few players with no ids or dates, that is the only sign: later games look just the same.
    """
    if any(game.finished_at or not has_hash_for_id(game) for game in old):
        return []
    before, after = ([content(game, key) for game in games] for games in (old, new))
    start = after[:_SURE_RUN]
    are_mostly_distinct = len(set(before)) >= len(before) / 2
    if are_mostly_distinct or start == before[:_SURE_RUN] or after[-len(before) :] == before:
        return []
    steps = range(1, len(before) - _SURE_RUN + 1)
    for step in islice((n for n in steps if before[n : n + _SURE_RUN] == start), 1000):
        if before[step:] == after[: len(before) - step]:
            return old[:step]
    return []


def _with_renames(old: list[Game], new: list[Game], key: PlayerKey) -> PlayerKey:
    """`key`, except that a name that only `old` has stands for the one that took its seats."""
    then, now = _everyone(old, key), _everyone(new, key)
    gone, came = then - now, now - then
    if not gone:
        return key
    by_id = {game.id: game for game in new}
    successors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for game, on_same_line in zip(old, new, strict=False):
        seats = zip(game.seats, by_id.get(game.id, on_same_line).seats, strict=False)
        names = [(key(before.player), key(after.player)) for before, after in seats]
        # A rename leaves the other seats alone.
        if game.id in by_id or any(before == after for before, after in names):
            for before, after in names:
                successors[before][after] += 1
    # Where the lines have moved too, one name that went and one that came are still a rename.
    renamed = dict(zip(gone, came, strict=True)) if len(gone) == len(came) == 1 else {}
    for name in gone & successors.keys():
        successor, seats_taken = successors[name].most_common(1)[0]
        if seats_taken > max(1, 0.9 * successors[name].total()):
            renamed[name] = successor
    return lambda name: renamed.get(key(name), key(name))


def _everyone(games: list[Game], key: PlayerKey) -> set[str]:
    return set(map(key, {seat.player for game in games for seat in game.seats}))


def _versions(game: Game, key: PlayerKey) -> Counter[tuple[str, str]]:
    return Counter((key(seat.player), version_key(seat)) for seat in game.seats if seat.version)


def _has_places(game: Game) -> bool:
    return any(seat.place for seat in game.seats)


def _described(game: Game) -> str:
    day = f" on {game.finished_at.date()}" if game.finished_at else ""
    return f"game {quoted(game.id)}{day}, with {listed((seat.player for seat in game.seats), 4)}"
