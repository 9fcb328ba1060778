"""The names that other people's files usually give our fields. A saved mapping needs none."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from placings.readers.fields import MAPPABLE, plain, words_in
from placings.readers.values.names import SEAT_NAMES

PLAYER_WORDS = (
    *("player", "agent", "bot", "model", "name", "team", "engine"),
    *("participant", "competitor", "user", "driver"),
)
LOSERS = frozenset({"losers", "others", "otherplayers"})
OPPONENTS = frozenset(
    {"opponent", "opponentname", "opponentteam", "opp", "vs", "versus", "against"}
)
PARTNER = "(?:partner|teammate|mate)(?:s|name)?"
OPPOSING = re.compile(rf"({'|'.join(sorted(OPPONENTS))})s?(\d|{PARTNER})?")

# A `|` separates tiers. The first tier with a match is used; two matches in it are a question.
# Our own name for a field comes before them all.
_USUAL = {
    "seats": "players participants agents results standings entries competitors"
    " | ranking rankings leaderboard scores teams",
    "player": "players player_name player_names name names agent agents agent_name bot bots"
    " bot_name roster participant participants competitor competitors entrant driver username"
    " engine commander | model models model_name user team teams seats",
    "order": "finishing_order finish_order ranking rankings standings placings placements places"
    " result results",
    "place": "places rank ranks ranking position positions pos placement placements placing"
    " placings finish finish_position finishing_position final_rank final_ranks final_place"
    " final_position rk",
    "score": "scores points pts final_score final_scores total_score total_points goals vp"
    " victory_points | reward rewards returns payoff payoffs profit",
    "won": "is_winner winner win is_win | result outcome",
    "winner": "winners winner_name winning_player won_by | result outcome",
    "draw": "is_draw tie is_tie tied drawn winner_tie",
    "id": "game_id match_id battle_id | game game_no game_number match match_no uuid",
    "finished_at": "ended_at | end_time | completed_at | finished | timestamp | datetime | date"
    " | played_at | game_date | match_date | utc_date | tstamp | created_at | started_at",
    "void": "voided aborted cancelled canceled",
    "status": "statuses",
    "wins": "victories",
    "draws": "ties",
    "victory": "victory_type",
    "map": "map_name",
    "faction": "factions civilization civ",
    "team": "teams | side sides | team_id | squad squad_id",
    "seat": "start_position turn_order",
    "role": "roles player_role",
    "version": "versions | player_version | agent_version | bot_version | model_version"
    " | engine_version | checkpoint checkpoints | ckpt | build builds",
    "neutral": "is_neutral neutral_site neutral_venue neutral_ground neutral_field neutral_court",
}
# In a table with a row per seat, a bare `id` is more likely to number the rows.
_GAME_OF_ROW = (
    "game game_id match_id battle_id race_id game_no game_number match_no | match race | id | round"
    " | play play_id play_no play_number"
)
# Columns that may be a further part of a game's id.
_PARTS_OF_ID = frozenset(
    {"season", "year", "tournament", "event", "league", "session", "week", "day", "stage"}
    | {"round", "heat", "table", "board", "pod", "lobby", "match", "game", "race", "set", "run"}
    | {"play", "night", "date", "room", "group", "division"}
)
# Further names of a game's date, used only where the usual ones give none.
DATE_OF_PLAY = re.compile(
    "(event|tourney|tournament|game|match|play|played|race|session|start|end|finish|utc|local)?"
    "(date|day|datetime|time)(played|utc)?|when|played|playedon|night|created|ts|datum|fecha"
)
# Columns that name people who are not, as such, players of the game.
ONLOOKERS = r"judge[sd]?|ref(eree)?|umpire|arbiter|evaluator|grader|annotator|author|scorer|dealer"
# Words for what a player ends with. They are too loose to be read unasked, but may be the result.
OUTTURN = "total|final|overall|net|pnl|profit|winnings|gain|chips"
NOT_THE_OUTCOME = "predict.*|expected|forecast|picks?|favou?rite|toss|prev(ious)?|los(er|t|ing)"
MOMENTS = frozenset({"turn", "step", "tick", "ply", "move", "frame"})  # within one game
UNPLAYED = frozenset(
    {"scheduled", "postponed", "upcoming", "pending", "fixture", "notstarted", "unplayed"}
    | {"notplayed", "tbd", "timed", "live", "inprogress", "inplay", "ongoing"}
    | {"cancelled", "canceled"}
)
STATUS = frozenset({"status", "state", "gamestatus", "matchstatus"})
EVENT = frozenset({"type", "event", "kind", "eventtype", "recordtype", "action", "msg"})
FLAG_OF_SIDE = re.compile(
    "is(good|evil|(?:were)?wol(?:f|ves)|sp(?:y|ies)|mafia|impost[eo]rs?|home|radiant|red|blue)"
)
_SIDE_WORDS = re.compile(
    "(team|side|squad|pair|role|faction|alliance|alignment|party|camp)(id|name|no|number)?s?"
    f"|(team)?colou?r|{FLAG_OF_SIDE.pattern}"
)
# What a list of one side's players is called.
ROSTER = re.compile("(team)?(s|players|members|agents|names|roster|lineup|pair)")
POSITION = re.compile(
    "(team)?(def(en[cs]e|ender)?|off(en[cs]e)?|att(ack(er)?)?|(goal)?keeper|goalie|striker|forward"
    r"|front|back|spymaster|cluegiver|guesser|operative|top|jungle|mid|adc|support)s?\d?(name)?"
)
_NEARLY = 0.85  # of two names' letters in common
SUMS = frozenset({"total", "totals", "sum", "average", "avg", "mean", "notes", "comments"})


def _tiers(words: str) -> list[frozenset[str]]:
    return [frozenset(map(plain, tier.split())) for tier in words.split("|")]


USUAL = {field: _tiers(f"{field} | {_USUAL.get(field, '')}") for field in MAPPABLE}
GAME_OF_ROW = _tiers(_GAME_OF_ROW)
KNOWN = frozenset().union(*GAME_OF_ROW, *(tier for tiers in USUAL.values() for tier in tiers))

FIXED_SEATS = frozenset({"home", "away", "white", "black"})  # not swapped at a writer's whim
_SIDE = "|".join(side for sides in SEAT_NAMES[:5] for side in sides)
_SIDED = re.compile(rf"({_SIDE}|loser)\w*|({'|'.join(PLAYER_WORDS)}|p)([a-h]|\d+)|\d+(st|nd|rd|th)")


_SEAT_LABEL = re.compile(rf"(player|p|agent|seat)?(\d\d?|{_SIDE})|(player|agent|seat)[a-h]")


def is_seat_label(cell: object) -> bool:
    """Whether a cell, such as `Player 2` or `white`, says where someone sat and not who."""
    return bool(_SEAT_LABEL.fullmatch(plain(str(cell))))


def mentions(name: str, words: str) -> bool:
    """Whether a word of a column's name matches a pattern."""
    return any(re.fullmatch(words, word.lower()) for word in words_in(name))


def may_be_turn_order(keys: Sequence[str]) -> bool:
    """`winner` and `loser` are what they say, but `first` and `second` may be who moved when."""
    is_placed = any(mentions(key, "place|prize|runner|los.*") for key in keys)
    return bool(keys) and mentions(keys[0], "first") and not is_placed


def is_part_of_id(name: str) -> bool:
    return re.sub(r"(id|no|number)$", "", plain(name)) in _PARTS_OF_ID


def is_final_event(kind: str) -> bool:
    """Whether a kind of record in a log is the one that ends a game."""
    return bool(
        re.fullmatch(
            "(game|match)?(results?|end|ended|over|final|finished|completed?)", plain(kind)
        )
    )


def is_side(name: str) -> bool:
    """Whether a column may say which seats played together."""
    return bool(_SIDE_WORDS.fullmatch(plain(name)))


def is_usual(field: str, name: object) -> bool:
    return any(plain(name) in tier for tier in USUAL[field])


def is_heading(cell: object) -> bool:
    """Whether a cell reads like the name of a column of results."""
    return isinstance(cell, str) and (plain(cell) in KNOWN or is_sided(cell))


def is_sided(key: str) -> bool:
    """Whether a column is about one seat, as `home`, `player2` and `3rd` are."""
    return bool(_SIDED.fullmatch(plain(key)))


@lru_cache(maxsize=4096)
def misspelled(key: str) -> str | None:
    """The field that changes results and is spelt nearly as `key` is, if there is one."""
    for field in ("eliminated_turn", "dropped_turn", "round_wins"):
        ours, theirs = plain(field), plain(key)
        # A side after the name, as in `round_wins_a`, is no slip.
        has_side = re.fullmatch(rf"{ours}([a-h]|p?\d+)|([a-h]|p?\d+){ours}", theirs)
        if (
            theirs != ours
            and not has_side
            and SequenceMatcher(None, ours, theirs).ratio() >= _NEARLY
        ):
            return field
    return None
