"""Matching a name that an engine wrote to a player."""

from placings.games.names import name_key
from placings.games.reading.faults import BadCellError
from placings.games.reading.parsing import player_parser
from placings.settings import Settings


def player_key(name: str, settings: Settings) -> str:
    """Empty for what cannot be a player's name."""
    try:
        return name_key(player_parser(settings.player_pattern)(name))
    except BadCellError:
        return ""
