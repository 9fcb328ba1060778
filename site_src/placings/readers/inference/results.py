"""Which column holds the result, and what the words of a winner column mean."""

import re
from collections.abc import Iterator

from placings.games.types import YES
from placings.readers.cells import Cells
from placings.readers.fields import DECIDING, as_list, paths_in, placeholders_in, plain
from placings.readers.file import Change, naming
from placings.readers.inference.naming import as_two_sides, usual_column
from placings.readers.inference.proposal import (
    Column,
    Layout,
    Proposal,
    is_name,
    is_number,
    mostly,
    parses,
)
from placings.readers.inference.records import seat_names
from placings.readers.inference.tables import has_opponent
from placings.readers.mapping.winners import SCORELINE
from placings.readers.values import text
from placings.readers.values.names import seat_labels, side_key
from placings.readers.vocabulary import NOT_THE_OUTCOME, STATUS, USUAL, is_usual, mentions
from placings.support.wording import listed, quoted

_MORE_IS_BETTER = "scores?|scr|points|pts|goals|runs|frags|kills|chips|coins|pnl|profit|winnings"
_MORE_IS_BETTER += "|gain|votes|utility|utilities|legs"
_LESS_IS_BETTER = "time|strokes|conceded"
_VERDICT = "won|win|winn.*|victor|results?|outcome|verdict|decision|wl|ftr"
_PARTIAL = r"bonus|half|ht|extra|penalty|start.*|initial|before|running|cumulative|\d+|played|avg"
_FLAG_PAIRS = (("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"), ("t", "f"))
_SETS = re.compile(r"\d-\d+\W+\d+-\d")
_SEAT_KEYS = ("id", "playerid", "agentid", "seatid", "slot", "index", "color", "colour")


def has_result(proposal: Proposal) -> bool:
    is_in_order = "place" in placeholders_in(proposal.fields.get("player"))
    return is_in_order or any(proposal.fields.get(field) for field in DECIDING)


def is_pair(proposal: Proposal) -> bool:
    return len(as_list(proposal.seating)) == 2


def name_results(proposal: Proposal) -> None:
    _name_order(proposal)
    _name_won(proposal)
    fields = proposal.fields
    tiers = USUAL["winner"][: -1 if proposal.is_own or fields.get("order") else None]
    is_listed = proposal.layout is Layout.SEAT_COLUMNS and fields.get("order")
    if is_listed:
        if column := usual_column("draw", proposal.per_game, proposal, USUAL["winner"][-1:]):
            proposal.map("draw", column.theirs)
            proposal.adopt(labels={"draw": dict.fromkeys(proposal.words(column.theirs) & YES)})
    elif not (fields.get("order") and "order" in proposal.named):
        column = usual_column("winner", proposal.per_game, proposal, tiers)
        is_by_row = proposal.layout is Layout.SEAT_ROWS and "won" in fields
        if column and not (is_by_row and _varies_in_games(column, proposal)):
            proposal.map("winner", column.theirs)
    _split_winners(proposal)
    if is_pair(proposal):
        _name_result_of_pair(proposal)
    if fields.get("place") or fields.get("score"):
        _name_status(proposal)


def _split_winners(proposal: Proposal) -> None:
    """Where one cell lists all the players, a shared win is listed in the same way."""
    settings, winner = proposal.settings, proposal.fields.get("winner")
    marks = settings.split.get(str(proposal.fields.get("player")).partition(".{")[0])
    if not marks or not isinstance(winner, str) or winner in settings.split:
        return
    if not proposal.words(winner).isdisjoint(map(text.word_of, seat_names(proposal))):
        proposal.adopt(split={winner: marks})


def _name_status(proposal: Proposal) -> None:
    """A status that a game's rows all share is the game's, and not a seat's."""
    column = usual_column("status", proposal.per_seat, proposal, [frozenset(STATUS | {"statuses"})])
    if column and (proposal.layout is not Layout.SEAT_ROWS or _varies_in_games(column, proposal)):
        proposal.map("status", column.theirs)


def _name_order(proposal: Proposal) -> None:
    """Map as `order` a second list of the players' names, beside the list of players."""
    table, fields = proposal.table, proposal.fields
    if proposal.layout not in (Layout.LISTS, Layout.NESTED) or not fields.get("player"):
        return
    place = fields.get("place") if proposal.is_guess("place") else None
    values = proposal.values(place) if str(place).endswith(".{n}") else []
    if mostly(is_name, values):
        del fields["place"]
    elif plain(proposal.label("place")).startswith("ranking") and "0" in map(text.word_of, values):
        message = "could be each player's place, or the players' indices from best to worst"
        fix = "For places, name it as `place`. For indices, name it as `order` beside `player`."
        proposal.ask(None, proposal.label("place"), message, fix)
    if not fields.get("place") and (column := usual_column("order", proposal.per_game, proposal)):
        sample = table.sample(str(column.theirs))
        if text.is_list(sample) and mostly(is_name, proposal.values(f"{column.theirs}.{{n}}")):
            proposal.map("order", column.theirs)


def _name_won(proposal: Proposal) -> None:
    """A `winner` column may hold each seat's flag, or the name of the game's winner."""
    tiers = USUAL["won"][: -1 if proposal.is_own and has_result(proposal) else None]
    if not (column := usual_column("won", proposal.per_seat, proposal, tiers)):
        return
    if mostly(is_name, proposal.values(column.theirs)) and isinstance(column.theirs, list):
        return
    values, is_shared_name = proposal.values(column.theirs), is_usual("winner", column.word)
    words = set(map(text.word_of, values))
    if {"1", "-1"} <= words <= {"1", "0", "-1"} and not has_result(proposal):
        message = "holds 1 and -1, which are no flags"
        proposal.ask(None, str(column), message, "Name it.", naming("score", column.name))
    if not is_shared_name or _holds_flags(column, proposal):
        proposal.map("won", column.theirs)


def _holds_flags(column: Column, proposal: Proposal) -> bool:
    """Whether a column such as `winner` or `result` says of each seat if it won."""
    path, words = str(column.theirs), proposal.words(column.theirs)
    if proposal.layout is Layout.SEAT_ROWS:
        names = set(map(text.word_of, seat_names(proposal)))
        if words <= names or not _varies_in_games(column, proposal):
            return False
        are_flags = 2 * sum(parses(text.outcome, [word]) for word in words) > len(words)
        return are_flags or words.isdisjoint(names)
    if path.endswith(".{n}"):  # a list of the winners
        return False
    if path.endswith("}") or has_result(proposal):
        return parses(text.outcome, proposal.values(column.theirs))
    return True


def _varies_in_games(column: Column, proposal: Proposal) -> bool:
    """Whether the rows of some game differ in a column."""
    cells = proposal.table.column(str(column.theirs))
    given = ~cells.where(text.is_nothing)
    if len(proposal.words(column.theirs)) == 1:
        return parses(text.outcome, cells.values) and not given.all()  # a mark on the winner alone
    ids = [proposal.table.column(key).take(given) for key in as_list(proposal.fields.get("id"))]
    return len(Cells.zipped([*ids, cells.take(given)]).values) > len(Cells.zipped(ids).values)


def _name_result_of_pair(proposal: Proposal) -> None:
    """Totals of wins, or one cell: `2-1`, a flag such as `home_win`, or one side's points."""
    fields = proposal.fields
    if not has_result(proposal) and (column := usual_column("wins", proposal.per_seat, proposal)):
        proposal.map("wins", column.theirs)
    if fields.get("wins"):  # beside them, `drawn` is a number of games and no flag
        fields.pop("draw", None)
        tiers = [*USUAL["draws"], *USUAL["draw"], frozenset("dt")]
        if column := usual_column("draws", proposal.per_game, proposal, tiers):
            proposal.map("draws", column.theirs)
        return
    if not has_result(proposal) and "winner" not in fields and "won" not in fields:
        stems = [seat_labels(as_list(fields["player"]))[0], as_list(fields["player"])[0]]
        stems += [""] if has_opponent(proposal) else []
        for column in proposal.free(proposal.per_game):
            flag = re.fullmatch("(.*?)(won|wins?)", plain(column.word))
            is_of_first = flag and side_key(flag[1]) in map(side_key, stems)
            if is_of_first and parses(text.flag, proposal.values(column.theirs)):
                labels = flag_labels(proposal.words(column.theirs), "1", "2")
                proposal.adopt(fields={"winner": column.theirs}, labels={"winner": labels})
                return
    hinted = fields.get("score") if "score" in proposal.named else None
    column = usual_column("score", proposal.per_game, proposal)
    if isinstance(hinted, str) and not placeholders_in(hinted):
        column = Column(hinted, hinted)
    values = proposal.values(column.theirs) if column else []
    if column and mostly(is_number, values) and not has_result(proposal) and has_opponent(proposal):
        proposal.map("score", column.theirs)
    elif column and any(re.search(r"[\d½] ?[-–:] ?\d", str(value)) for value in values):
        fields.pop("score", None)
        if not has_result(proposal) and "winner" not in fields:
            proposal.map("winner", column.theirs)
        elif column.theirs != fields.get("winner"):
            keep_score(column, proposal)
    if fields.get("winner") and "score" not in fields:
        keep_score(Column("", fields["winner"] or ""), proposal)


def keep_score(column: Column, proposal: Proposal) -> None:
    """`10-6` says who won, and is also the score to show. In chess, `1-0` is only the result."""
    words = proposal.words(column.theirs) - text.CHESS_DRAWS - {"1-0", "0-1", "0-0"}
    if isinstance(column.theirs, str) and any(map(SCORELINE.fullmatch, words)):
        is_only_shown = has_result(proposal)
        proposal.map("score", column.theirs)
        if is_only_shown:
            proposal.adopt(id_ignores=["score"])
    elif any(map(_SETS.search, words)) and "tags.score" not in proposal.hints.fields:
        proposal.map("tags.score", column.theirs)
        proposal.adopt(id_ignores=["tags.score"])


def flag_labels(seen: set[str], if_so: str, if_not: str) -> dict[str, str]:
    """The words in the file, and their opposites, which may yet come."""
    words = [word for pair in _FLAG_PAIRS if seen & set(pair) for word in pair]
    return {word: if_so if word in YES else if_not for word in [*words, *sorted(seen)]}


def label_winners(proposal: Proposal) -> None:
    """Words whose meaning shows only in the column as a whole."""
    fields, theirs = proposal.fields, proposal.fields.get("winner")
    if not theirs or "winner" in proposal.settings.labels or placeholders_in(theirs):
        return
    words = proposal.words(theirs) - text.TIES
    names = set(map(text.word_of, seat_names(proposal)))
    columns = fields.get("player")
    labels = seat_labels(columns) if isinstance(columns, list) else []
    _check_for_two_sides(words, proposal)
    meanings: dict[str, str | None] = {}
    are_points = words <= {"1", "0", "0.5"} and ("0.5" in words or has_opponent(proposal))
    if is_pair(proposal) and are_points:
        meanings = {"1": "1", "0": "2", "0.5": "draw"}  # the first player's points
    elif "x" in words and words <= {"1", "x", "2"} and "home" in labels:  # as in the pools
        meanings = {"1": "1", "2": "2"}
    elif "0-0" in words and words & text.CHESS_DRAWS and "white" not in labels:
        meanings = {"0-0": None}
    elif labels and words & names & set(labels):
        meanings = _names_or_seats(words, labels, proposal)
    if meanings:
        proposal.adopt(labels={"winner": meanings})
        return
    if proposal.layout is Layout.NESTED and not words <= names:
        _key_seats_by(words, proposal)
    numbers = sorted(word for word in words - names if word.isdecimal())
    has_own_numbers = "=" in str(fields.get("player")) or fields.get("team") or fields.get("seat")
    counts_items = proposal.layout in (Layout.LISTS, Layout.NESTED) and not has_own_numbers
    may_be_score = plain(proposal.label("winner")) in ("result", "outcome", "score")
    if numbers and (may_be_score or (counts_items and "0" not in numbers)):
        proposal.file.faults.unknown_words["winner"] = numbers
        message = f"{quoted(numbers[-1])} is not a player, a side or a tie"
        fix = "Say which seat each number stands for, from 1: labels: {winner: {NUMBER: 1}}."
        proposal.ask(None, proposal.label("winner"), message, fix)
    _check_column_order(words, labels, proposal)


def _check_for_two_sides(words: set[str], proposal: Proposal) -> None:
    """Four players whose winner is only ever `1` or `2`, or is called a team, may be two pairs."""
    seats = as_list(proposal.fields.get("player"))
    is_settled = proposal.hints.teams is False or proposal.fields.get("team")
    if is_settled or len(seats) < 4 or len(seats) % 2:
        return
    is_said = any(
        re.search("team|side", word) for word in [*words, proposal.label("winner").lower()]
    )
    are_two = words and all(re.fullmatch("[12ab]", side_key(word)) for word in words)
    if are_two and (is_said or proposal.hints.teams or len(proposal.table) > 7):
        fix = "Under `fields`, list each side's columns as `a + b`, or set `teams: false`."
        proposal.ask(
            None, "player", f"{listed(seats)} seem to be two sides", fix, *as_two_sides(seats)
        )


def _names_or_seats(
    words: set[str], labels: list[str], proposal: Proposal
) -> dict[str, str | None]:
    """A player called `a` or `2` can look like a seat. The reading that fits every game decides."""
    keys = [str(proposal.fields["winner"]), *as_list(proposal.fields["player"])]
    rows = Cells.zipped([proposal.table.column(key).map(text.word_of) for key in keys]).values
    rows = [row for row in rows if row[0] in words]
    if not words <= set(labels):
        return {}
    if all(winner in names for winner, *names in rows):
        if any(names[labels.index(winner)] != winner for winner, *names in rows):
            message = f"{listed(sorted(words))} could be a player or a side"
            fix = "If it is a side, say which, counting from 1: labels: {winner: {a: 1, b: 2}}."
            proposal.ask(None, proposal.label("winner"), message, fix)
        return {}
    return {label: str(number) for number, label in enumerate(labels, 1)}


def _key_seats_by(words: set[str], proposal: Proposal) -> None:
    """The winner may be a seat's own `id` or `color`, and `1-0` starts with White."""
    seats = proposal.seat_objects[0] if proposal.seat_objects else ""
    if not seats.endswith(".{n}") or proposal.fields.get("team"):
        return
    for column in proposal.per_seat:
        if plain(column.word) not in _SEAT_KEYS:
            continue
        keys = proposal.words(column.theirs)
        if keys & words or ("white" in keys and any(map(SCORELINE.fullmatch, words))):
            proposal.key_items_by(seats, column.word)
            return


def _check_column_order(words: set[str], labels: list[str], proposal: Proposal) -> None:
    """Ask who is first if the visitors' column is, since `24-17` may then start with either."""
    keys, header = as_list(proposal.fields.get("player")), list(proposal.table.keys)
    if len(keys) != 2 or not proposal.is_guess("player") or "white" in labels:
        return
    has_scores = any(re.match(r"[\d½]+ ?[-–:] ?\d", word) for word in words)
    in_file = [key for key in header if key in keys]
    if has_scores and in_file == keys[::-1]:
        message = f"could start with the score of `{in_file[0]}` or of `{keys[0]}`"
        fix = "List the players' columns under `fields`, in the order of their scores."
        answers = naming("player", in_file), naming("player", keys)
        proposal.ask(None, proposal.label("winner"), message, fix, *answers)


def require_result(proposal: Proposal) -> None:
    fields = proposal.fields
    if has_result(proposal) or (proposal.hints.scoring and fields.keys() & {"stats", "history"}):
        return
    if proposal.hints.scoring and any(field.startswith("stats.") for field in fields):
        return
    # Our own format may list games that have no result yet, unless it is under another name.
    unread = proposal.free([*proposal.per_seat, *proposal.per_game])
    if proposal.is_own and not unread:
        return
    if fields.get("void") and proposal.table.column(str(fields["void"])).where(text.void).all():
        return
    message = "; ".join([*proposal.remarks, "cannot tell which field holds the result"])
    fix = "Give each game a place, a score or a winner, and name that column under `fields`."
    proposal.lacks("result", message, fix, _guesses(proposal))


def _guesses(proposal: Proposal) -> Iterator[Change]:
    """Mappings of the result to suggest, from what the headers point to.

    A column such as `Result` is never passed over.
    """
    games, seats = proposal.free(proposal.per_game), proposal.free(proposal.per_seat)
    seats_key = str(proposal.fields.get("player")).partition(".{")[0]
    # A list may be in finishing order, but not if its seats have more to say.
    if proposal.layout is Layout.NESTED and is_usual("order", seats_key) and not seats:
        yield {"fields": {"seats": None, "order": seats_key}}
    sets = [c.word for c in games if re.fullmatch(r"set\d", plain(c.word))]
    if len(sets) > 1 and mostly(SCORELINE.match, list(proposal.words(sets))):
        yield naming("winner", sets)
    verdicts = [c for c in [*games, *seats] if mentions(c.word, _VERDICT)]
    verdicts = [column for column in verdicts if not mentions(column.word, NOT_THE_OUTCOME)]
    winners = [c.word for c in verdicts if re.fullmatch(r"winner\d", plain(c.word))]
    if len(winners) > 1:
        yield naming("winner", " + ".join(winners))
        return
    for column in verdicts:
        values = proposal.values(column.theirs)
        if column in seats and parses(text.outcome, values):
            yield naming("won", column.name)
        elif column in games:
            yield naming("winner", column.name)
    if proposal.layout is Layout.LISTS:
        for column in games:
            if is_usual("order", column.word) and mentions(column.word, "order"):
                yield {"fields": {"player": proposal.label("player"), "order": column.name}}
    if not verdicts:
        for column in seats:
            is_partial = mentions(column.word, _PARTIAL)
            if mostly(is_number, proposal.values(column.theirs)) and not is_partial:
                yield from measure(column)


def measure(column: Column) -> Iterator[Change]:
    """The field that a column of numbers is, if its name says."""
    if mentions(column.word, "rank|rk|place|finish"):
        yield naming("place", column.name)
    elif mentions(column.word, "eliminated"):
        yield naming("eliminated_turn", column.name)
    elif mentions(column.word, _LESS_IS_BETTER) and plain(column.word) in _LESS_IS_BETTER:
        yield naming("score", column.name) | {"lower_is_better": True}
    elif mentions(column.word, _MORE_IS_BETTER):
        yield naming("score", column.name)


def drop_constant_results(proposal: Proposal) -> None:
    """A guessed place or score that never varies is no result."""
    if len(proposal.table) <= 2 or len(proposal.words(proposal.fields.get("id"))) == 1:
        return
    for field in ("place", "score"):
        theirs = proposal.fields.get(field)
        if not proposal.is_guess(field) or field in proposal.settings.id_ignores:
            continue
        words = proposal.words(theirs)
        if len(words) != 1 or placeholders_in(theirs):
            continue
        columns = map(proposal.table.column, paths_in(theirs))
        if not any(cells.where(text.is_nothing).any() for cells in columns):
            label = proposal.label(field)
            proposal.remarks.append(f"`{label}` is always {words.pop()}, which is no result")
            proposal.set_aside += paths_in(proposal.fields.pop(field))


def read_never_as_empty(proposal: Proposal) -> None:
    """Where every seat has a turn on which it left, 0 is how the engine writes "never"."""
    for field in ("eliminated_turn", "dropped_turn"):
        theirs = proposal.fields.get(field)
        if field in proposal.hints.labels or "0" not in proposal.words(theirs):
            continue
        found = proposal.matches(theirs)
        if found and not found.cells.where(text.is_nothing).any():
            proposal.adopt(labels={field: {"0": None}})
            label = proposal.label(field)
            proposal.remarks.append(f"a `{label}` of 0 means that it did not happen")
