"""Several names in one cell. `ash & elm` is two players if they also play apart."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from placings.games.names import name_key
from placings.readers.draft import Draft
from placings.readers.file import naming
from placings.readers.reading import Layout, Reading
from placings.readers.vocabulary import PLACEHOLDER, ROSTER, mentions, plain
from placings.support.wording import quoted

Parts = dict[str, tuple[str, ...]]
_PLAIN_MARKS = (" & ", " + ", " and ")  # which seldom stand inside a name
_MARKS = (*_PLAIN_MARKS, " / ", "&", "+", "/", ";", "|", ",", " - ", " – ", " ")


def splitter(draft: Draft, reading: Reading) -> Callable[[str], tuple[str, ...]] | None:
    """What parts a cell into its names, if the cells hold several."""
    if marks := stated_marks(reading.settings.fields.get("team")):
        reading.mapped.add("team")
        reading.use("team", reading.sources.get("player") or reading.sources.get("order", []))
        return partial(_split, _pattern(marks))
    if reading.is_own or reading.settings.teams is False:
        return None
    names = sorted(set(map(name_key, filter(None, set(draft.columns["player"].values)))))
    for marks in _likeliest_marks(names):
        parts = _parts(names, marks)
        if (is_sure := _verdict(parts, marks[0], draft, reading)) is None:
            continue
        if not is_sure:
            _ask(marks, draft, reading)
        return partial(_split, _pattern(marks))
    return None


def stated_marks(template: object) -> list[str]:
    """What stands between the names of a template such as `{player} & {player}`."""
    return template.split(PLACEHOLDER)[1:-1] if isinstance(template, str) else []


def _pattern(marks: Iterable[str]) -> re.Pattern[str]:
    ways = (re.escape(mark).replace(r"\ ", r"\s") for mark in marks)
    return re.compile("|".join(ways), re.IGNORECASE)


def _split(pattern: re.Pattern[str], cell: str) -> tuple[str, ...]:
    parts = (part.strip() for part in pattern.split(cell))
    return tuple(part for part in parts if any(map(str.isprintable, part.split()))) or (cell,)


def _parts(names: list[str], marks: list[str]) -> Parts:
    pattern = _pattern(marks)
    return {name: _split(pattern, name) for name in names}


def _likeliest_marks(names: list[str]) -> list[list[str]]:
    """Each mark that occurs, with any others that leave fewer players. The fewest come first."""

    def players(marks: list[str]) -> int:
        return len(set().union(*_parts(names, marks).values()))

    everything = "\n".join(names)
    present = [mark for mark in _MARKS if mark in everything]
    options = []
    for marks in ([mark] for mark in present):
        for other in present if marks != [" "] else ():
            marks += [other] * (other != " " and players([*marks, other]) < players(marks))
        options.append(marks)
    return sorted(
        options, key=lambda marks: (marks == [" "], players(marks)) if options[1:] else ()
    )


def _verdict(parts: Parts, mark: str, draft: Draft, reading: Reading) -> bool | None:
    """True if the parts are surely players, False if they may be, and None if there is no sign."""
    if not (joined := [found for found in parts.values() if found[1:]]):
        return None
    counts = Counter(part for found in parts.values() for part in set(found))
    firsts, lasts = ({found[end] for found in joined} for end in (0, -1))
    alone = sum(all(part in parts for part in found) for found in joined)
    swapping = sum(found[0] in lasts or found[-1] in firsts for found in joined)
    recurring = sum(all(counts[part] > 1 for part in found) for found in joined)
    shared = sum(any(counts[part] > 1 for part in found) for found in joined)
    is_usual = 2 * len(joined) > len(parts)
    they_mix = (2 * alone > len(joined) > 1) or (2 * swapping > len(parts) > 2)
    if mark == " ":
        return False if they_mix and not _on_both_sides(parts, mark, draft, reading) else None
    columns = reading.sources.get("player") or reading.sources.get("order", [])
    is_plural = any(ROSTER.fullmatch(plain(k)) or mentions(k, "winners|pair") for k in columns)
    is_said = reading.settings.teams and "team" not in draft.columns
    if they_mix or (is_usual and is_plural and shared) or (is_said and mark in _PLAIN_MARKS):
        return True
    # The parts of `acme/big` and `acme/small` recur too, but on both sides of a game.
    is_plain = mark in _PLAIN_MARKS or any(mentions(key, "team|side") for key in columns)
    recur = is_usual and 2 * (shared if is_plain else recurring) > len(joined)
    if recur and not _on_both_sides(parts, mark, draft, reading):
        return bool(is_said) or (mark in _PLAIN_MARKS and 2 * recurring > len(joined))
    is_doubted = (alone and mark != " and ") or (shared and mark == " & ")
    is_doubted = is_doubted or (is_usual and is_plural and reading.layout is Layout.SEAT_COLUMNS)
    return bool(is_said) if is_doubted else None


def _on_both_sides(parts: Parts, mark: str, draft: Draft, reading: Reading) -> bool:
    """Whether a part is in two seats of a game, more often than a slip would put it there."""
    is_by_seat = reading.layout is Layout.SEAT_ROWS
    games = (draft.columns["id"].codes if is_by_seat else draft.game_of_seat)[:2000].tolist()
    names = draft.columns["player"].take(np.arange(len(games))).tolist()
    # Versions of `ash & elm` may meet, but the `acme` of `acme/big` has no version.
    versions = draft.column("version").take(np.arange(len(games)))
    versions = versions.map(lambda own: own if mark in _PLAIN_MARKS else None)
    seats = zip(games, map(name_key, names), versions.tolist(), strict=True)
    counts = Counter((game, part, own) for game, name, own in seats for part in set(parts[name]))
    return 50 * len({game for (game, *_), count in counts.items() if count > 1}) > len(set(games))


def _ask(marks: list[str], draft: Draft, reading: Reading) -> None:
    pattern = _pattern(marks)
    players = draft.columns["player"]
    seat = int(players.where(lambda name: len(_split(pattern, name or "")) > 1).argmax())
    template = PLACEHOLDER + "".join(mark + PLACEHOLDER for mark in marks)
    reading.is_of_teams = True
    reading.reject(
        draft.lines_of("player")[seat],
        reading.label("order" if "order" in reading.sources else "player"),
        f"{quoted(players[seat])} may be several players",
        "Say how a team is written, as `team` under `fields`, or set `teams: false`.",
        naming("team", template),
        {"teams": False},
    )
