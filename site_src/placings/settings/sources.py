"""The entries of `games`, each of which may have a mapping of its own."""

from typing import Any

from msgspec.structs import replace

from placings.settings.types import Settings

# What says where a layout has its fields, as against how its cells and names are written.
_LAYOUT = ("fields", "labels", "split", "fill_down", "id_ignores", "rows", "mirrored", "rematches")


def source_of(entry: str | dict[str, Any]) -> str:
    return entry if isinstance(entry, str) else str(entry["source"])


def settings_of(source: str, settings: Settings) -> Settings:
    """With the keys of that source's own entry in place of the arena's."""
    for entry in settings.games if isinstance(settings.games, list) else ():
        if isinstance(entry, dict) and entry["source"] == source:
            return replace(settings, **{key: own for key, own in entry.items() if key != "source"})
    return settings


def without_layout(settings: Settings) -> Settings:
    """For games in the placings format, in an arena whose mapping is for another."""
    return replace(settings, **{key: getattr(Settings(), key) for key in _LAYOUT})


def every_mapping(settings: Settings) -> list[Settings]:
    entries = settings.games if isinstance(settings.games, list) else []
    return [
        settings,
        *(settings_of(own["source"], settings) for own in entries if isinstance(own, dict)),
    ]
