"""A site that has been built, read back from its folder or its address."""

from dataclasses import dataclass
from os.path import exists
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from placings.board.schema import Previous
from placings.errors import PlacingsError, Problem
from placings.support.files import json_errors
from placings.support.http import NotFound, fetch
from placings.support.urls import is_url, shown

T = TypeVar("T")

RATINGS = "api/ratings.json"
GAMES = "api/games.jsonl"
PREVIOUS = "api/previous.json"
_NOT_OURS = "is not a file that placings publishes"


class Row(msgspec.Struct):
    """A player in an `Outline`."""

    player: str
    rank: int | None
    rating: float
    elo: float | None
    status: str = ""


class Method(msgspec.Struct):
    """The `run` of an `Outline`."""

    method: str
    version: str
    games: int


class Outline(msgspec.Struct):
    """The part of `ratings.json` that a build by any version can be relied on to have."""

    schema: int
    run: Method
    excluded: dict[str, int]
    players: list[Row]

    @property
    def all_games(self) -> int:
        return self.run.games + sum(self.excluded.values())


@dataclass(frozen=True)
class BuiltSite:
    """Reads a site's files. `root` is its folder or its URL."""

    root: str
    api: str = "api/"  # empty for files that were downloaded into one folder

    @classmethod
    def at(cls, address: str) -> "BuiltSite":
        """The site at a URL or folder. The address of its front page or `ratings.json` will do."""
        url = urlsplit(address) if is_url(address) else None
        path = url.path if url else Path(address).as_posix()
        for ending in ("index.html", RATINGS, "ratings.json"):
            if f"/{path}".endswith(f"/{ending}"):
                path = path.removesuffix(ending)
        if url:
            return cls(url._replace(path=path, fragment="").geturl())
        # Unlike `Path.exists`, this never raises: `find` says why a path cannot be read.
        is_at_top, is_in_api = map(exists, [Path(path, "ratings.json"), Path(path, RATINGS)])
        return cls(path, "" if is_at_top and not is_in_api else "api/")

    @property
    def is_remote(self) -> bool:
        return is_url(self.root)

    def inside(self, folder: str) -> "BuiltSite":
        return BuiltSite(self._address(folder))

    def outside(self, levels: int) -> tuple["BuiltSite", str]:
        """The site that many folders up, and the way back down from it, as in `boards/a/`."""
        url = urlsplit(self.root) if self.is_remote else None
        path = PurePosixPath(url.path) if url else Path(self.root).resolve()
        if len(path.parents) < levels:
            return self, ""
        above = path.parents[levels - 1]
        root = url._replace(path=str(above)).geturl() if url else str(above)
        return BuiltSite(root), f"{path.relative_to(above).as_posix()}/"

    def name(self, path: str = "") -> str:
        """A file's address for messages, without credentials."""
        return shown(self._address(path)) if self.is_remote else self._address(path)

    def find(self, path: str) -> bytes | None:
        """A file's content, or None if the site has no such file."""
        try:
            if self.is_remote:
                return fetch(self._address(path))
            return Path(self._address(path)).read_bytes()
        except (NotFound, FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise PlacingsError(
                Problem(f"cannot be read ({error.strerror})", self.name(path))
            ) from None

    def read(self, path: str) -> bytes:
        if (data := self.find(path)) is None:
            fix = "Give the site's address, or a folder with its ratings.json and games.jsonl."
            raise PlacingsError(Problem("not found", self.name(path), fix=fix))
        return data

    def decode(self, data: bytes, path: str, kind: type[T]) -> T:
        with json_errors(self.name(path), _NOT_OURS):
            return msgspec.json.decode(data, type=kind)

    def previous(self) -> Previous:
        return self.decode(self.find(PREVIOUS) or b"{}", PREVIOUS, Previous)

    def decode_lines(self, data: bytes, path: str, kind: type[T]) -> list[T]:
        with json_errors(self.name(path), _NOT_OURS):
            return msgspec.json.Decoder(kind).decode_lines(data)

    def _address(self, path: str) -> str:
        if path.startswith("api/"):
            path = self.api + path.removeprefix("api/")
        if not self.is_remote:
            return str(Path(self.root, path))
        url = urlsplit(self.root)
        return url._replace(path=f"{url.path.rstrip('/')}/{path}").geturl()
