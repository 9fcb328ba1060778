"""A game's winner, given as a name, a side or a label such as `tie` or `1-0`."""

import re
from typing import Any

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import naming
from placings.readers.reading import Layout, Reading
from placings.readers.values import text
from placings.readers.values.versions import gives_versions, name_splitter, player_codes
from placings.readers.vocabulary import RESULTS, SEAT_ID, WINNING_SIDE, plain
from placings.support.arrays import Bools, Ints, distinct_rows, offsets_of, spans
from placings.support.wording import listed

Label = tuple[str, ...] | None

SCORELINE = re.compile(r"(\d{1,9}|1/2|½|0[.,]5) ?[-–:] ?(\d{1,9}|1/2|½|0[.,]5)")
_GO = re.compile(r"(?i)([bw])\+[\w.,]*")  # `B+R`, `W+3.5`
_SETS = re.compile(r"(\d\d?-\d\d?(\(\d+\))?[,; ]+)+\d\d?-\d\d?(\(\d+\))?")
_FIRST, _SECOND, _TIE, _UNFINISHED, _OTHER = range(5)


def apply_winners(draft: Draft, reading: Reading) -> None:
    """Replace the `winner` and `draw` columns with the seats' `won` or `place`."""
    columns = draft.columns
    drawn = draft.column("draw").where(bool)
    columns.pop("draw", None)
    if "winner" in columns:
        won, tied = winning_seats(columns["winner"], draft, reading)
        for field in ["winner", *_seat_ids(draft)]:
            del columns[field]
        drawn |= tied
        decided = (draft.count(won) > 0)[draft.game_of_seat]
        if columns.keys().isdisjoint(RESULTS):
            columns["place"] = Cells(decided * (2 - won), [None, 1, 2])
        else:
            columns["won"] = draft.column("won").otherwise(Cells(won * 1, [None, True]))
    level = drawn[draft.game_of_seat] if drawn.any() else None
    if level is not None:
        columns["place"] = _sharing_first(level, draft).otherwise(draft.column("place"))
    if "won" in columns and text.DRAW in columns["won"].values:
        level = columns["won"].where(lambda won: won == text.DRAW)
        columns["place"] = draft.column("place").otherwise(Cells(level * 1, [None, 1]))
        columns["won"] = columns["won"].map(lambda won: None if won == text.DRAW else won)


def _sharing_first(level: Bools, draft: Draft) -> Cells:
    """In a larger game that has its own order, a tie only says that nobody won outright."""
    ordered = draft.column("place").given() | draft.column("score").given()
    keeps_order = (draft.sizes > 2) & (draft.count(ordered) > 0)
    if keeps_order.any():
        level = level & ~keeps_order[draft.game_of_seat]
    return Cells(level * 1, [None, 1])


def winning_seats(written: Cells, draft: Draft, reading: Reading) -> tuple[Bools, Bools]:
    """The seats that won, and the games that were drawn."""
    labels, game = _with_scorelines(written, draft, reading), draft.game_of_seat
    by_name, all_named = _named(labels, draft, reading)
    kind = labels.map(lambda label: _kind(label, reading)).array(np.int64)
    by_side = np.zeros(len(game), np.bool_)
    for field in [*{"seat", "team"} & draft.columns.keys(), *_seat_ids(draft)]:
        sides = labels.map(lambda label: label and tuple(_side(one, reading) for one in label))
        by_side |= _matching(sides, draft.columns[field].map(_key), draft)[0]
    if WINNING_SIDE in draft.columns:
        on_side = _matching(labels, draft.columns[WINNING_SIDE].map(_key), draft)[0]
        by_side = np.where((draft.count(on_side) > 0)[game], on_side, by_side)
    is_unlabelled = "seat" not in draft.columns and not _seat_ids(draft)
    if is_unlabelled and plain(reading.label("winner")) in ("winner", "winners"):
        by_side |= _by_index(labels, draft, reading)
    # `1-0` is about the first and second seat, so a row per seat cannot use it.
    if reading.layout is not Layout.SEAT_ROWS:
        pairs = np.flatnonzero((draft.sizes == 2) & (kind <= _SECOND))
        if len(pairs):
            _check_column_order(draft.lines[pairs[0]], reading)
        first = offsets_of(draft.sizes)[pairs]
        by_side[first + (kind[pairs] ^ _named_first(draft, reading)[first + 1])] = True
    sided = draft.count(by_side) > 0
    pending = (kind != _TIE) & (kind != _UNFINISHED)
    pending &= (draft.sizes > 1) | (kind == _OTHER)  # a bye has a score, and one seat
    # A player called `a` or `2` can look like a side. The reading that fits every game decides.
    names_fit, sides_fit = all_named[pending].all(), sided[pending].all()
    if sides_fit and not names_fit:
        all_named &= ~pending
    elif not (names_fit and not sides_fit):
        torn = all_named & sided & (draft.count(by_side & ~by_name) > 0)
        _complain(torn, "could be a player or a side", written, draft, reading)
    unclear = all_named & _names_several_versions(labels, by_name, draft, reading)
    if draft.columns.keys().isdisjoint(RESULTS):
        _refuse_unclear_versions(unclear, written, draft, reading)
    by_name &= ~unclear[game]  # the game's other results decide
    _complain(
        pending & ~all_named & ~sided, "is not a player, a side or a tie", written, draft, reading
    )
    reading.faults.stop_if_any()
    return np.where(all_named[game], by_name, by_side), (kind == _TIE) & ~all_named


def _named(labels: Cells, draft: Draft, reading: Reading) -> tuple[Bools, Bools]:
    """As `_matching`, for players. `bot-v2` is also named by `bot`, and by `Seat1_bot-v2`."""
    players = draft.columns["player"]
    seats, games = _matching(labels, players.map(_key), draft)
    if not gives_versions(reading.settings.player_pattern):
        return seats, games
    split = name_splitter(reading.settings.player_pattern)

    def both(name: str) -> str:
        return "\0".join(filter(None, split(name)))

    parsed = labels.map(lambda label: label and tuple(map(both, label)))
    bare = players.map(lambda name: split(name)[0])
    for words, names in ((parsed, players.map(both)), (parsed, bare), (labels, bare)):
        more, complete = _matching(words, names.map(_key), draft)
        seats, games = np.where(games[draft.game_of_seat], seats, more), games | complete
    return seats, games


def _names_several_versions(labels: Cells, named: Bools, draft: Draft, reading: Reading) -> Bools:
    """The games whose winner is a name that versions on different sides have."""

    def distinct(codes: Ints) -> Ints:
        game = draft.game_of_seat[named]
        pairs = distinct_rows(np.column_stack([game, codes[named]]))[0]
        return np.bincount(game[pairs], minlength=len(draft.sizes))

    if "version" not in draft.columns and not gives_versions(reading.settings.player_pattern):
        return np.zeros(len(draft.sizes), np.bool_)
    team = draft.column("team").map(_key).merged()
    side = np.where(team.given(), team.codes, len(team.values) + np.arange(len(named)))
    names = labels.map(lambda label: len(label or ())).array(np.int64)
    return (distinct(player_codes(draft)) > names) & (distinct(side) > 1)


def _refuse_unclear_versions(games: Bools, written: Cells, draft: Draft, reading: Reading) -> None:
    fix = "Name the winner by its seat or its whole name, or give each seat a `place`."
    unread = [naming("version", None)] * reading.is_guess("version")
    reading.faults.add_where(
        games,
        draft.lines,
        reading.label("winner"),
        lambda n: (f"{listed(written[n])} could be any of its versions in the game", fix, *unread),
    )


def _check_column_order(line: int, reading: Reading) -> None:
    """With the visitors' column first, `24-17` may start with either side."""
    keys, header = reading.sources.get("player", []), list(reading.table.keys)
    if len(keys) != 2 or not reading.is_guess("player") or "white" in reading.sides:
        return
    if {*keys} <= {*header} and (in_file := sorted(keys, key=header.index)) != keys:
        message = f"could start with the score of `{in_file[0]}` or of `{keys[0]}`"
        fix = "List the players' columns under `fields`, in the order of their scores."
        remedies = naming("player", in_file), naming("player", keys)
        reading.reject(line, reading.label("winner"), message, fix, *remedies)


def side_labels(keys: list[str], sides: list[str]) -> dict[str, str]:
    """The side for each word that a winner cell may use."""
    labels: dict[str, str] = {}
    for key, side in zip(keys, sides, strict=True):
        stems = ("", "player", "p", "model", "team", "t", "side", "pair")
        names = [key, *(stem + side for stem in stems)]
        has_initial = side.isalpha() and len({one[0] for one in sides}) == len(sides)
        labels |= dict.fromkeys(map(plain, names + [side[0]] * has_initial), side)
    # A win or a loss is the first player's, unless `W` is white or `L` is left.
    if len(keys) == 2 and labels.keys().isdisjoint("wl"):
        labels |= dict.fromkeys(["w", "win", "won"], sides[0])
        labels |= dict.fromkeys(["l", "loss", "lost", "lose"], sides[1])
    return labels


def _seat_ids(draft: Draft) -> list[str]:
    return [field for field in draft.columns if field.startswith(SEAT_ID)]


def _named_first(draft: Draft, reading: Reading) -> Bools:
    """The seats that a scoreline starts with, wherever they are listed."""
    # Columns that put the visitors first are likely to have their score first too.
    words = {"white"} if reading.layout is Layout.SEAT_COLUMNS else {"white", "home"}
    labels = map(draft.column, ["seat", *_seat_ids(draft)])
    first: Bools = np.any([cells.where(lambda side: plain(side) in words) for cells in labels], 0)
    return first


def _with_scorelines(labels: Cells, draft: Draft, reading: Reading) -> Cells:
    """Labels whose meaning shows only in the column as a whole."""
    words = {_word(label) for label in labels.values if label}
    # Where a draw is 0.5, the 1s and 0s are the first player's points.
    points = {"1": ("1-0",), "0": ("0-1",), "0.5": ("tie",)}
    if reading.has_opponent:
        points |= dict.fromkeys(["yes", "true"], ("1-0",)) | dict.fromkeys(
            ["no", "false"], ("0-1",)
        )
    if ("0.5" in words or reading.has_opponent) and words <= {*points} and (draft.sizes == 2).all():
        return labels.map(lambda label: label and points[_word(label)])
    if "x" in words and words <= {"1", "x", "2"} and "home" in reading.sides:  # as in the pools
        return labels.map(lambda label: {("1",): ("1-0",), ("2",): ("0-1",)}.get(label, label))
    # In chess, `0-0` is no draw: neither player came.
    is_chess = "white" in reading.sides or words & text.CHESS_DRAWS
    if is_chess and words <= {"1-0", "0-1", "0-0", "*", *text.CHESS_DRAWS}:
        return labels.map(lambda label: None if label == ("0-0",) else label)
    return labels


def _word(label: tuple[str, ...]) -> str:
    return (text.label(label[0]) or "").lower()


def _by_index(labels: Cells, draft: Draft, reading: Reading) -> Bools:
    """The seats that the labels count to in a list of players, if a 0 shows where counts start."""
    if ("0",) not in labels.values or reading.layout not in (Layout.LISTS, Layout.NESTED):
        return np.zeros(len(draft.game_of_seat), np.bool_)
    indices = spans(np.zeros_like(draft.sizes), draft.sizes)
    return _matching(labels, Cells(indices, list(map(str, range(draft.sizes.max())))), draft)[0]


def _key(name: str | None) -> str | None:
    return name and name_key(text.label(name) or "")


def _matching(labels: Cells, keys: Cells, draft: Draft) -> tuple[Bools, Bools]:
    """The seats whose key is in their game's label, and the games where all of the label is."""
    keys = Cells.of(keys.values).take(keys.codes)
    code_of = {key: code for code, key in enumerate(keys.values)}
    wanted = [[code_of.get(_key(one), -1) for one in label or ()] for label in labels.values]
    seats = np.zeros(len(keys.codes), np.bool_)
    complete = labels.given()
    if max((code for codes in wanted for code in codes), default=-1) < 0:
        return seats, np.zeros(len(complete), np.bool_)
    for nth in range(max(map(len, wanted))):
        code: Ints = np.array([one[nth] if nth < len(one) else -2 for one in wanted])[labels.codes]
        found = keys.codes == code[draft.game_of_seat]
        seats |= found
        complete &= (code == -2) | (draft.count(found) > 0)
    return seats, complete


def _side(label: str, reading: Reading) -> str:
    """The seat that a label such as `model_a`, `H` or `white wins` stands for."""
    if re.match(r"\s*[-−]\d", label):  # -1 is not side 1
        return label
    if go := _GO.fullmatch(label.strip()):
        return {"b": "black", "w": "white"}[go[1].lower()]
    word = re.sub(r"(?<=.)(wins?|won)$", "", plain(text.label(label)))
    # Under `result`, a bare 1 or 0 is as likely to be a score as a side.
    if word.isdecimal() and plain(reading.label("winner")) in ("result", "outcome", "score"):
        return ""
    return reading.sides.get(word, label)


def _kind(label: Label, reading: Reading) -> int:
    word = label[0].strip().lower() if label and len(label) == 1 else None
    if label is None or word == "*" or (word and text.is_nothing(word)):
        return _UNFINISHED
    if word in text.TIES or (word in ("d", "x", "=") and word not in reading.sides):
        return _TIE
    if word and (scores := SCORELINE.fullmatch(word)):
        first, second = (int(one) if one.isdecimal() else 0.5 for one in scores.groups())
        return _TIE if first == second else _FIRST if first > second else _SECOND
    if word and _SETS.fullmatch(word):
        lead = sum(np.sign(int(a) - int(b)) for a, b in re.findall(r"(\d+)-(\d+)", word))
        return _TIE if lead == 0 else _FIRST if lead > 0 else _SECOND
    return _OTHER


def _complain(faulty: Bools, message: str, written: Cells, draft: Draft, reading: Reading) -> None:
    def describe(game: int) -> tuple[Any, ...]:
        seats = draft.game_of_seat == game
        known = [*draft.columns["player"].take(seats).array(), "tie"]
        sides = filter(None, draft.column("seat").take(seats).array())
        known += [side for side in sides if _side(side, reading)]
        is_doubted = reading.is_guess("winner") and faulty.mean() > 0.5
        remedies = [naming("winner", None)] if is_doubted else []
        return f"{listed(written[game])} {message}", f"Write one of {listed(known, 12)}.", *remedies

    reading.faults.add_where(faulty, draft.lines, reading.label("winner"), describe)
