"""A game's winner, given as a name, a side, or a word such as `tie` or `1-0`."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import PLACEHOLDER, RESULTS, as_list
from placings.readers.file import File
from placings.readers.mapping.columns import Nth, labelled
from placings.readers.mapping.draft import HEADER, POSITION, Draft
from placings.readers.values import text
from placings.readers.values.names import gives_versions, name_splitter, side_key
from placings.support.arrays import Bools, Ints, distinct_rows
from placings.support.wording import listed

Label = tuple[str, ...] | None

SCORELINE = re.compile(r"(\d{1,9}|1/2|½|0[.,]5) ?[-–:] ?(\d{1,9}|1/2|½|0[.,]5)")
_GO = re.compile(r"([bw])\+[\w.,]*")  # `B+R`, `W+3.5`
_SETS = re.compile(r"(\d\d?-\d\d?(\(\d+\))?[,; ]+)+\d\d?-\d\d?(\(\d+\))?")
# What a cell can say of two sides without naming either.
_FIRST_SCORE, _SECOND_SCORE, _WIN, _LOSS, _TIE, _NO_RESULT, _OTHER = range(7)


def apply_winners(draft: Draft, file: File) -> None:
    """Replace the `winner` and `draw` columns with the seats' `won` or `place`."""
    columns, game = draft.columns, draft.game_of_seat
    drawn = draft.column("draw").where(bool)
    columns.pop("draw", None)
    if "winner" in columns:
        won, tied = winning_seats(columns.pop("winner"), draft, file)
        drawn |= tied
        # What ids ignore must not change the form of what they hash.
        if (columns.keys() & RESULTS) <= {*file.settings.id_ignores} - {"place"}:
            columns["place"] = Cells(draft.in_game(won) * (2 - won), [None, 1, 2])
        else:
            columns["won"] = draft.column("won").otherwise(Cells(won * 1, [None, True]))
    if drawn.any():
        # In a larger game that has its own order, a tie only says that nobody won outright.
        ordered = draft.any_seat(draft.column("place").given() | draft.column("score").given())
        has_many_sides = draft.per_game(np.maximum, draft.columns[POSITION].array(np.int64)) > 1
        level = (drawn & ~(ordered & has_many_sides))[game]
        columns["place"] = Cells(level * 1, [None, 1]).otherwise(draft.column("place"))
    if "won" in columns and text.DRAW in columns["won"].values:
        level = columns["won"].where(lambda won: won == text.DRAW)
        columns["place"] = draft.column("place").otherwise(Cells(level * 1, [None, 1]))
        columns["won"] = columns["won"].map(lambda won: None if won == text.DRAW else won)


def winning_seats(labels: Cells, draft: Draft, file: File) -> tuple[Bools, Bools]:
    """The seats that won, and the games that were drawn. The first way that fits a game counts."""
    game, kind = draft.game_of_seat, labels.map(_kind).array(np.int64)
    won, is_open = np.zeros(len(game), np.bool_), labels.given()
    for seats, fits in _ways(labels, kind, draft, file):
        won |= seats & (fits & is_open)[game]
        is_open &= ~fits
        if not (is_open & (kind != _NO_RESULT)).any():
            break
    is_tie = is_open & (kind == _TIE)
    if is_tie.any() and "seat" in draft.columns:  # in chess, `0-0` is no draw: neither came
        is_tie &= ~(labels.where(lambda one: one == ("0-0",)) & draft.any_seat(_is("white", draft)))
    is_bye = (draft.sizes == 1) & (kind != _OTHER)
    _refuse_unknown(is_open & (kind != _TIE) & (kind != _NO_RESULT) & ~is_bye, labels, draft, file)
    file.faults.stop_if_any()
    return won, is_tie


def _ways(labels: Cells, kind: Ints, draft: Draft, file: File) -> Iterator[tuple[Bools, Bools]]:
    """For each way of naming a winner: the seats that it names, and the games that it fits."""

    def only(wanted: Any, key: Any) -> Cells:
        return labels.map(lambda one: tuple(map(key, one)) if one and wanted(one[0]) else None)

    position = draft.columns[POSITION]
    yield _matching(only(lambda word: isinstance(word, Nth), lambda n: int(n) - 1), position, draft)
    labels = labels.map(lambda label: None if label and isinstance(label[0], Nth) else label)
    yield _by_name(labels, draft, file)
    if not any(map(str.isdecimal, file.settings.labels.get("winner", ()))):
        numbered = _numbered_by(draft, file).map(side_key)
        yield _matching(only(_is_number, side_key), numbered, draft)
    words = only(lambda word: not _is_number(word), _side_word)
    fields = ["team", "seat", HEADER] + ([] if "team" in draft.columns else ["role", "faction"])
    for field in [*fields, *(name for name in draft.columns if PLACEHOLDER.fullmatch(name))]:
        if field in draft.columns:
            sides = draft.columns[field].map(lambda s: side_key(s) if isinstance(s, str) else None)
            yield _matching(words, sides, draft)
    if "seat" in file.settings.labels:
        seat_names = labelled("seat", draft.column("seat"), file)
        yield _matching(words, seat_names.map(side_key), draft)
    initials = draft.column("seat").otherwise(draft.column("team")).map(_initial)
    seats, fits = _matching(words, initials, draft)
    at = position.array(np.int64)
    lowest, highest = (
        draft.per_game(end, np.where(seats, at, np.nan)) for end in (np.fmin, np.fmax)
    )
    yield seats, fits & (lowest == highest)
    # A row for each seat has no first player. A score starts with White's, wherever White is.
    if not is_by_row(file):
        is_pair = (draft.per_game(np.maximum, at) == 1) & (draft.per_game(np.minimum, at) == 0)
        is_turned = score_starts_with_second(draft, file) & (kind <= _SECOND_SCORE)
        yield at == ((kind % 2) ^ is_turned)[draft.game_of_seat], is_pair & (kind <= _LOSS)


def is_by_row(file: File) -> bool:
    """Whether each row is a seat or a side, and not a whole game."""
    theirs = file.settings.fields.get("player")
    return isinstance(theirs, str) and not PLACEHOLDER.search(theirs)


def score_starts_with_second(draft: Draft, file: File) -> Bools:
    """The games whose second player is White, or is at home in a list of seats."""
    first = _is("white", draft)
    if not isinstance(file.settings.fields.get("player"), list):
        first |= _is("home", draft)
    return draft.any_seat(first & (draft.columns[POSITION].array(np.int64) == 1))


def _is(word: str, draft: Draft) -> Bools:
    seats = np.zeros(len(draft.row), np.bool_)
    for field, cells in draft.columns.items():
        if field == "seat" or (PLACEHOLDER.fullmatch(field) and field != "{player}"):
            seats |= cells.where(lambda label: str(label).lower() == word)
    return seats


def _is_number(word: str) -> bool:
    return text.word_of(word).isdecimal()


def _side_word(word: str) -> str:
    if go := _GO.fullmatch(word.strip().lower()):
        word = {"b": "black", "w": "white"}[go[1]]
    return side_key(word)


def _initial(label: str | None) -> str | None:
    return label[0].lower() if label and label.isalpha() else None


def _numbered_by(draft: Draft, file: File) -> Cells:
    """What a bare number refers to: an item's own key, else the team, the seat or the index."""
    fields = file.settings.fields
    paths = [path for field in ("player", "order") for path in as_list(fields.get(field))]
    placeholders = [found for path in paths for found in PLACEHOLDER.finditer(path)]
    options = [f"{{{found[1]}}}" for found in placeholders if found[2]]
    options += [field for field in ("team", "seat") if fields.get(field)]
    if placeholders and HEADER not in draft.columns:
        outermost = placeholders[0]
        options.append(f"{{{outermost[1]}}}")
    first = next((field for field in options if field in draft.columns), None)
    return draft.column(first) if first else draft.column("seat").otherwise(draft.column("team"))


def _by_name(labels: Cells, draft: Draft, file: File) -> tuple[Bools, Bools]:
    """`bot-v2` is also named by `bot`, unless another version of it is an opponent."""

    def named(words: Cells, names: Cells) -> tuple[Bools, Bools]:
        keys = words.map(lambda label: label and tuple(map(_name_key, label)))
        return _matching(keys, names.map(_name_key), draft)

    players, pattern = draft.columns["player"], file.settings.player_pattern
    seats, games = named(labels, players)
    if gives_versions(pattern):
        split = name_splitter(pattern)
        whole = players.map(lambda name: "\t".join(filter(None, split(name))))
        bare = players.map(lambda name: split(name)[0])
        parsed = labels.map(lambda one: one and ["\t".join(filter(None, split(n))) for n in one])
        for words, names in ((parsed, whole), (parsed, bare), (labels, bare)):
            more, complete = named(words, names)
            seats, games = np.where(games[draft.game_of_seat], seats, more), games | complete
    if gives_versions(pattern) or "version" in draft.columns:
        seats &= ~_unclear_versions(labels, seats, games, draft, file)[draft.game_of_seat]
    if "team" in draft.columns and not file.settings.fields.get("team"):
        sides = draft.sides()  # one player of a line-up stands for all of it
        seats = np.isin(sides, sides[seats])
    return seats, games


def _name_key(name: str | None) -> str:
    return name_key(text.label(name) or "")


def _unclear_versions(labels: Cells, seats: Bools, games: Bools, draft: Draft, file: File) -> Bools:
    """The games whose winner is a name that versions on different sides have."""

    def distinct(codes: Ints) -> Ints:
        game = draft.game_of_seat[seats]
        pairs = distinct_rows(np.column_stack([game, codes[seats]])).example
        return np.bincount(game[pairs], minlength=len(draft))

    names = labels.map(lambda label: len(label or ())).array(np.int64)
    unclear = games & (distinct(draft.contestants()) > names) & (distinct(draft.sides()) > 1)
    fix = "Name the winner by its seat or its whole name, or give each seat a `place`."
    file.faults.add_where(
        unclear & draft.columns.keys().isdisjoint(RESULTS),
        draft.lines,
        file.label("winner"),
        lambda n: (f"{listed(labels[n])} could be any of its versions in the game", fix),
    )
    return unclear


def _matching(labels: Cells, keys: Cells, draft: Draft) -> tuple[Bools, Bools]:
    """The seats whose key is in their game's label, and the games where all of the label is."""
    keys = keys.merged()
    code_of = {key: code for code, key in enumerate(keys.values)}
    wanted = [[code_of.get(one, -1) for one in label or ()] for label in labels.values]
    seats, complete = np.zeros(len(keys.codes), np.bool_), labels.given()
    if max((code for codes in wanted for code in codes), default=-1) < 0:
        return seats, np.zeros(len(complete), np.bool_)
    for nth in range(max(map(len, wanted))):
        code: Ints = np.array([one[nth] if nth < len(one) else -2 for one in wanted])[labels.codes]
        found = keys.codes == code[draft.game_of_seat]
        seats |= found
        complete &= (code == -2) | draft.any_seat(found)
    return seats, complete


def _kind(label: Label) -> int:
    word = label[0].strip().lower() if label and len(label) == 1 else None
    if label is None or word == "*" or (word and text.is_nothing(word)):
        return _NO_RESULT
    if word in text.TIES or word in ("d", "x", "="):
        return _TIE
    if word in ("w", "win", "won", "yes", "true"):
        return _WIN
    if word in ("l", "loss", "lost", "lose", "no", "false"):
        return _LOSS
    if word and (scores := SCORELINE.fullmatch(word)):
        first, second = (int(one) if one.isdecimal() else 0.5 for one in scores.groups())
        lead = first - second
    elif word and _SETS.fullmatch(word):
        lead = sum(np.sign(int(a) - int(b)) for a, b in re.findall(r"(\d+)-(\d+)", word))
    else:
        return _OTHER
    if lead == 0:
        return _TIE
    return _FIRST_SCORE if lead > 0 else _SECOND_SCORE


def _refuse_unknown(games: Bools, labels: Cells, draft: Draft, file: File) -> None:
    def describe(game: int) -> tuple[str, str]:
        seats = draft.game_of_seat == game
        known = [*draft.columns["player"].take(seats).array(), "tie"]
        fix = f"Write one of {listed(known, 12)}. If the word is your own, say which seat or side"
        fix += " it stands for, counting from 1: labels: {winner: {WORD: 1}}."
        return f"{listed(labels[game])} is not a player, a side or a tie", fix

    file.faults.add_where(games, draft.lines, file.label("winner"), describe)
    if games.any():
        words = labels.take(games).compact().values
        file.faults.unknown_words["winner"] = [label[0] for label in words if len(label) == 1]
