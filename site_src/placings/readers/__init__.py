"""From a source to `Games`.

`sources` finds the files, and `formats` makes a table of each. `mapping.apply` turns a table into
games by a mapping, and `validate` checks that each is whole. Where the settings hold no whole
mapping, `inference` proposes one first, or stops with a question.
"""

from placings.readers.paths import local_files
from placings.readers.read import games_from_bytes, read_games

__all__ = ["games_from_bytes", "local_files", "read_games"]
