"""The errors that users see: where the problem is, what it is, and how to fix it."""

from itertools import zip_longest
from typing import NamedTuple

MOST_PROBLEMS = 20


class Problem(NamedTuple):
    """One thing that is wrong, with its location and its fix where those are known."""

    message: str
    file: str | None = None
    line: int | None = None
    field: str | None = None
    fix: str | None = None

    @property
    def location(self) -> str:
        """The file and the line, such as `games.csv, line 4`; empty if neither is known."""
        return ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))

    def __str__(self) -> str:
        text = ": ".join(filter(None, [self.location, self.field, self.message]))
        return f"{text}\n  Fix: {self.fix}" if self.fix else text


class PlacingsError(Exception):
    """Bad data or a failed check. The command line prints it without a traceback."""

    def __init__(self, *problems: Problem | str, total: int | None = None) -> None:
        """`total` counts all problems, when the caller has described only the first few."""
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems[:MOST_PROBLEMS]]
        self.total = total or len(problems)
        # A run of problems with the same fix gives it once, at the end.
        lines = [
            str(problem._replace(fix=None) if after and after.fix == problem.fix else problem)
            for problem, after in zip_longest(self.problems, self.problems[1:])
        ]
        if unlisted := self.total - len(lines):
            lines.append(f"... and {unlisted:,} more")
        super().__init__("\n".join(lines))
