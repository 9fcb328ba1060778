"""The local files that a source stands for."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.support import limits
from placings.support.urls import is_url
from placings.support.wording import nearest

STANDARD_INPUT = "-"
_RESULTS_FILE = re.compile(
    r"(?i).*\.(jsonl?|ndjson|csv|tsv|xlsx|xls|ods|parquet|pgn|sqlite3?)(\.gz)?"
)
_NO_RESULTS = re.compile(r"(?i)placings\.yml|.*\.(md|png|jpe?g|svg|css|html|py|sh)")
_HOUSEKEEPING = re.compile(r"(?i)(\.|~\$).*|(readme|licen[cs]e)(\.md)?|[0-9a-f]{20}\.steps\.json")
_SITE_MARK = ".placings-site.json"
_SHEET = re.compile(r"(?i)(.*\.(?:xlsx|xlsm|xls|ods|sqlite3?|db))#(.+)")


def local_files(source: Any, folder: Path) -> list[Path]:
    """The files that `read_games` would open, and any plain path that does not exist yet."""
    sources = source if isinstance(source, list | tuple) else [source]
    names = [os.fspath(one) for one in sources if isinstance(one, str | os.PathLike)]
    names = [split_sheet(name)[0] for name in names if name != STANDARD_INPUT and not is_url(name)]
    return list(dict.fromkeys(path for name in names for path in expand(name, folder)))


def split_sheet(source: str) -> tuple[str, str | None]:
    """`results.xlsx#Season 2` names a file and one of its sheets or tables."""
    found = _SHEET.fullmatch(source)
    return (found[1], found[2]) if found else (source, None)


def located(source: str, folder: Path) -> Path:
    return folder / os.path.expanduser(source)  # noqa: PTH111 (Path's raises on an unknown user)


def is_pattern(source: str, folder: Path) -> bool:
    return bool(re.search(r"[*?[]", source)) and not os.path.lexists(located(source, folder))


def expand(source: str, folder: Path) -> list[Path]:
    path = located(source, folder)
    if is_pattern(source, folder):
        found = (
            file
            for one in matches(source, folder)
            for file in (_inside(one) if one.is_dir() else [one])
        )
        files = [file for file in dict.fromkeys(found) if not file.name.startswith("~$")]
        folders = {
            parent for one in {file.parent for file in files} for parent in (one, *one.parents)
        }
        sites = {one for one in folders - set(path.parents) if (one / _SITE_MARK).exists()}
        return [file for file in files if not sites or sites.isdisjoint(file.parents)]
    return _inside(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)


def matches(source: str, folder: Path) -> list[Path]:
    """The files and folders that a pattern matches; or the one that a plain path names."""
    if not is_pattern(source, folder):
        return [located(source, folder)]
    pattern = str(located(source, Path(glob.escape(str(folder)))))
    return list(map(Path, sorted(glob.glob(pattern, recursive=True))))  # noqa: PTH207


def _inside(folder: Path) -> list[Path]:
    """Files of results at any depth; if there are none, any others that could hold games."""
    files = list(_possible_results(folder))
    results = [(parent, name) for parent, name in files if _RESULTS_FILE.fullmatch(name)]
    return [Path(*file) for file in sorted(results or files, key=_by_parts)]


def _by_parts(file: tuple[str, str]) -> list[str]:
    parent, name = file
    return [*parent.split(os.sep), name]  # noqa: PTH206 (as paths sort, many times faster)


def other_files(folder: Path) -> list[str]:
    """The names of the files that `expand` passes over, though they might hold games."""
    names = [name for _, name in _possible_results(folder)]
    others = [name for name in names if not _RESULTS_FILE.fullmatch(name)]
    return sorted(others) if len(others) < len(names) else []


def names_inside(folder: Path) -> list[str]:
    return sorted(name for _, name in _visible_files(folder))


def _possible_results(folder: Path) -> Iterator[tuple[str, str]]:
    """The visible files that could hold games: not settings, notes, pictures or code."""
    for parent, name in _visible_files(folder):
        if not _NO_RESULTS.fullmatch(name):
            yield parent, name


def _visible_files(folder: Path) -> Iterator[tuple[str, str]]:
    """The folder and the name of each file at any depth.

    Hidden files, lock files, a README, a licence, stored transcripts and a built site are left out.
    """
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if _SITE_MARK in files:
            folders.clear()
        else:
            yield from ((parent, name) for name in files if not _HOUSEKEEPING.fullmatch(name))


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.BYTES:
            raise limits.too_large(str(path))
        return path.read_bytes()
    except FileNotFoundError:
        near = nearest(path.name, [one.name for one in path.parent.glob("*.*")])
        fix = "Give the path of your results on the command line, or as `games` in placings.yml."
        fix = f"Did you mean {path.with_name(near[0])}?" if near else fix
        raise PlacingsError(Problem("no such file", str(path), fix=fix)) from None
    except (OSError, ValueError) as error:
        message = f"cannot be read ({getattr(error, 'strerror', error)})"
        raise PlacingsError(Problem(message, str(path), fix="Check the path.")) from None
