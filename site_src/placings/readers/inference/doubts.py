"""Signs that a guessed column does not mean what its name says. Each is a question."""

import re

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import AND, as_list, paths_in, plain
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import Column, Layout
from placings.readers.inference.tables import has_opponent
from placings.readers.inference.trial import Trial
from placings.readers.mapping import pairs
from placings.readers.mapping.draft import POSITION
from placings.readers.mapping.rows import NUMBER_THE_GAMES, marked_starts, repeats
from placings.readers.validate import contradictions, disagreements
from placings.readers.values import text
from placings.readers.vocabulary import (
    FIXED_SEATS,
    MOMENTS,
    SUMS,
    USUAL,
    is_part_of_id,
    is_seat_label,
    is_side,
    may_be_turn_order,
    mentions,
)
from placings.support.arrays import Bools, Ints, distinct_rows
from placings.support.wording import listed, quoted

_WITH_FIGURE = r"(.+?) ?[(\[][-+]?[\d.,]+[)\]]"
_WITH_STAR = r"(?i)(.+?) ?(?:[*†👑🏆]+|[(](?:w|l|win|winner|won|host|dealer)[)])"
_FOOTERS = SUMS | {"winner", "winningscore", "max", "best", "highscore", "subtotal"}
_VERDICTS = text.TIES | {"model_a", "model_b", "left", "right", "home", "away", "1-0", "0-1"}
_BEYOND_CHANCE = 12  # games in a row that one seat wins


def check_players(trial: Trial) -> bool:
    """The names must be players' names. True if the mapping had to change."""
    proposal, draft = trial.proposal, trial.draft
    names = list(filter(None, draft.columns["player"].merged().values))
    if proposal.is_guess("player") and all(map(is_seat_label, names)):
        usual = frozenset().union(*USUAL["player"]) - {"team"}
        rivals = [column for column in proposal.per_seat if plain(column.word) in usual]
        if rivals := [column for column in rivals if column.theirs != proposal.fields["player"]]:
            message = f"holds only labels, and `{rivals[0]}` may hold the names"
            fix = "Name the players' column as `player` under `fields`."
            answers = [naming("player", column.name) for column in rivals]
            proposal.ask(None, proposal.label("player"), message, fix, *answers)
    if not proposal.is_own and not proposal.hints.player_pattern:
        _check_marks_on_names(names, trial)
    if proposal.layout is Layout.ORDER:
        _refuse_other_lists(trial)
    is_by_score = "place" not in draft.columns and "score" in draft.columns
    return proposal.layout is Layout.SEAT_ROWS and is_by_score and _check_footers(names, trial)


def _check_marks_on_names(names: list[str], trial: Trial) -> None:
    """`ash (57)` and `ash (61)` are one player, and so are `ash*` and `ash`."""

    def stems(pattern: str) -> dict[str, str]:
        return {name: found[1] for name in names if (found := re.fullmatch(pattern, name))}

    # A model's few versions, such as `gpt-4 (0613)`, each play many games.
    figured = stems(_WITH_FIGURE) if 3 * len(names) >= len(trial.draft.row) else {}
    keys = set(map(name_key, names))
    starred = [name for name, stem in stems(_WITH_STAR).items() if name_key(stem) in keys]
    if 2 * len(figured) > len(names) and 3 * len({*figured.values()}) <= 2 * len(figured):
        marked, pattern = list(figured), _WITH_FIGURE
    elif len(starred) > 1:
        marked, pattern = starred, _WITH_STAR
    else:
        return
    message = f"{listed(marked, 3)} may each be a name with a mark after it"
    answers = {"player_pattern": pattern}, {"player_pattern": "(.+)"}
    trial.proposal.ask(None, "player", message, "Say which part is the name.", *answers)


def _check_footers(names: list[str], trial: Trial) -> bool:
    """A `Total` that is the sum of the others is nobody. An `Average` that ends games may be."""
    draft, proposal = trial.draft, trial.proposal
    for name in names:
        if plain(name) not in _FOOTERS:
            continue
        seats, scores = draft.columns["player"].equal_to(name), draft.numbers("score")
        balance = draft.per_game(np.add, np.nan_to_num(np.where(seats, -scores, scores)))
        if np.allclose(balance[draft.any_seat(seats)], 0):
            proposal.adopt(absent=[name])
            return True
        last = seats[draft.offsets[1:] - 1]
        is_always_last = last.sum() == seats.sum() and draft.sizes[last].min() > 2
        if is_always_last and proposal.is_guess("player"):
            answers = {"absent": [name]}, naming("player", proposal.fields["player"])
            message = f"{quoted(name)} is always a game's last row, so it may be no player"
            trial.ask(last, proposal.label("player"), message, "Say which.", *answers)
    return False


def _refuse_other_lists(trial: Trial) -> None:
    """`("ash", "elm", 1)` and `("ash", "elm", "tie")` are results, but not finishing orders."""
    draft, written = trial.draft, trial.applied.seats.players.take(trial.draft.slot)
    is_text = [isinstance(name, str) for name in written.values if name is not None]
    suspect = np.zeros(len(draft), np.bool_)
    if any(is_text) and not all(is_text):
        suspect = draft.any_seat(written.where(lambda name: not isinstance(name, str | None)))
    elif (draft.sizes == 3).all():
        first, second, third = written.codes.reshape(-1, 3).T
        is_verdict = written.where(lambda name: str(name).lower() in _VERDICTS)[2::3]
        if (is_verdict | (third == first) | (third == second)).all():
            suspect = is_verdict | (len(draft) > 2)
    if suspect.any():
        example = written.take(draft.game_of_seat == suspect.argmax()).tolist()
        fix = 'Name the parts of each game, as in {"model_a": ..., "model_b": ..., "winner": ...}.'
        trial.ask(suspect, "order", f"{quoted(example)} is not just names, best first", fix)


def check_results(trial: Trial) -> bool:
    """Check that the columns read as results make sense. Returns whether the mapping changed."""
    proposal, draft = trial.proposal, trial.draft
    if proposal.is_guess("place") and "place" in draft.columns:
        _check_zero_places(trial)
    for top, other, games in disagreements(draft, trial.file):
        is_only_shown = "score" in trial.file.settings.id_ignores and proposal.is_guess("score")
        if other == "score" and is_only_shown:
            proposal.map("tags.score", proposal.fields.pop("score"))  # the winner's comes first
            proposal.adopt(id_ignores=["tags.score"])
            return True
        _question_disagreement(top, other, games, trial)
    _check_level_scores(trial)
    if proposal.is_guess("place") and "place" in draft.columns:
        _check_seeding(trial)
    is_unsaid = proposal.is_guess("score") and not proposal.hints.lower_is_better
    if "scores_are_times" in draft.columns and is_unsaid and not proposal.fields.get("place"):
        answers = {"lower_is_better": True}, naming("score", _name("score", trial))
        message, fix = "holds times, and the longest would win", "Say which is better."
        proposal.ask(None, proposal.label("score"), message, fix, *answers)
    return False


def _name(field: str, trial: Trial) -> str | list[str]:
    theirs = trial.proposal.fields[field] or field
    return theirs if isinstance(theirs, list) else trial.proposal.label(field)


def _question_disagreement(top: str, other: str, games: Bools, trial: Trial) -> None:
    """Ask or warn where two result columns disagree. A guessed one may not outrank the other."""
    proposal, draft = trial.proposal, trial.draft
    field = top if proposal.is_guess(top) or other == "score" else other
    label, against = proposal.label(field), proposal.label(other if field == top else top)
    if not proposal.is_guess(field):
        if other != "score" and other not in proposal.named:
            trial.warn(
                games,
                f"the winner is not in first place in {trial.share(games)}."
                " It gets the win, and the places give the ratings.",
            )
        return
    message = f"disagrees with `{against}` in {trial.share(games)}"
    if field == "place" and plain(label) == "place":
        trial.warn(
            games,
            f"`{label}` {message}, and is used. To confirm it, set `fields: {{place: place}}`.",
        )
        return
    answers: list[Change] = [naming(field, _name(field, trial)), naming(field, None)]
    # A tie-break or a penalty is rare, but a seeding has games with no first place.
    best = draft.per_game(np.fmin, draft.numbers("place"))[trial.is_played]
    is_ranking = field != "place" or not (best > 1).any()
    keys = as_list(proposal.fields[field])
    if not is_ranking or 3 * games.sum() > trial.is_played.sum():
        if field == "order" and len(keys) > 1 and not may_be_turn_order(keys):
            answers.insert(0, naming(other, None))
        elif field in ("place", "order"):
            answers.reverse()
    if _is_upside_down(other, games, trial):
        if not is_ranking:
            answers.insert(0, naming("score", _name(field, trial)))
        elif other == "score":
            answers.insert(0, {"lower_is_better": not proposal.hints.lower_is_better})
    trial.ask(games, label, message, "Correct the file, or say which decides.", *answers)


def _is_upside_down(other: str, games: Bools, trial: Trial) -> bool:
    """Whether nearly all the games would agree with `other`, if their order were reversed."""
    draft = trial.draft
    if other == "score":
        merit = draft.numbers("score") * (-1 if trial.proposal.hints.lower_is_better else 1)
    else:
        merit = draft.column("won").where(bool).astype(float)
    mended = games & ~contradictions(draft, -trial.standing, merit)
    return bool(mended.sum() > max(1, 0.8 * trial.is_decided.sum()))


def _check_level_scores(trial: Trial) -> None:
    proposal, draft = trial.proposal, trial.draft
    top = next((f for f in ("order", "place", "winner", "won") if proposal.fields.get(f)), None)
    if not (top and "score" in draft.columns and proposal.is_guess(top)):
        return
    low, high = (draft.per_game(end, draft.numbers("score")) for end in (np.minimum, np.maximum))
    are_two = (draft.sizes == 2) & trial.is_played
    if top == "winner" and (drawn := are_two & ~trial.is_decided & (low < high)).any():
        message = f"disagrees with `{proposal.label('score')}` in {trial.share(drawn)}"
        answers = naming(top, _name(top, trial)), naming(top, None)
        trial.ask(
            drawn, proposal.label(top), message, "Correct the file, or say which decides.", *answers
        )
    level = are_two & trial.is_decided & (low == high)
    if level.any() and plain(proposal.label(top)) != "place":
        trial.warn(
            level,
            f"the scores are equal in {trial.share(level)} that have a winner, who is credited. If"
            f" those were draws, mark them so; if not, name `{proposal.label(top)}` as `{top}`"
            " under `fields`.",
        )


def _check_zero_places(trial: Trial) -> None:
    """Places may count from 0, but where most games count from 1, a 0 means something else."""
    best = trial.draft.per_game(np.fmin, trial.draft.numbers("place"))
    if 0 < (best == 0).sum() <= (best == 1).sum():
        message = "a place of 0, though other games count from 1"
        fix = "Leave it empty for a player who finished last, or say what it means."
        answers = {"absent": ["0"]}, naming("place", _name("place", trial))
        trial.ask(best == 0, trial.proposal.label("place"), message, fix, *answers)


def _check_seeding(trial: Trial) -> None:
    """A `rank` can be a rating, or a standing in the world."""
    draft, label = trial.draft, trial.proposal.label("place")
    place = draft.numbers("place")
    best = draft.per_game(np.fmin, place)
    if not (best > 1).any() or plain(label) == "place" or draft.columns.keys() & {"score", "won"}:
        return
    players = draft.contestants()
    usual = np.zeros(players.max() + 1)
    usual[players] = place
    if (high := best > draft.sizes).mean() > 0.5:
        message = "in most games even the best is a larger number than there are seats"
    elif (high := best > 1).mean() > 0.5 or (usual[players] == place).all():
        message = f"nobody is first in {trial.share(high)}, so it may be a seeding"
    else:
        return
    fix = "Name it as `place` or as `score` under `fields`, or list it under `ignore`."
    trial.ask(high, label, message, fix, naming("place", None))


def check_grouping(trial: Trial) -> bool:
    """In a row per seat, look for signs that the rows with one id are not one game.

    True if the mapping had to change.
    """
    proposal, draft = trial.proposal, trial.draft
    again = repeats(draft.game_of_seat, draft.contestants()) & ~draft.column("seat").given()
    if AND in str(proposal.fields["player"]) and again.any():
        fix = "Give each side one row, or name only one of its players' columns as `player`."
        trial.ask(draft.any_seat(again), proposal.label("player"), "lists a side twice", fix)
    for column in trial.unread:
        if plain(column.word) in MOMENTS:
            _check_moments(column, again, trial)
        if proposal.is_guess("id") and not (is_side(column.word) or mentions(column.word, "team")):
            _check_split(column, trial)
    label, rows, is_alone = proposal.label("id"), len(draft.row), draft.sizes == 1
    if proposal.is_guess("id") and rows > 1 and 2 * is_alone.sum() > rows:
        message = f"{is_alone.sum():,} of {rows:,} rows would be games with one seat"
        proposal.file.faults.lacking = "id"
        trial.ask(is_alone, label, message, "Name the columns that a game's rows share.")
    if proposal.settings.rematches is not None:
        return False
    game = draft.game_of_seat[again]
    is_second_row = ~repeats(game, draft.contestants()[again])
    repeaters = np.bincount(game[is_second_row], minlength=len(draft))  # players, in each game
    several = _may_be_rematches(repeaters, trial)
    if several.any():
        name = quoted(draft.columns["id"][several.argmax()])
        fix = f"If they are, set `rematches: true`. If not, set it to false. {NUMBER_THE_GAMES}"
        message = f"the rows of {name} look like more than one game"
        trial.ask(several, label, message, fix, {"rematches": True}, {"rematches": False})
    if "id" not in proposal.named:
        _warn_of_second_rows(again, repeaters, trial)
    if proposal.id_is_a_label:  # a title may yet be played twice in one night
        proposal.adopt(rematches=True)
    return proposal.id_is_a_label


def _check_moments(column: Column, again: Bools, trial: Trial) -> None:
    """A log may list all of a game's players once for each turn."""
    draft = trial.draft
    moment = distinct_rows(np.column_stack([draft.game_of_seat, trial.cells(column).codes])).which
    is_in_company = np.bincount(moment)[moment] > 1
    is_listed_anew = again & ~repeats(moment, draft.contestants()) & is_in_company
    if 3 * is_listed_anew.sum() > len(draft.row):
        fix = "Keep only the rows of each game's end, in the file or with `rows`."
        trial.ask(draft.any_seat(again), str(column), "lists a game at several moments", fix)


def _may_be_rematches(repeaters: Ints, trial: Trial) -> Bools:
    """The games whose places or players start again, or whose rows stand apart."""
    proposal, draft = trial.proposal, trial.draft
    place, has_repeats = draft.numbers("place"), repeaters > 0
    restarts = (draft.count(place == 1) > 1) & (draft.count(place == 2) > 1)
    restarts &= "team" not in draft.columns
    is_later = draft.columns[POSITION].array(np.int64) > 0
    is_marked = draft.any_seat(marked_starts(proposal.written, trial.file)[draft.row] & is_later)
    is_marked &= np.diff(proposal.table.lines).min(initial=2) == 1  # not every row is set off
    if proposal.id_is_a_label:
        falls = draft.any_seat(np.append(False, np.diff(place) < 0) & is_later)
        has_copies = len(draft.row) < len(trial.applied.seats.rows) and not proposal.settings.absent
        return np.asarray(has_repeats | is_marked | (restarts & falls) | has_copies)
    among_kept = np.cumsum(np.bincount(draft.row) > 0)[draft.row]
    jumps = draft.any_seat(np.append(False, np.diff(among_kept) > 1) & is_later)
    jumps &= 2 * jumps.sum() < len(draft)  # a file that is sorted by player jumps everywhere
    in_rounds = (2 * repeaters == draft.sizes) & (repeaters > 1) & np.isnan(place).all()
    in_rounds &= 2 * in_rounds.sum() > has_repeats.sum()
    several = (restarts & (repeaters > 1)) | (jumps & (restarts | has_repeats)) | in_rounds
    has_gaps_in_ids = bool(trial.file.settings.fill_down)
    return np.asarray(several | (is_marked & has_gaps_in_ids))


def _warn_of_second_rows(again: Bools, repeaters: Ints, trial: Trial) -> None:
    """A player may hold two seats, but where that is rare it is more likely a slip."""
    draft, has_repeats = trial.draft, repeaters > 0
    is_swollen = (repeaters > 1) & (draft.sizes > draft.sizes.min())
    doubtful = again & (is_swollen | (has_repeats.mean() < 0.1))[draft.game_of_seat]
    if not doubtful.any():
        return
    seat = doubtful.argmax()
    where = trial.file.faults.where(trial.proposal.table.lines[draft.row[seat]])
    name, game = draft.columns["player"][seat], draft.columns["id"][draft.game_of_seat[seat]]
    trial.file.report.warn(
        f"{where}: {quoted(name)} has more than one row in game {quoted(game)}. Remove the extra"
        " row, or if a player can hold several seats, set `rematches: false`."
    )


def _check_split(column: Column, trial: Trial) -> None:
    """An unread column that cuts games into parts, nearly all with seats enough for a game."""
    draft, is_named_so = trial.draft, is_part_of_id(column.word)
    if not is_named_so and column.word in trial.proposal.table.measures:
        return
    cells, game = trial.cells(column), draft.game_of_seat
    if is_named_so:
        cells = cells.map(text.as_text).merged()
        given = np.flatnonzero(cells.given())
        part = distinct_rows(np.column_stack([game, cells.codes])[given]).which
    else:  # it must cut between rows, and not just part winners from losers
        given = np.arange(len(game))
        starts = (np.diff(game, prepend=-1) != 0) | (np.diff(cells.codes, prepend=-1) != 0)
        part = np.cumsum(starts) - 1
    whole = np.zeros(part.max(initial=-1) + 1, np.int64)
    whole[part] = game[given]
    is_cut = np.bincount(whole)[whole] > 1
    if not is_cut.any() or (np.bincount(part)[is_cut] == 1).mean() > 0.1:
        return
    if not is_named_so:
        place = draft.numbers("place")
        has_first = np.isnan(place).all() or (np.bincount(part, place <= 1) > 0)[is_cut].all()
        if not has_first or (len(cells.values) == 2 and is_cut.all()):
            return
    games = np.isin(np.arange(len(draft)), whole[is_cut])
    message = f"differs among the rows of game {quoted(draft.columns['id'][games.argmax()])}"
    fix = "If these are different games, name every column of the id. If not, `ignore` it."
    wider = naming("id", [*as_list(trial.proposal.fields["id"]), column.word])
    trial.ask(games, str(column), message, fix, wider, {"ignore": [column.word]})


def check_ids(trial: Trial) -> None:
    """A guessed id that repeats may not be an id: `match` 7 can be three games."""
    proposal, draft = trial.proposal, trial.draft
    if not proposal.is_guess("id") or proposal.is_own or trial.file.batch:
        return
    ids, rows = draft.columns["id"], draft.row[draft.offsets[:-1]]
    if len(set(ids.values)) == len(draft):
        return
    ids = ids.merged()
    later = repeats(np.zeros(len(draft), np.int64), ids.codes) & ids.given()
    later &= np.diff(rows, prepend=-1) != 0  # a row of totals is several games
    if not later.any():
        return
    keys, table = as_list(proposal.fields["id"]), proposal.table
    _, firsts, inverse = np.unique(ids.codes, return_index=True, return_inverse=True)
    first = firsts[inverse]  # the first game with each game's id
    sample = np.flatnonzero(later)[:50]
    differs = any(
        table.column(key)[rows[game]] != table.column(key)[rows[first[game]]]
        for key in table.keys
        for game in sample
    )
    if not differs and plain(keys[0]).endswith("id"):
        return
    wider = [naming("id", [*keys, c.word]) for c in trial.unread if is_part_of_id(c.word)][:2]
    answers = [naming("id", None), *wider]
    if not differs:  # one repeat among many games is a row that was entered twice
        answers.insert(len(answers) if 4 * later.sum() > len(draft) else 0, naming("id", keys))
    message = f"{quoted(ids[later.argmax()])} is also at line {draft.lines[first[later.argmax()]]}"
    fix = "Give each game its own id, or say whether these are one game or several."
    trial.ask(later, proposal.label("id"), message, fix, *answers)


def check_mirrors(trial: Trial) -> bool:
    """Whether games are listed from both sides. True if the mapping had to change."""
    proposal, draft = trial.proposal, trial.draft
    if proposal.settings.mirrored is not None or not proposal.fields.get("player"):
        return False
    is_one_sided, opposed = pairs.has_only_first_scores(draft), has_opponent(proposal)
    if opposed and draft.sizes.max() > 2 and _is_told_by_each_partner(trial):
        fix = "Keep one row for each side of a game."
        proposal.ask(None, None, "each of a side's players has a row for the same game", fix)
    if not FIXED_SEATS.isdisjoint(draft.column("seat").values) or "count" in draft.columns:
        return False
    position = draft.columns[POSITION].array(np.int64)
    players = draft.contestants()
    left, right = (np.bincount(players[position == n], minlength=players.max() + 1) for n in (0, 1))
    # Games that only have a winner often mirror each other by chance, but not to the last one.
    is_identified = "finished_at" in draft.columns or "id" in draft.columns
    is_telling = opposed or ("score" in draft.columns and is_identified)
    is_nearly_even = 4 * np.abs(left - right).sum() < len(players)
    if not (opposed or (is_telling and is_nearly_even) or np.array_equal(left, right)):
        return False
    kept, dropped = pairs.mirror_images(draft, by_result=not is_one_sided)
    is_whole = 2 * len(kept) == len(draft)
    if is_whole and is_telling:
        proposal.adopt(mirrored=True)
        return True
    are_many = 4 * len(kept) > len(draft) if is_telling else is_whole
    if (opposed and len(kept)) or (are_many and len(kept) > 1):
        message = (
            f"{2 * len(kept):,} of {len(draft):,} rows mirror another, as this one does line"
            f" {draft.lines[kept[0]]}, so games may be listed from both sides"
        )
        # A row can only be mirrored if its opponent has rows too.
        possible = (left[players[draft.offsets[1:] - 1]] > 0).sum()
        answers = (True, False) if 2 * len(kept) > 0.8 * possible else (False, True)
        line = draft.lines[dropped[0]]
        proposal.ask(line, None, message, "Set `mirrored`.", *({"mirrored": a} for a in answers))
    if opposed:
        proposal.adopt(mirrored=False)
    return False


def _is_told_by_each_partner(trial: Trial) -> bool:
    table, fields = trial.proposal.table, trial.proposal.fields
    dates = [table.column(key) for key in as_list(fields.get("finished_at"))]
    sides = [table.column(key) for key in as_list(fields["player"])]
    sides = [side.map(lambda names: str(sorted(map(str, names or ())))).merged() for side in sides]
    teller = table.column(paths_in(fields["player"])[0]).map(str).merged()
    told = len(Cells.zipped([*dates, *sides, teller]).values)
    return told >= 2 * len(Cells.zipped([*dates, *sides]).values)


def hide_false_seats(trial: Trial) -> None:
    """Columns that list the winner first say who won, and nothing of where anyone sat."""
    proposal, draft = trial.proposal, trial.draft
    if "seat" not in draft.columns or proposal.is_own or "seat" in proposal.named:
        return
    seats = draft.columns["seat"].merged()
    labels = list(filter(None, seats.values))
    words = set(map(plain, labels))
    winners = trial.is_first & trial.is_decided[draft.game_of_seat] & seats.given()
    wins = np.bincount(seats.codes[winners], minlength=1).max()
    one_wins = wins >= _BEYOND_CHANCE and wins == trial.is_decided.sum()
    one_wins = one_wins and len(np.unique(draft.contestants()[winners])) > 1
    if words & {"winner", "winning"} or (one_wins and words.isdisjoint(FIXED_SEATS)):
        proposal.adopt(labels={"seat": dict.fromkeys(labels)})
        proposal.remarks.append("the winner is always listed first, so there are no seats")
