"""`read_with`: the arena's own Python file, whose `games(path)` yields the games of a source."""

import runpy
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from placings.errors import PlacingsError, Problem


class Script:
    def __init__(self, file: str) -> None:
        self.file = file

    def games(self, path: Path, name: str) -> Iterator[Any]:
        """`name` is what messages call the source that is at `path`."""
        function = self._function
        with self._errors_explained(f"while reading {name}"):
            yield from function(path)

    @cached_property
    def _function(self) -> Callable[[Path], Iterable[Any]]:
        if not Path(self.file).is_file():
            fix = "Give the path of a Python file, from the arena's folder."
            raise PlacingsError(Problem("no such file", self.file, field="read_with", fix=fix))
        with self._errors_explained("while loading"):
            function: Any = runpy.run_path(self.file).get("games")
        if not callable(function):
            fix = "Add `def games(path):`, which yields each game in the placings format."
            raise PlacingsError(Problem("has no function `games`", self.file, fix=fix))
        found: Callable[[Path], Iterable[Any]] = function
        return found

    @contextmanager
    def _errors_explained(self, when: str) -> Iterator[None]:
        """Turn the script's exceptions into errors that give its own line.

        Even `sys.exit(0)` is one, since games would be missing.
        """
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.file]
            message = f"{type(error).__name__} {when}: {error}"
            problem = Problem(message, self.file, lines[-1] if lines else None)
            raise PlacingsError(problem) from error
