"""The lost-games guard: a bad pull must not replace a site that has games which it lacks."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache, lru_cache
from itertools import islice

import msgspec

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.ids import CONTENT_ID
from placings.games.names import alias_targets, final_key, name_key
from placings.games.types import may_coincide
from placings.publish.built_site import GAMES, BuiltSite
from placings.support.wording import counted, listed, quoted

# The games that `placings init` writes are there to be replaced.
SAMPLE_ID = "placings-sample-"
# Changes to more games than this in one build are other games, not corrections. A small arena may
# correct ten results, but only one game in which more than the result is different.
MOST_CORRECTED_SHARE, LEAST_ALLOWED = 0.1, {"Changed": 10, "Rewritten": 1}
_SURE_RUN = 10  # games in a row that are not alike by chance
_RESULT = ("place", "score", "stats", "history")
_label_key = lru_cache(name_key)


class _Seat(msgspec.Struct, gc=False):
    player: str
    team: str | None = None
    version: str | None = None
    place: float | None = None
    score: float | None = None
    stats: msgspec.Raw = msgspec.Raw()
    history: msgspec.Raw = msgspec.Raw()


class _Game(msgspec.Struct, eq=False, gc=False):
    id: str
    seats: list[_Seat]
    finished_at: datetime | None = None
    void: bool | str | None = None

    def __str__(self) -> str:
        day = f" on {self.finished_at.date()}" if self.finished_at else ""
        return f"game {quoted(self.id)}{day}, with {listed((s.player for s in self.seats), 4)}"

    @property
    def is_timed(self) -> bool:
        return self.finished_at is not None and self.finished_at.time() != time()

    @property
    def has_result(self) -> bool:
        return any(seat.place for seat in self.seats)


Pairs = dict[_Game, _Game]  # from a published game to the new game that stands for it


@dataclass
class _Names:
    """One key for a player in both builds."""

    key: Callable[[str], str]
    by_version: bool = False  # only if the site has versions, which may be added to its games

    def players(self, game: _Game) -> Counter[str]:
        return Counter(self.key(seat.player) for seat in game.seats)

    def column(self, game: _Game, field: str) -> Counter[Hashable] | None:
        """Each player's value, or None if no seat has one."""
        values = [getattr(seat, field) for seat in game.seats]
        values = [bytes(v) or None if isinstance(v, msgspec.Raw) else v for v in values]
        if field == "place":  # by their order alone, as 1, 1, 3 is 1, 1, 2 once the two are a side
            order = {place: n for n, place in enumerate(sorted(filter(None, set(values))), 1)}
            values = list(map(order.get, values))
        players = (self.key(seat.player) for seat in game.seats)
        return Counter(zip(players, values, strict=True)) if set(values) != {None} else None

    def content(self, game: _Game) -> Hashable:
        seats = (
            (self.key(s.player), s.place or 0, s.score or 0, self.version(s)) for s in game.seats
        )
        return game.finished_at, self.teams(game), *sorted(seats)

    def version(self, seat: _Seat) -> str:
        return _label_key(seat.version) if seat.version and self.by_version else ""

    def versions(self, game: _Game) -> Counter[tuple[str, str]]:
        return Counter((self.key(s.player), self.version(s)) for s in game.seats if s.version)

    def teams(self, game: _Game) -> tuple[tuple[str, ...], ...]:
        """Who played together, under whatever label."""
        sides: dict[str, list[str]] = {}
        for seat in game.seats:
            if seat.team:
                sides.setdefault(_label_key(seat.team), []).append(self.key(seat.player))
        return tuple(sorted(tuple(sorted(side)) for side in sides.values() if side[1:]))

    def same_result(self, old: _Game, new: _Game) -> bool:
        """Settings can change the places and the scores, but not what they come from."""
        columns = ((self.column(old, f), self.column(new, f)) for f in _RESULT)
        return any(before and before == after for before, after in columns)


def refuse_lost_games(
    site: BuiltSite,
    published: bytes,
    lines: bytes,
    aliases: Mapping[str, list[str]],
    may_be_another: bool,
) -> None:
    """Compare the site's `published` games.jsonl with the `lines` that would replace it.

    With `may_be_another`, games that share no player with the site are another arena's, and pass.
    """
    if lines.startswith(published):
        return
    old, new = (site.decode_lines(data, GAMES, _Game) for data in (published, lines))
    old = [game for game in old if not game.id.startswith(SAMPLE_ID)]
    targets = alias_targets(aliases)
    names = _Names(cache(lambda name: final_key(name, targets)))
    if may_be_another and new and _field(old, names).isdisjoint(_field(new, names)):
        return
    if losses := list(_losses(old, new, names)):
        report = [
            f"The source lacks {counted(len(losses), 'game')} of the {len(old):,} "
            f"that the last build, {site.name()}, has.",
            *(f"  {fate}: {game}" for fate, game in losses[:MOST_PROBLEMS]),
        ]
        if len(losses) > MOST_PROBLEMS:
            report.append(f"  ... and {len(losses) - MOST_PROBLEMS:,} more")
        fix = "Check the source. If the change is meant, build once with --allow-shrink."
        raise PlacingsError(Problem("\n".join(report), fix=fix))


def _losses(old: list[_Game], new: list[_Game], names: _Names) -> Iterator[tuple[str, _Game]]:
    names = _with_renames(new, old, _with_renames(old, new, names))
    names.by_version = any(seat.version for game in old for seat in game.seats)
    old_content, new_content = (list(map(names.content, games)) for games in (old, new))
    if not any(game.finished_at or not CONTENT_ID.fullmatch(game.id) for game in old):
        dropped = old[: _window_step(old_content, new_content)]
        if dropped and len(set(old_content)) < len(old) / 2:
            return (("Missing", game) for game in dropped)
    # Whatever became of the ids, every game is still there, and in order.
    if _is_subsequence(old_content, new_content):
        return iter(())
    content = dict(zip(old + new, old_content + new_content, strict=True))
    pairs: Pairs = {}
    _pair(old, new, pairs, lambda game: (game.id, content[game]))
    # Undated games with ids of their own are often alike by chance.
    _pair(old, new, pairs, lambda g: (g.finished_at or CONTENT_ID.fullmatch(g.id)) and content[g])
    unchanged = set(pairs)
    _pair(old, new, pairs, lambda game: game.id)
    _pair_in_place(old, new, pairs, content)
    _pair(old, new, pairs, lambda g: g.finished_at and (g.finished_at, *sorted(names.players(g))))

    fates = {g: _fate(g, pairs.get(g), names) for g in old if g not in unchanged}
    counts, allowed = Counter(fates.values()), MOST_CORRECTED_SHARE * len(old)
    corrections = [
        fate for fate, least in LEAST_ALLOWED.items() if counts[fate] <= max(least, allowed)
    ]
    if len(corrections) < len(LEAST_ALLOWED):
        corrections = []
    return ((fate, game) for game, fate in fates.items() if fate and fate not in corrections)


def _fate(old: _Game, new: _Game | None, names: _Names) -> str | None:
    """None if nothing of the game is lost."""
    if new is None:
        return "Missing"
    if not old.has_result or (new.void and new.id == old.id):
        return None
    if not (new.has_result or new.void):
        return "Its result is gone"
    teams, teams_now = names.teams(old), names.teams(new)
    before, after = names.players(old), names.players(new)
    if teams and not teams_now and before == after:
        return "Its sides are gone"
    same_time = may_coincide(old.finished_at, new.finished_at)
    if before == after and names.versions(old) - names.versions(new):
        if not names.versions(new):
            return "Its versions are gone"
        # A hash leaves versions out, so a later checkpoint's game may have taken this one's id.
        if CONTENT_ID.fullmatch(old.id) and not (same_time and old.is_timed):
            return "Rewritten" if same_time else "Missing"
    if names.same_result(old, new) and teams in ((), teams_now):
        return None if same_time or new.id == old.id else "Changed"
    if not before & after or not (same_time or new.id == old.id):
        return "Missing"
    is_now_a_draw = {seat.place for seat in new.seats} == {1}
    return "Changed" if same_time and before == after and not is_now_a_draw else "Rewritten"


def _pair(
    old: list[_Game], new: list[_Game], pairs: Pairs, key: Callable[[_Game], Hashable]
) -> None:
    """Pair the games that are still single and have the same key, unless that is empty."""
    waiting: defaultdict[Hashable, deque[_Game]] = defaultdict(deque)
    taken = set(pairs.values())
    for game in new:
        if game not in taken:
            waiting[key(game)].append(game)
    for game in old:
        if game not in pairs and (own := key(game)) and waiting.get(own):
            pairs[game] = waiting[own].popleft()


def _pair_in_place(
    old: list[_Game], new: list[_Game], pairs: Pairs, content: Mapping[_Game, Hashable]
) -> None:
    """A corrected row with no id has a new hash, but stands where the old row stood."""
    taken = set(pairs.values())
    gone: defaultdict[Hashable, list[_Game]] = defaultdict(list)
    come: defaultdict[Hashable, list[_Game]] = defaultdict(list)
    for games, single in ((old, gone), (new, come)):
        for game in games:
            if game not in pairs and game not in taken and CONTENT_ID.fullmatch(game.id):
                single[content[game]].append(game)
    before, after = (deque([*map(content.get, games), None]) for games in (old, new))
    found, moved = {}, 0
    while before[0] and after[0]:
        was, now = before[0], after[0]
        lost, added = (gone[was], come[now]) if was != now else ([], [])
        # The rows below a lost one move up; those below a corrected one stay.
        if lost and now == before[1] != after[1]:
            added = []
        if lost or not added:
            before.popleft()
        if added or not lost:
            after.popleft()
        if lost and added:
            found[lost.pop()] = added.pop()
        elif not (lost or added):
            moved += was != now
    # Among few players, other games look much like the same ones in another order.
    if moved <= max(2, MOST_CORRECTED_SHARE * len(old)):
        pairs |= found


def _with_renames(old: list[_Game], new: list[_Game], names: _Names) -> _Names:
    """A name that only `old` has stands for the one that has its seats in `new`."""
    then, now = _field(old, names), _field(new, names)
    if not (gone := then - now):
        return names
    by_id = {game.id: game for game in new}
    heirs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for game, in_place in zip(old, new, strict=False):
        seats = zip(game.seats, by_id.get(game.id, in_place).seats, strict=False)
        keys = [(names.key(before.player), names.key(after.player)) for before, after in seats]
        # A rename leaves the other seats alone.
        if game.id in by_id or any(before == after for before, after in keys):
            for before, after in keys:
                heirs[before][after] += 1
    # Where the rows have moved too, one name that went and one that came are still a rename.
    came = now - then
    renamed = dict(zip(gone, came, strict=True)) if len(gone) == len(came) == 1 else {}
    for name in gone & heirs.keys():
        ((heir, seats_taken),) = heirs[name].most_common(1)
        if seats_taken > max(1, 0.9 * heirs[name].total()):
            renamed[name] = heir
    return _Names(cache(lambda name: renamed.get(key := names.key(name), key)))


def _field(games: list[_Game], names: _Names) -> set[str]:
    return set(map(names.key, {seat.player for game in games for seat in game.seats}))


def _window_step(old: list[Hashable], new: list[Hashable]) -> int:
    """How many games have left the top, if `new` starts with the rest. Else 0.

    Among few players with no ids or dates, that is the only sign: later games look just the same.
    """
    start = new[:_SURE_RUN]
    if start == old[:_SURE_RUN] or new[-len(old) :] == old:
        return 0
    steps = (n for n in range(1, len(old) - _SURE_RUN + 1) if old[n : n + _SURE_RUN] == start)
    return next((n for n in islice(steps, 1000) if old[n:] == new[: len(old) - n]), 0)


def _is_subsequence(part: list[Hashable], whole: list[Hashable]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)
