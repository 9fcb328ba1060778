"""Chess games in PGN: a row of tags for each, with its moves as the transcript."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from placings.readers.file import File
from placings.readers.table import AT_ONCE, Table
from placings.readers.transcripts.pgn_moves import PgnMoves

TAG = r'\[(\w+)\s+"(.*?)(?<!\\)"\s*\]'
# Comments are matched too, because they may hold text that looks like a tag.
_TOKEN = re.compile(rf"{TAG}|\{{[^{{}}]*\}}|;.*|^%.*", re.MULTILINE)
_FORFEITS = {"+/-": "1-0", "-/+": "0-1", "-/-": "0-0"}
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*[ A-Za-z]*([-+][\d:]+)?")
_UTC_MOMENT = re.compile(r"(\d{4})\.(\d\d)\.(\d\d) (\d\d:\d\d:\d\d)")


def pgn_tables(text: str, file: File) -> list[Table]:
    file.format = "PGN"
    games, parts = _games(text, file), []
    while batch := list(islice(games, AT_ONCE)):
        tags = Table.of_records([tags for tags, _ in batch], np.array([line for _, line in batch]))
        columns = {key: tags.column(key) for key in tags.keys}
        parts.append(Table(tags.keys, columns.__getitem__, tags.lines, is_grid=False))
    return [Table.joined(parts)] if parts else []


def _games(text: str, file: File) -> Iterator[tuple[dict[str, Any], int]]:
    tags: dict[str, Any] = {}
    line, start, end = 1, 0, 0
    for token in _TOKEN.finditer(text):
        if token[1] is None:
            continue
        moves = text[end : token.start()].strip()
        if tags and (token[1] in tags or moves):
            yield _complete(tags, moves, line, file), line
            tags = {}
        if not tags:
            line, start = line + text.count("\n", start, token.start()), token.start()
        value = re.sub(r"\\(.)", r"\1", token[2]) if "\\" in token[2] else token[2]
        is_unknown = (value == "?" or "??" in value) and token[1] not in ("White", "Black")
        tags[token[1]] = None if is_unknown else value
        end = token.end()
    if tags:
        yield _complete(tags, text[end:].strip(), line, file), line


def _complete(tags: dict[str, Any], moves: str, line: int, file: File) -> dict[str, Any]:
    if "Result" not in tags:
        fix = 'Add it: [Result "1-0"], or [Result "*"] for an unfinished game.'
        file.faults.add(line, "Result", "the game has no such tag", fix)
    elif tags["Result"] in _FORFEITS:
        tags["Result"] = _FORFEITS[tags["Result"]]
    if file.spoken_for.isdisjoint(("endtime", "utctime")):  # else the settings deal with clocks
        _settle_date(tags, file)
    if moves and moves not in ("1-0", "0-1", "1/2-1/2", "*"):
        tags["transcript"] = PgnMoves(moves, tags.get("FEN"), tags.get("Variant"))
    return tags


def _settle_date(tags: dict[str, Any], file: File) -> None:
    """Put the best date that the tags give where the readers look first.

    Beside an unknown `Date`, `UTCDate` is a stand-in and no part of a game's id. So the date goes
    there if the id has been made without one.
    """
    best = tags.get("Date")
    if moment := _UTC_MOMENT.fullmatch(f"{tags.get('UTCDate')} {tags.get('UTCTime')}"):
        best = moment.expand(r"\1-\2-\3T\4Z")
        del tags["UTCTime"]
    if _CLOCK.fullmatch(tags.get("EndTime") or ""):  # it has no day, yet would outrank `Date`
        del tags["EndTime"]
        only_date_is_read = "date" in file.spoken_for and "utcdate" not in file.spoken_for
        if not only_date_is_read:
            tags["Date"] = None
    if best:
        tags["Date" if tags.get("Date") else "UTCDate"] = best
