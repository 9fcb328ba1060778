"""From the folder that a game engine leaves behind to an arena's data."""
