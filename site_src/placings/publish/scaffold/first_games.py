"""The operator's games in a new arena. Its repository gets only what the site would publish."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from placings.arena import GAMES_FILE
from placings.errors import PlacingsError, Problem
from placings.games.privacy import labels_only, refuse_addresses_as_names
from placings.games.table import Games
from placings.publish.install_source import split_url
from placings.readers import local_files, read_games
from placings.settings import Settings
from placings.support.files import path_from, read_text
from placings.support.report import Report
from placings.support.secrets import VARIABLE, is_secret_parameter
from placings.support.wording import listed


@dataclass(frozen=True)
class FirstGames:
    """How a new arena gets its games."""

    setting: str  # the value of `games`
    files: dict[str, bytes] = field(default_factory=dict)  # to write
    private: list[str] = field(default_factory=list)  # paths or globs that git must leave out
    is_converted: bool = False  # to the placings format


def from_files(folder: Path, source: str, settings: Settings, report: Report) -> FirstGames:
    """Use the files themselves if the site would publish all they hold; else copy what it would."""
    as_they_are = _as_they_are(folder, source)
    games, unpublished = publishable(source, settings, Path())
    if games is not None and unpublished:
        name = f"public-{GAMES_FILE}" if (folder / GAMES_FILE).exists() else GAMES_FILE
        report.note(
            f"The site would not publish {listed(unpublished)}, so the arena gets the games "
            f"without that, in {folder / name}. Add new games there. To use {source} itself, "
            "take that out of it, and name it under `games` in the settings."
        )
        is_in_arena = not (as_they_are.files or _is_outside(as_they_are))
        private = [as_they_are.setting] if is_in_arena else []
        lines = b"".join(msgspec.json.encode(game) + b"\n" for game in games)
        return FirstGames(name, {name: lines}, private, is_converted=True)
    if _is_outside(as_they_are):
        report.warn(f"{source} is outside the arena. GitHub sees only what the repository holds.")
        return as_they_are
    if as_they_are.files:
        copy = folder / as_they_are.setting
        if copy.exists() and copy.read_bytes() != as_they_are.files[copy.name]:
            fix = "Move one of the two, or give this one to --games."
            raise PlacingsError(Problem(f"is there, and is not {source}", str(copy), fix=fix))
        report.note(f"The arena has its own copy of {source}. Add new games to {copy}.")
    return as_they_are if games is not None else replace(as_they_are, private=[as_they_are.setting])


def publishable(
    source: str | list[str], settings: Settings, folder: Path
) -> tuple[Games | None, list[str]]:
    """The games as a site would show them, if they can be read; and the names of all the rest."""
    report = Report()
    try:
        games, held_back = labels_only(read_games(source, settings, folder, report), settings)
        refuse_addresses_as_names(games, settings)
    except PlacingsError:
        return None, []
    unpublished = sorted(report.unpublished | held_back.keys())
    if not unpublished and _has_other_text(local_files(source, folder), games):
        unpublished = ["the text around the games"]
    return games, unpublished


def _has_other_text(files: list[Path], games: Games) -> bool:
    """Whether the files hold a word, as in a comment, that is in no game, heading or key."""
    words = re.compile(r"[^\W\d_]{5,}").findall
    shown = set(words(f"{msgspec.json.encode(list(games)).decode()} false".lower()))
    for file in files:
        with suppress(PlacingsError):  # a workbook is no text, and its reader names what it skips
            text = re.sub(r'"[^"\n]*"\s*:', "", read_text(file)).lower().lstrip()
            heading = "" if text.startswith(("{", "[", "#", "//")) else text.partition("\n")[0]
            if set(words(text)) - shown - set(words(heading)):
                return True
    return False


def from_url(address: str, report: Report) -> FirstGames:
    """Use a URL. The settings are committed, so what looks secret in it becomes a variable."""
    if VARIABLE.match(address):
        return FirstGames(address)
    url = split_url(address)
    user, _, host = url.netloc.rpartition("@")

    def variable(value: str, name: str, part: str) -> str:
        if not value or VARIABLE.search(value):
            return value
        name = "GAMES_" + re.sub(r"\W", "_", name, flags=re.ASCII).upper()
        report.note(f"The URL's {part} could be secret, so the settings read it from {name}.")
        return f"${{{name}}}"

    def parameter(pair: str) -> str:
        if not is_secret_parameter(pair):
            return pair
        key, equals, value = pair.partition("=")
        if not equals:
            return variable(pair, "query", "query")
        return f"{key}=" + variable(value, key, f"`{key}`")

    name, colon, password = user.partition(":")
    login = variable(name, "user", "user name") + colon + variable(password, "password", "password")
    query = "&".join(map(parameter, url.query.split("&")))
    return FirstGames(
        url._replace(netloc=f"{login}@{host}" if user else host, query=query).geturl()
    )


def _as_they_are(folder: Path, source: str) -> FirstGames:
    """Use the source where it is; but copy in a single file from outside the arena."""
    path = Path(source)
    if not path.exists() and not any(file.exists() for file in local_files(source, Path())):
        raise PlacingsError(Problem("not found", source, fix="Give a file, glob, folder or URL."))
    in_place = FirstGames(path_from(folder, path).as_posix())
    if _is_outside(in_place) and path.is_file():
        return FirstGames(path.name, {path.name: path.read_bytes()})
    return in_place


def _is_outside(games: FirstGames) -> bool:
    return games.setting.split("/")[0] == ".." or Path(games.setting).is_absolute()
