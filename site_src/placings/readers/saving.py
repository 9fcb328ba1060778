"""The settings that read some tables as they were just read, with no guess."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.ids import with_ids
from placings.games.table import Games
from placings.readers.fields import OWN_PLAYER
from placings.readers.file import Change, changed, merged
from placings.readers.reading import Reading, differences, read_table
from placings.settings import Settings
from placings.settings.types import MAPPING, settings_of, source_of

Entry = str | dict[str, Any]  # of `games`


def mapping_to_save(readings: list[Reading], settings: Settings) -> Change:
    """One mapping for the arena if that reads every file alike, or else one for each source."""
    readings = [reading for reading in readings if reading.mapping and not reading.is_fixed]
    entries = _entries(settings)
    has_own_mappings = any(isinstance(entry, dict) for entry in entries)
    shared = None if has_own_mappings else _shared_mapping(readings, settings)
    if shared is not None:
        return shared
    saved = []
    for entry in entries:
        source = source_of(entry)
        of_source = [reading for reading in readings if reading.source == source]
        if (mapping := _shared_mapping(of_source, settings_of(source, settings))) is None:
            fix = "List the files of each layout as an entry of their own under `games`."
            raise PlacingsError(Problem("no one mapping reads all its files", source, fix=fix))
        # An entry's keys stand in place of the arena's, so each must be whole.
        whole = changed(settings_of(source, settings), mapping)
        saved.append(_with_keys(entry, {key: getattr(whole, key) for key in mapping}))
    return {"games": saved} if saved != entries else {}


def for_one_source(change: Change, source: str, settings: Settings) -> Change:
    """The change with its mapping moved into that source's entry of `games`."""
    whole = changed(settings_of(source, settings), change)
    mapping = {key: getattr(whole, key) for key in change if key in MAPPING}
    entries = [
        _with_keys(entry, mapping) if source_of(entry) == source else entry
        for entry in _entries(settings)
    ]
    return {key: value for key, value in change.items() if key not in mapping} | {"games": entries}


def _entries(settings: Settings) -> list[Entry]:
    return settings.games if isinstance(settings.games, list) else [settings.games or ""]


def _with_keys(entry: Entry, keys: Change) -> Entry:
    if not keys:
        return entry
    return (entry if isinstance(entry, dict) else {"source": entry}) | keys


def _shared_mapping(readings: list[Reading], settings: Settings) -> Change | None:
    # The placings format needs no mapping, but may have columns to pass over.
    ours = [r for r in readings if r.mapping and r.mapping.fields.get("player") == OWN_PLAYER]
    needed = [r for r in readings if r not in ours or r.is_guessed]
    if not needed:
        return {}
    mapping: Change = reduce(merged, (differences(reading, settings) for reading in needed), {})
    more = [name for r in ours for name in differences(r, settings).get("ignore", ())]
    mapping = merged(mapping, {"ignore": more} if more else {})
    for reading in readings:
        before = _read_again(reading, reading.file.settings)
        after = _read_again(reading, changed(settings, mapping))
        if before is None or after is None or list(with_ids(before)) != list(with_ids(after)):
            return None
    return mapping


def _read_again(reading: Reading, settings: Settings) -> Games | None:
    try:
        return read_table(Reading(reading.table, reading.file.on_trial(settings)))
    except PlacingsError:
        return None


def earlier_mappings(readings: list[Reading], settings: Settings) -> Iterator[Change]:
    """What was guessed when the largest table had fewer rows, at either end. Each comes once."""
    guessed = [reading for reading in readings if reading.file.settings.guess]
    if not guessed:
        return
    largest = max(guessed, key=lambda reading: len(reading.table))
    rows, seen = np.arange(len(largest.table)), []
    for fewer in (2**power for power in range((len(rows) - 1).bit_length())):
        for part in (rows[:-fewer], rows[fewer:]):
            earlier = Reading(
                largest.table.take(part), largest.file.on_trial(largest.file.settings)
            )
            try:
                read_table(earlier)
            except PlacingsError:
                continue
            if earlier.mapping and (mapping := differences(earlier, settings)) not in seen:
                seen.append(mapping)
                yield mapping
