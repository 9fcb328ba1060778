"""Matching a name that an engine wrote to a player."""

import re

from placings.games.names import name_key
from placings.settings import Settings


def player_key(name: str, settings: Settings) -> str:
    match = settings.player_pattern and re.fullmatch(settings.player_pattern, name)
    return name_key(match[1] if match else name)
