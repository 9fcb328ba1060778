"""Everything that a harvest reads. What is missing here, the cache would not see change."""

import os
from pathlib import Path

from placings import profiles
from placings.arena import PRICING_FILE, Arena
from placings.harvest.engine import MATCHES_FILE
from placings.harvest.trees import Tree
from placings.readers.paths import STANDARD_INPUT, is_pattern, located, split_sheet
from placings.readers.recording import lock_of
from placings.replays import stored
from placings.support.urls import is_url


def inputs_of(arena: Arena, engine: Path) -> list[Tree] | None:
    """The likeliest to change come first. None unless each source of games is one local file."""
    if arena.settings.read_with:  # which may read anything
        return None
    games = []
    for source in arena.sources:
        name = split_sheet(source)[0]
        if name == STANDARD_INPUT or is_url(name) or is_pattern(name, arena.games_folder):
            return None
        path = located(name, arena.games_folder)
        if path.exists() and not path.is_file():
            return None
        # SQLite keeps its latest rows in a log beside the database.
        logs = (f"{database}-wal" for database in (path, os.path.realpath(path)))
        games += [Tree(file) for file in dict.fromkeys([str(path), str(lock_of(path)), *logs])]
    parts = sorted(profiles.published_parts(arena.settings).intersection(profiles.PARTS))
    published = tuple(f"*/{part}{end}" for part in parts for end in (".md", "/*.md"))
    return [
        Tree(str(engine / MATCHES_FILE), within=str(engine)),
        Tree(str(engine / "standings.json"), within=str(engine)),
        Tree(str(arena.settings_path)),
        Tree(str(arena.data / PRICING_FILE)),
        *games,
        Tree(str(engine / "commanders"), 3, published, str(engine)),
        Tree(str(arena.data / profiles.FOLDER), 1, ("*.json",)),
        Tree(str(engine / stored.FOLDER), 1, ("*.jsonl",), str(engine)),
        Tree(str(arena.data / stored.FOLDER), 1, ("*.json",)),
    ]
