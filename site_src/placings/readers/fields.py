"""The fields that a mapping can give."""

from placings.games.table import GAME_FIELDS, SEAT_FIELDS
from placings.games.usage import COUNTS

RECORDED = "placings_record"
MARKS = ("harvested", RECORDED)  # of the lines that we checked and wrote
RECOMPUTED = ("excluded", "places_stated", "elo_before", "elo_after", *MARKS)
TOKENS = COUNTS
PER_GAME = (*(name for name in GAME_FIELDS if name not in RECOMPUTED), "winner", "draw")
PER_SEAT = (*(name for name in SEAT_FIELDS if name not in RECOMPUTED), *TOKENS)
MAPPABLE = ("seats", "player", "order", *PER_GAME, *PER_SEAT, "status", "wins", "draws")
RESULTS = ("place", "score", "won", "round_wins", "eliminated_turn", "dropped_turn")
DECIDING = (*RESULTS, "order", "winner", "wins")
OWN_PLAYER = "seats.{n}.player"  # where the placings format has its players


def is_per_game(field: str) -> bool:
    return field in PER_GAME or field == "draws" or field.startswith("tags.")
