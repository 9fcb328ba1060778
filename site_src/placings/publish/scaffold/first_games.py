"""The operator's games in a new arena. Its repository gets only what the site would publish."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from placings.arena import GAMES_FILE
from placings.errors import PlacingsError, Problem
from placings.games.privacy import labels_only, refuse_addresses_as_names
from placings.games.table import Games
from placings.games.transcripts import STORED_FILES, STORED_NAME, Transcript
from placings.publish.install_source import split_url
from placings.readers import local_files, read_games
from placings.readers.recording import stored_forms
from placings.readers.transcripts.pgn_moves import PgnMoves
from placings.readers.transcripts.steps import Stored
from placings.replays.publishing import PARTS, published_parts
from placings.settings import Settings
from placings.support.files import path_from, read_text
from placings.support.report import Report
from placings.support.secrets import VARIABLE, is_secret_parameter, without_keys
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
        files = _converted(games, name, report)
        private += _stored_transcripts(games, report)
        return FirstGames(name, files, private, is_converted=True)
    if _is_outside(as_they_are):
        report.warn(f"{source} is outside the arena. GitHub sees only what the repository holds.")
        return as_they_are
    if as_they_are.files:
        copy = folder / as_they_are.setting
        if copy.exists() and copy.read_bytes() != as_they_are.files[copy.name]:
            fix = "Move one of the two, or give this one to --games."
            raise PlacingsError(Problem(f"is there, and is not {source}", str(copy), fix=fix))
        report.note(f"The arena has its own copy of {source}. Add new games to {copy}.")
    if games is None:
        return replace(as_they_are, private=[as_they_are.setting])
    if any(isinstance(found, Stored) for found in games.column("transcript")):
        return replace(as_they_are, private=_stored_transcripts(games, report))
    return as_they_are


def _converted(games: Games, name: str, report: Report) -> dict[str, bytes]:
    """A games file of that name in the placings format, and a file for each transcript."""
    lines = []
    files: dict[str, bytes] = {}
    for record, transcript in stored_forms(games, report):
        lines.append(msgspec.json.encode(record) + b"\n")
        files |= transcript
    return {name: b"".join(lines)} | files


def _stored_transcripts(games: Games, report: Report) -> list[str]:
    """Their files' pattern, for git to leave out: a new arena publishes no transcripts."""
    if not any(games.column("transcript")):
        return []
    report.note(
        "The transcripts are in replays/, which git leaves out. To publish them, set `transcripts` "
        f"in the settings, and take {STORED_FILES} out of .gitignore."
    )
    return [STORED_FILES]


def publishable(
    source: str | list[str], settings: Settings, folder: Path
) -> tuple[Games | None, list[str]]:
    """The games as a site would show them, if they can be read; and the names of all the rest."""
    report, settings = Report(), msgspec.structs.replace(settings, roster=None)
    try:
        games, held_back = labels_only(read_games(source, settings, folder, report), settings)
        refuse_addresses_as_names(games, settings)
    except PlacingsError:
        return None, []
    unpublished = sorted(report.unpublished | held_back.keys())
    if published_parts(settings) != set(PARTS) and any(map(_has_text, games.column("transcript"))):
        unpublished.append("transcript")
    if not unpublished and _has_other_text(local_files(source, folder), games, settings):
        unpublished = ["the text around the games"]
    return games, unpublished


def _has_text(transcript: Transcript | None) -> bool:
    """Whether the games file itself holds what a player saw, thought or said."""
    if isinstance(transcript, PgnMoves):
        return transcript.has_comments
    return transcript is not None and not isinstance(transcript, Stored)


def _has_other_text(files: list[Path], games: Games, settings: Settings) -> bool:
    """Whether the files hold a key, or a word that is in no game or heading, as in a comment."""
    words = re.compile(r"[^\W\d_]{5,}").findall
    shown = {word for text in _shown_texts(games, settings) for word in words(text.lower())}
    for file in files:
        with suppress(PlacingsError):  # a workbook is no text, and its reader names what it skips
            text = STORED_NAME.sub("", read_text(file))
            if any(games.column("transcript")) and without_keys(text) != text:
                return True
            text = re.sub(r'"[^"\n]*"\s*:', "", text).lower().lstrip()
            heading = "" if text.startswith(("{", "[", "#", "//")) else text.partition("\n")[0]
            if set(words(text)) - shown - set(words(heading)):
                return True
    return False


def _shown_texts(games: Games, settings: Settings) -> Iterator[str]:
    """As JSON, all that the files may hold."""
    yield msgspec.json.encode([False, list(games), games.column("replay").tolist()]).decode()
    if published_parts(settings) == set(PARTS):
        for _, transcript in stored_forms(games, Report()):
            yield from map(bytes.decode, transcript.values())


def from_form(settings: Settings, report: Report) -> FirstGames:
    """Use a sheet's link as a secret. It opens the whole sheet, and any later column too."""
    report.note("The link opens the whole sheet, so it is a secret: set GAMES_URL to it.")
    if settings.guess:
        report.warn(
            "The sheet cannot be read yet. Set GAMES_URL to its link, see that it has a response,"
            " and run `placings check --write` in the arena. That says what else it needs."
        )
    elif settings.ignore:
        report.warn(
            f"These columns will not count, or be published: {listed(settings.ignore, 20)}. If one"
            " gives a draw, a partner or the date, map it under `fields` in the settings."
        )
    return FirstGames("${GAMES_URL}")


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
