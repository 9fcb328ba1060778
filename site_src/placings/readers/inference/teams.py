"""Working out which seats played together. A label makes them a side only if they share a result.

`name_team` proposes a `team` column by its name. `check_teams` then tests that against the games.
The words that mark a column as one of sides (`team`, `squad`, `faction`, ...) are not here but in
`readers/vocabulary.py`: see `is_side` and `FLAG_OF_SIDE`.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, NoReturn

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import (
    AND,
    MARKS,
    as_list,
    is_of_members,
    placeholders_in,
    plain,
    short_name,
)
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import Column, Layout, Proposal, is_collection, parses
from placings.readers.inference.records import seat_names
from placings.readers.inference.results import flag_labels, has_result
from placings.readers.inference.trial import Trial
from placings.readers.mapping.draft import IN_LINEUP, POSITION
from placings.readers.mapping.rows import filled_down, is_as_above
from placings.readers.mapping.seats import seating_field
from placings.readers.mapping.sides import marked_winners
from placings.readers.values import numbers, text
from placings.readers.values.names import side_key
from placings.readers.vocabulary import FLAG_OF_SIDE, is_side, is_usual, mentions
from placings.support.arrays import Bools, Floats, distinct_rows
from placings.support.wording import listed, quoted

TOGETHER: Change = {"teams": True}
ALONE: Change = {"teams": False}
_SET_TEAMS = "Set `teams` to true if they play together, or to false if each plays alone."
_OPPOSITES = {"good": "evil", "evil": "good", "wolf": "village", "mafia": "town", "home": "away"}
_OPPOSITES |= {"spy": "resistance", "impostor": "crew", "radiant": "dire"}
_OPPOSITES |= {"red": "blue", "blue": "red"}
# The keys under which an object in a list of teams may hold that team's name.
_TEAM_NAME_KEYS = ("name", "side", "color", "colour", "teamname", "id")
_WINNING_SIDE = re.compile(
    "winn(ing|er)(team|side|faction|role|camp|pair)(id)?|(team|side|faction|camp)(won|winner)"
)
# Shared wins are a sign of sides only if more than one in this many games has one.
_SHARED_WIN_ONE_IN = 5
# Players change sides, unlike racing drivers, if they have this many labels each on average.
_LABELS_PER_PLAYER = 1.5
# With nothing to name the sides, a shared win is taken for chance in up to this many games:
_CHANCE_MARKED_WINS = 1  # where winners are marked
_CHANCE_TIED_WINS = 7  # where places or scores tie
_CHANCE_CAMPS = 3  # where every seat shares its result with another
# The user is asked about sides once wins are shared in more than this share of the larger games.
_LEAST_SHARE = 0.5
_LEAST_SHARE_IF_MARKED = 0.2  # where winners are marked, in more than `_FEW_GAMES`
_FEW_GAMES = 3


def side_columns(proposal: Proposal) -> list[Column]:
    """The columns that may label each seat's side, the likeliest first."""

    def doubt(column: Column) -> int:
        forms = ["team", "sides?", FLAG_OF_SIDE.pattern, "(team|squad|pair).*", ".*"]
        return next(n for n, form in enumerate(forms) if re.fullmatch(form, plain(column.word)))

    def holds_lists(column: Column) -> bool:
        values = proposal.values(column.theirs)
        return len(values) > 0 and text.is_list(values[0])

    columns = sorted((c for c in proposal.free(proposal.per_seat) if is_side(c.word)), key=doubt)
    columns = [column for column in columns if not holds_lists(column)]
    further = [
        Column(field, theirs)
        for field in ("faction", "role")
        if (theirs := proposal.fields.get(field))
    ]
    return columns + further


def _is_named_for_sides(column: Column) -> bool:
    """Whether a column's name says that it holds sides, as `team` does and `faction` does not."""
    word = plain(column.word)
    return bool(re.match("(team|side|squad|pair)(?!colou?r)", word) or FLAG_OF_SIDE.fullmatch(word))


def _map_team(column: Column, proposal: Proposal) -> None:
    """Read a column as `team`. Under a flag such as `is_good`, true is `good` and false `evil`."""
    theirs, values = column.theirs, proposal.values(column.theirs)
    if values and isinstance(values[0], Mapping):
        theirs = f"{theirs}.{'name' if 'name' in values[0] else 'id'}"
    proposal.map("team", theirs)
    flag = FLAG_OF_SIDE.fullmatch(plain(column.word)) or re.match(r"(?i)is[\W_](\w+)$", column.word)
    if "team" in proposal.hints.labels:
        return
    if flag and parses(text.flag, values):
        side = flag[1].lower()
        others = {w for w in _winner_words(proposal) if side_key(w) != side_key(side)}
        other = others.pop() if len(others) == 1 else _OPPOSITES.get(side_key(side), f"not {side}")
        proposal.adopt(labels={"team": flag_labels(proposal.words(theirs), side, other)})
    elif mentions(column.word, "roles?"):  # so that a new role is noticed
        proposal.adopt(labels={"team": {str(role): str(role) for role in values}})


def _winner_words(proposal: Proposal) -> set[str]:
    """What the winner column holds, if that is mostly no player's name."""
    words = {w for w in proposal.values(proposal.fields.get("winner")) if not is_collection(w)}
    words = set(map(text.word_of, words)) - text.TIES
    names = set(map(text.word_of, seat_names(proposal)))
    return words if 2 * len(words & names) < len(words) else set()


def name_team(proposal: Proposal) -> None:
    """Map the column that the hints name, that the winner uses, or whose name says `team`."""
    fields, hinted = proposal.fields, as_list(proposal.hints.fields.get("team"))
    if stated := [entry.split(" = ", 1) for entry in hinted if " = " in entry]:
        sides = {role.strip(): side.strip() for side, roles in stated for role in roles.split(",")}
        proposal.map("team", fields.get("role") or fields.get("faction"))
        roles = map(str, proposal.values(fields["team"]))
        alone = {role: role for role in roles if text.word_of(role) not in map(text.word_of, sides)}
        proposal.adopt(labels={"team": sides | alone})
        proposal.named.add("team")
    elif theirs := fields.get("team"):
        _map_team(Column(proposal.label("team"), theirs), proposal)
    if "team" not in fields:
        if "team" in placeholders_in(fields.get("player")):
            _name_listed_teams(proposal)
        elif not proposal.is_published:
            _guess_team(proposal)
        elif any(column.word == "team" for column in proposal.per_seat):
            proposal.map("team", "seats.{n}.team")
    # Any result of a whole side comes before the sum of its players' scores.
    is_summed = proposal.is_guess("score") and is_of_members(fields["score"])
    own_scores = fields.pop("score") if is_summed else None
    if not has_result(proposal):
        proposal.adopt(**next(side_results(proposal), {}))
    if own_scores and has_result(proposal):
        proposal.set_aside.append(short_name(own_scores))
    elif own_scores:
        proposal.map("score", own_scores)
    _fill_down_sides(proposal)


def _name_listed_teams(proposal: Proposal) -> None:
    """Where the file lists each game's teams as objects, read their names as `team`.

    A result that is keyed by those names is then matched to the teams by name.
    """
    names = [
        column
        for column in proposal.free(proposal.per_seat)
        if placeholders_in(column.theirs) == ["team"] and plain(column.word) in _TEAM_NAME_KEYS
    ]
    if not names:
        return
    proposal.map("team", names[0].theirs)
    teams, _, key = str(names[0].theirs).rpartition(".")
    answer = next(side_results(proposal), None)
    if answer and str(*answer["fields"].values()).endswith(".{team}"):
        proposal.key_items_by(teams, key)


def _guess_team(proposal: Proposal) -> None:
    """Map as `team` the column whose labels the winner uses, or else one named for sides."""
    if not has_result(proposal):
        for column in proposal.free(proposal.per_game):
            if _WINNING_SIDE.fullmatch(plain(column.word)) and "winner" not in proposal.fields:
                proposal.map("winner", column.theirs)
    _sides_from_lists(proposal)
    if "team" in proposal.fields or len(as_list(proposal.fields.get("player"))) == 2:
        return
    columns, winners = side_columns(proposal), set(map(side_key, _winner_words(proposal)))
    if winners:
        for column in columns:
            labels = set(map(side_key, proposal.values(column.theirs)))
            is_flag = FLAG_OF_SIDE.fullmatch(plain(column.word))
            # A role that never wins may be on the side of another that does.
            may_be_finer = mentions(column.word, "roles?") and len(labels) > 2 and labels - winners
            if (is_flag or winners & labels) and not may_be_finer:
                _map_team(column, proposal)
                return
    if proposal.hints.teams is False:
        return
    if winners and proposal.fields.get("role") and not any(w[:1].isdigit() for w in winners):
        _ask_for_sides_of_roles(proposal)
    for column in columns:
        if _is_named_for_sides(column) or not has_result(proposal):
            _map_team(column, proposal)
            return


def _sides_from_lists(proposal: Proposal) -> None:
    """Read the sides from a list beside `players`, such as `teams` or `wolves`."""
    if proposal.layout is not Layout.LISTS:
        return
    for column in proposal.free(proposal.per_game):
        key = str(column.theirs)
        sample = proposal.table.sample(key)
        lists = list(sample.values()) if isinstance(sample, Mapping) else sample
        if not text.is_list(lists) or "team" in proposal.fields:
            continue
        if is_side(key) and all(map(text.is_list, lists)):
            proposal.map("team", f"{key}.{{team}}.{{member}}")
        elif FLAG_OF_SIDE.fullmatch(f"is{plain(key)}"):
            others = {w for w in _winner_words(proposal) if side_key(w) != side_key(key)}
            other = others.pop() if len(others) == 1 else _OPPOSITES.get(side_key(key), "others")
            proposal.map("team", f"{key}.{{member}}")
            proposal.adopt(labels={"team": {key: key, "": other}})


def _ask_for_sides_of_roles(proposal: Proposal) -> NoReturn:
    """Stop to ask each role's side: only the game's rules say that a seer wins with the village."""
    roles = sorted(set(map(str, proposal.values(proposal.fields["role"]))))
    proposal.file.faults.unknown_words["team"] = roles
    proposal.file.faults.lacking = "team"
    example = quoted(min(_winner_words(proposal)))
    message = f"names a side, such as {example}, but no column says who was on it"
    fix = f"Name `{proposal.label('role')}` as `team` under `fields`, and give each of"
    fix += f" {listed(roles)} its side: labels: {{team: {{ROLE: SIDE}}}}."
    proposal.ask(None, proposal.label("winner"), message, fix)


def side_results(proposal: Proposal) -> Iterator[Change]:
    """Results that a game gives by side: `red_score`, `scores: {red: 3}`, `good_wins`."""
    fields, table = proposal.fields, proposal.table
    labels = {text.word_of(label) for label in proposal.values(fields.get("team"))}
    labels = {*filter(None, proposal.settings.labels.get("team", {}).values())} or labels
    if not labels and "team" in placeholders_in(fields.get("player")):
        labels = set(map(str, table.items(str(fields["player"]).partition(".{")[0]).keys.values))
    if not labels:
        return
    keys = set(map(side_key, labels))
    for column in proposal.free(proposal.per_seat):
        if mentions(column.word, "team|side") and (field := _result_named(column.word)):
            yield naming(field, column.theirs)
    for column in proposal.free(proposal.per_game):
        key, word = str(column.theirs), plain(column.word)
        sample, field = table.sample(key), _result_named(column.word)
        objects = list(sample.values()) if isinstance(sample, Mapping) else sample
        first = objects[0] if text.is_list(objects) and len(objects) else None
        if isinstance(first, Mapping) and is_side(key):
            own_key = next((k for k, v in first.items() if side_key(v) in keys), None)
            results = {_result_named(name): name for name in first}
            field = next((f for f in ("won", "place", "score") if f in results), None)
            if field:
                by = "{team}" if isinstance(sample, Mapping) else f"{{team={own_key}}}"
                yield naming(field, f"{key}.{by}.{results[field]}")
        elif field and isinstance(sample, Mapping) and keys & set(map(side_key, sample)):
            yield naming(field, key + ".{team}")
        elif mentions(key, "winn(er|ing)|victor") and keys & set(
            map(side_key, proposal.words(key))
        ):
            yield naming("winner", key)
        elif len(labels) == 2 and re.search("(won|wins?)$", word) and side_key(word) in keys:
            one, other = sorted(labels, key=lambda label: side_key(label) != side_key(word))
            flags = flag_labels(proposal.words(key), one, other)
            yield naming("winner", key) | {"labels": {"winner": flags}}
        elif "." not in key:
            for label in labels:
                rest = re.sub(re.escape(label), "", key, count=1, flags=re.IGNORECASE)
                if rest != key and _result_named(rest) == "score":
                    yield naming("score", re.sub(f"(?i){re.escape(label)}", "{team}", key, count=1))


def _result_named(name: str) -> str | None:
    """The field that a side's `rank`, `win` or `goals` is."""
    name = re.sub("^(team|side)|(team|side)$", "", plain(name))
    return next((field for field in ("place", "won", "score") if is_usual(field, name)), None)


def _fill_down_sides(proposal: Proposal) -> None:
    """Set `fill_down` if a side's label or result is on its first row only, as in a merged cell."""
    table, fields = proposal.table, proposal.fields
    results = [fields[field] for field in ("place", "score", "won") if fields.get(field)]
    keys = [fields.get("team")]
    if results:
        keys.append(results[0])
    if proposal.layout is not Layout.SEAT_ROWS or not all(key in table.keys for key in keys):
        return
    team, result = table.column(str(keys[0])), table.column(str(keys[-1]))
    given, has_own = ~team.where(is_as_above), ~result.where(is_as_above)
    ids = Cells.zipped([table.column(key) for key in as_list(fields["id"])])
    starts = np.diff(Cells.zipped([ids, filled_down(team)]).codes, prepend=-1) != 0
    if starts.all() or not given[starts].all():
        return
    is_once = np.array_equal(has_own, starts) and not (fields.get("won") and given[~starts].any())
    is_shared = not np.diff(result.codes, prepend=0)[~starts].any()
    if is_once or (is_shared and not given[~starts].any()):
        proposal.adopt(fill_down=[str(key) for key in keys if not (is_shared and key != keys[0])])
        proposal.remarks.append("an empty cell has its side's value from above")


class Mates(NamedTuple):
    """For each game, how its mates fared. Mates are two seats with the same label."""

    present: Bools  # the game has mates
    differ: Bools  # some mates have different results
    won_together: Bools  # no mates differ, and some of them won
    is_stated: Bools  # it has places or a winner, which a side must share. Scores it need not.


def _mates(labels: Cells, trial: Trial) -> Mates:
    """Compare the results of seats with the same label. One that quit may have its own."""
    draft, game = trial.draft, trial.draft.game_of_seat
    has_quit = draft.column("dropped_turn").given()
    seats = np.flatnonzero(labels.given())
    seats = seats[np.lexsort((has_quit[seats], labels.codes[seats], game[seats]))]
    are_mates = (np.diff(game[seats]) == 0) & (np.diff(labels.codes[seats]) == 0)
    one, other = seats[:-1][are_mates], seats[1:][are_mates]
    results = np.nan_to_num(trial.standing, nan=-np.inf)

    def games_with(pairs: Bools) -> Bools:
        return np.bincount(game[one], pairs, len(draft)) > 0

    present = games_with(np.ones(len(one), bool))
    differ = games_with((results[one] != results[other]) & ~has_quit[other]) & trial.is_played
    won_together = games_with(trial.is_first[one]) & ~differ & trial.is_decided
    is_stated = draft.any_seat(draft.column("place").given() | (marked_winners(draft) == 1))
    return Mates(present, differ, won_together, is_stated)


def _merged(labels: Cells) -> Cells:
    return labels.map(lambda label: name_key(text.as_text(label) or "") or None).merged()


def check_teams(trial: Trial) -> bool:
    """Test the proposed sides against the games' results, and mend the mapping or ask.

    Returns whether the mapping changed, and so must be tried again.
    """
    proposal, draft = trial.proposal, trial.draft
    if proposal.hints.teams is False or proposal.is_published:
        return False
    if IN_LINEUP in draft.columns or "{team}" in draft.columns:
        return _settle_ties(trial)
    if proposal.fields.get("team"):
        if _team_column_holds_sides(trial):
            return False
        proposal.set_aside += as_list(Column("", proposal.fields.pop("team") or "").name)
        proposal.named.discard("team")
        return True
    if draft.sizes.max() < 3 or "team" in proposal.fields:
        return False
    for column in side_columns(proposal):
        if _adopt_if_it_holds_sides(column, trial):
            return True
    return _settle_shared_results(trial)


def _settle_ties(trial: Trial) -> bool:
    """Decide whether players who share a place are a side. Returns whether the mapping changed.

    Where one player always wins alone, those who share a place have only not won.
    """
    proposal, draft = trial.proposal, trial.draft
    if not proposal.fields.get("order") or proposal.settings.teams is not None:
        return False
    if proposal.layout is Layout.ORDER:
        return _settle_shared_results(trial)
    position = draft.columns[POSITION].array(np.int64)
    larger = draft.sizes > draft.per_game(np.maximum, position) + 1
    several = draft.count(position == 0) > 1
    if not larger.any() and AND not in str(proposal.fields["order"]):
        return False
    if (
        "team" in proposal.hints.fields
        or _SHARED_WIN_ONE_IN * several.sum() > larger.sum()
        or not larger.any()
    ):
        proposal.adopt(teams=True)
    elif several.any() or "order" in proposal.named:
        message = f"one player wins alone in {trial.share(~several)}"
        trial.ask(several, proposal.label("order"), message, _SET_TEAMS, ALONE, TOGETHER)
    else:
        proposal.adopt(teams=False)
    return True


def _team_column_holds_sides(trial: Trial) -> bool:
    """Whether the column read as `team` holds sides, and not labels such as a racing constructor.

    Stops with a question if the results leave that in doubt.
    """
    proposal, draft, settings = trial.proposal, trial.draft, trial.file.settings
    labels = _merged(draft.column("team"))
    mates, label = _mates(labels, trial), proposal.label("team")
    winners = set(map(side_key, _winner_words(proposal)))
    is_needed = seating_field(trial.file) == "team"
    is_needed = is_needed or not winners.isdisjoint(map(side_key, filter(None, labels.values)))
    if not mates.present.any():
        is_wanted = "team" in (*settings.ratings_by, *settings.adjust_for)
        may_come = not labels.given().any() or trial.file.batch is not None
        return is_wanted or may_come or is_needed
    is_shown = mates.won_together.any() or bool(trial.file.batch and trial.file.batch.known_sides)
    if mates.differ.sum() > (mates.won_together & mates.is_stated).sum():
        _check_side_results(labels, mates, trial)
    if settings.teams or not {*proposal.table.keys}.isdisjoint(MARKS):
        return True
    if not mates.differ.any():
        # Where only a winner is named, any two of the others share a result.
        is_usual_there = 2 * (mates.present & trial.is_decided).sum() > trial.is_decided.sum()
        if proposal.is_own or is_needed or is_shown or is_usual_there:
            return True
        if draft.sizes.max() > 2 and not trial.is_per_game(labels):
            _ask_about_labels(labels, mates.present, "may be sides", trial, ALONE, TOGETHER)
    elif not (mates.differ & mates.is_stated).any():
        if is_shown or _look_like_sides(labels, mates, trial):
            _ask_about_labels(
                labels, mates.differ, "have scores of their own", trial, TOGETHER, ALONE
            )
    elif is_shown:
        message = f"team-mates share a result in {trial.share(mates.present & ~mates.differ)}"
        if not mates.won_together.any():
            message = "team-mates share a result in the arena's games"
        fix = "Give every seat its side's result. If these are not sides, set `teams: false`."
        answers = [ALONE] if 0 < mates.won_together.sum() <= mates.differ.sum() else []
        trial.ask(mates.differ, label, f"{message}, but not in this one", fix, *answers)
    elif "won" in draft.columns and _win_together(labels, trial):
        sign = "win together, but have places of their own"
        _ask_about_labels(labels, mates.differ, sign, trial, naming("place", None), ALONE)
    return False


def _check_side_results(labels: Cells, mates: Mates, trial: Trial) -> None:
    """Stop with a question if the file gives each side a result that is not read.

    Neither a sum of scores nor a free-for-all may stand in for that result.
    """
    proposal = trial.proposal
    unread = [c for c in trial.unread if mentions(c.word, "team|side") and _result_named(c.word)]
    answers = list(side_results(proposal))[:1]
    sides = trial.draft.sides()
    sums = np.bincount(sides, np.nan_to_num(trial.draft.numbers("score")))[sides]
    stated = (trial.parsed(column, lambda cell: numbers.score(cell, ".")) for column in unread)
    are_sums = (np.array_equal(scores, sums) for scores in stated if scores is not None)
    if proposal.hints.teams and any(are_sums):
        return
    if answers or unread:
        if answers:
            field, theirs = next(iter(answers[0]["fields"].items()))
        else:
            field, theirs = "", unread[0].name
        unmapped = {f: None for f in ("place", "won", "winner") if proposal.fields.get(f)}
        answers = [answer | {"fields": unmapped | answer["fields"]} for answer in answers]
        if answers and not (proposal.hints.teams or _look_like_sides(labels, mates, trial)):
            answers.insert(0, ALONE)  # as in racing, where teams have points too
        message = "is not read, but gives each side a result, where its seats have their own"
        fix = "Say which decides under `fields`, list it under `ignore`, or set `teams: false`."
        trial.ask(mates.differ, str(Column(field, theirs)), message, fix, *answers)


def _look_like_sides(labels: Cells, mates: Mates, trial: Trial) -> bool:
    """Whether players move between the labels, or labels meet in twos, unlike racing teams."""
    seats, game, players = labels.given(), trial.draft.game_of_seat, trial.draft.contestants()
    memberships, _ = distinct_rows(np.column_stack([players, labels.codes])[seats])
    sides, _ = distinct_rows(np.column_stack([game, labels.codes]))
    are_pairs = (np.bincount(game[sides]) == 2).all()
    is_usual_there = 2 * mates.present.sum() > len(trial.draft) and not trial.is_per_game(labels)
    players_move = len(memberships) >= _LABELS_PER_PLAYER * len(np.unique(players[seats]))
    return bool(is_usual_there and (are_pairs or players_move))


def _win_together(labels: Cells, trial: Trial) -> bool:
    _, sides = distinct_rows(np.column_stack([trial.draft.game_of_seat, labels.codes]))
    won, seats = np.bincount(sides, marked_winners(trial.draft) == 1), np.bincount(sides)
    return bool((won > 1).any() and ((won == 0) | (won == seats)).all())


def _ask_about_labels(
    labels: Cells, games: Bools, sign: str, trial: Trial, *answers: Change
) -> NoReturn:
    label = next(filter(None, labels.take(games[trial.draft.game_of_seat]).tolist()))
    message = f"seats with one label, such as {quoted(label)}, {sign}"
    trial.ask(games, trial.proposal.label("team"), message, _SET_TEAMS, *answers)


def _adopt_if_it_holds_sides(column: Column, trial: Trial) -> bool:
    """Map a column such as `role` as `team` if its labels act as sides. Returns whether it did.

    A role is a side if it wins alone. Roles that always share a result are one side.
    """
    proposal, written = trial.proposal, trial.cells(column).map(text.as_text)
    labels = _merged(written)
    mates = _mates(labels, trial)
    is_split = trial.varies(labels.codes, trial.is_first) & trial.is_decided
    names, batch = set(filter(None, labels.values)), trial.file.batch
    if batch and names and names <= batch.known_sides and not proposal.is_own:
        _map_team(column, proposal)
        return True
    may_be_roles = mates.won_together.any() and not mates.differ.any() and is_split.any()
    camps = _camps(written.merged(), trial) if may_be_roles else {}
    if camps:
        if not proposal.hints.teams:
            answer: Change = {"fields": {"team": column.name, "role": column.name}}
            answer["labels"] = {"team": camps}
            _ask_about_labels(
                labels, mates.won_together, "win together with other roles", trial, answer, ALONE
            )
        proposal.map("team", column.theirs)
        proposal.adopt(labels={"team": camps})
        return True
    if mates.won_together.sum() <= (mates.differ | is_split).sum():
        return False
    winning = np.unique(labels.codes[trial.is_first & trial.is_decided[trial.draft.game_of_seat]])
    if mentions(column.word, "roles?") and len(np.unique(labels.codes)) > max(2, len(winning)):
        return False
    if not proposal.hints.teams and (proposal.is_own or (mates.differ | is_split).any()):
        answers = naming("team", column.name), ALONE
        _ask_about_labels(labels, mates.won_together, "mostly win together", trial, *answers)
    _map_team(column, proposal)
    return True


def _camps(roles: Cells, trial: Trial) -> dict[str, str]:
    """For each role, the commonest one whose result it always shares. Empty if they mix."""
    game = trial.draft.game_of_seat
    seats = roles.given() & trial.is_decided[game]
    counts, camps = np.bincount(roles.codes[seats]), {}
    heads: dict[str, Floats] = {}  # the commonest role of each camp, and its result in each game
    for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        role, of_role = roles.values[code], seats & (roles.codes == code)
        camps[role] = role
        for head, results in heads.items():
            theirs = results[game[of_role]]
            same = (theirs == trial.standing[of_role])[~np.isnan(theirs)]
            if same.any() and same.all():
                camps[role] = head
                break
        else:
            heads[role] = np.full(len(trial.draft), np.nan)
            heads[role][game[of_role]] = trial.standing[of_role]
    they_mix = trial.varies(roles.map(camps.get).merged().codes, trial.is_first & seats).any()
    return {} if they_mix or len(heads) == len(camps) else camps


def _settle_shared_results(trial: Trial) -> bool:
    """Look for sides that no column names. Returns whether the mapping changed.

    Such sides show as games of several winners and then the rest.
    """
    proposal, draft, has_teams = trial.proposal, trial.draft, trial.proposal.hints.teams
    if proposal.is_own:
        return False
    larger = trial.is_decided & (draft.sizes > 2)
    several = larger & (draft.count(trial.is_first) > 1)
    if has_teams:
        was_labelled = proposal.set_aside and any(map(is_side, proposal.set_aside))
        if _SHARED_WIN_ONE_IN * several.sum() > larger.sum() and not was_labelled:
            return False
        proposal.map("team", None)
        proposal.remarks.append("nothing says who played together, so each plays alone")
        return True
    if not several.any():
        return False
    _, levels = np.unique(np.nan_to_num(trial.standing, nan=-np.inf), return_inverse=True)
    side = distinct_rows(np.column_stack([draft.game_of_seat, levels])).which
    # Places and scores do tie by chance, though seldom in camps of several each.
    camps = several & ~draft.any_seat(np.bincount(side)[side] == 1)
    shared = camps | (several & ~trial.varies(side, ~trial.is_first))
    is_marked = not any(proposal.fields.get(field) for field in ("place", "order", "score"))
    by_chance = _CHANCE_MARKED_WINS if is_marked else _CHANCE_TIED_WINS
    is_beyond_chance = shared.sum() > by_chance or camps.sum() > _CHANCE_CAMPS
    is_beyond_chance = is_beyond_chance or 1 < camps.sum() == larger.sum()
    least_share = (
        _LEAST_SHARE_IF_MARKED if is_marked and shared.sum() > _FEW_GAMES else _LEAST_SHARE
    )
    if is_beyond_chance and shared.sum() > least_share * larger.sum():
        message = f"several players win together in {trial.share(shared)}"
        trial.ask(shared, "teams", message, _SET_TEAMS, TOGETHER, ALONE)
    return False
