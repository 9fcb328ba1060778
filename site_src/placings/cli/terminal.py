"""Everything that commands print. Results go to stdout, and messages to stderr."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from operator import length_hint
from threading import Timer
from typing import Any

import click

from placings.errors import PlacingsError, Problem
from placings.support import progress
from placings.support.report import Report

# Controls that move a terminal's cursor or reorder its text, and halves of broken characters.
_CONTROLS = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
# GitHub Actions obeys a log line that starts with `::`, and `##[` anywhere in one.
_UNSAFE = rf"[\x00-\x1f{_CONTROLS}]|(?<=#)#(?=\[)"
_LOG_COMMAND = r"^(\s*):(?=:)"


class _Guarded:
    """A stream that collects its failures, such as a full disk, instead of raising them."""

    def __init__(self, stream: Any, failures: list[OSError]) -> None:
        self._stream, self.failures = stream, failures

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return _Guarded(value, self.failures) if name == "buffer" else value

    def write(self, data: Any) -> int:
        self._attempt(self._stream.write, data)
        return len(data)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., Any], *data: Any) -> None:
        try:
            action(*data)
        except OSError as error:
            self.failures.append(error)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """A failed write to stdout fails the command. A failed write to stderr is ignored."""
    # A stream that was closed before the start is None.
    out, err = (
        _Guarded(stream or io.TextIOWrapper(io.BytesIO()), [])
        for stream in (sys.stdout, sys.stderr)
    )
    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield
        finally:
            # A reader that has had enough, such as `head`, needs no explanation.
            if out.failures and not isinstance(out.failures[0], BrokenPipeError):
                message = f"Standard output cannot be written ({out.failures[0].strerror})"
                show_error(PlacingsError(Problem(message, fix="Free space, or send it elsewhere.")))
            for stream in (out, err):
                if stream.failures:
                    with suppress(OSError):
                        stream.close()  # or Python would flush it at exit, and fail again
            if out.failures:
                sys.exit(1)


def harmless(text: str) -> str:
    """Untrusted text as one line, with terminal controls and CI log commands escaped."""
    return re.sub(_LOG_COMMAND, r"\1\\x3a", re.sub(_UNSAFE, _spelled_out, text))


def say(text: str = "") -> None:
    """Print a message, of one line or several, on stderr."""
    _clear_bars()
    click.echo(_harmless_lines(text), err=True)


def emit(text: str) -> None:
    """Print a result on stdout. Pass table cells through `harmless` first: they may hold breaks."""
    _clear_bars()
    # A pipe on Windows, or an old locale, cannot hold every name. stderr does this by itself.
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(_harmless_lines(text).encode(encoding, "backslashreplace").decode(encoding))


def emit_json(document: bytes) -> None:
    """Print JSON on stdout, in UTF-8, with the same meaning and no harmful characters."""
    unsafe = rf"[{_CONTROLS}]|(?<=#)#(?=\[)"
    text = re.sub(unsafe, lambda match: f"\\u{ord(match[0]):04x}", document.decode())
    _clear_bars()
    click.echo(text.rstrip("\n").encode())


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def confirm(question: str, default: bool = False) -> bool:
    """Ask for a yes or a no. The answer is no where there is no terminal to ask in."""
    return can_ask() and click.confirm(question, default, err=True)


def show_error(error: PlacingsError) -> None:
    _labelled("Error", "red", str(error))


def show_report(report: Report) -> None:
    _clear_bars()
    for note in report.notes:
        _labelled("Note", "blue", note)
    for warning in report.warnings:
        _labelled("Warning", "yellow", warning)


@contextmanager
def reporting() -> Iterator[Report]:
    """A report that is printed when the block ends, even by an error, which it may explain."""
    report = Report()
    try:
        # One long step, so that work with no loop of its own shows a bar too.
        for _ in progress.track([None], "Working", 0):
            yield report
    finally:
        show_report(report)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw `progress.track` loops that last, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    token = progress.display.set(_Bar())
    try:
        yield
    finally:
        _clear_bars()
        progress.display.reset(token)


class _Bar:
    """One line for the innermost loop. It appears once nothing has been printed for a second."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        self._progress = Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._progress.add_task("Working", total=None)
        self._delay: Timer | None = None

    def __call__(self, steps: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
        if self._delay is None:
            self._delay = Timer(1, self._progress.start)
            self._delay.start()
        task, label, total = self._progress.tasks[0], harmless(label), total or length_hint(steps)
        for done, step in enumerate(steps):
            # Set directly: `Progress.update` is too slow to call for every row of a file.
            task.description, task.total, task.completed = label, total or None, done
            yield step
        task.description, task.total = "Working", None

    def clear(self) -> None:
        if self._delay:
            self._delay.cancel()
            self._delay.join()
            self._delay = None
            self._progress.live.stop()


def _clear_bars() -> None:
    """Take any progress bar off the screen, so that text is not drawn over."""
    bar = progress.display.get()
    if isinstance(bar, _Bar):
        bar.clear()


def _labelled(label: str, colour: str, text: str) -> None:
    heading = click.style(f"{label}:", fg=colour, bold=True)
    click.echo(f"{heading} {_harmless_lines(text)}", err=True)


def _harmless_lines(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))


def _spelled_out(match: re.Match[str]) -> str:
    return "\\x23" if match[0] == "#" else ascii(match[0])[1:-1]
