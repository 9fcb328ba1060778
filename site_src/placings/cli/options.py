"""The arguments and options that commands share. Put these decorators below `click.command`."""

from collections.abc import Callable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from placings.cli.terminal import harmless
from placings.errors import PlacingsError
from placings.support import arguments

if TYPE_CHECKING:
    from placings.arena import Arena

Command = Callable[..., None]

_config = click.option(
    "-c",
    "--config",
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE",
    help="The settings file, or an arena's folder.  [default: ./placings.yml]",
)
_games = click.argument("games", nargs=-1)
_SETTINGS = {
    "anchor": ("NAME", "The player whose rating is pinned."),
    "since": ("DATE", "Rate only games that finished on or after this day."),
    "prior": ("N", "Virtual drawn games for each player, or auto."),
    "bootstrap": ("N", "Refits behind each range; 0 uses standard errors alone."),
}
_OWN_OPTIONS = ("url", "submit_url", "install_from")


def arena_options(command: Command) -> Command:
    """Add GAMES, -c and the rating options. The command gets them as `arena`."""

    @arena_opener
    @wraps(command)
    def opened(open_arena: Callable[[], "Arena"], **rest: Any) -> None:
        command(arena=open_arena(), **rest)

    return opened


def config_option(command: Command) -> Command:
    """Add -c alone. The command gets it as `arena`."""

    @_config
    @wraps(command)
    def opened(config: Path | None, **rest: Any) -> None:
        command(arena=_open(config, (), {}), **rest)

    return opened


def arena_opener(command: Command) -> Command:
    """As `arena_options`, but the command gets `open_arena`, which reads the settings anew.

    The command's own options, such as `--url`, replace those settings too.
    """

    @wraps(command)
    def with_opener(config: Path | None, games: tuple[str, ...], **rest: Any) -> None:
        given = {name: rest.pop(name, None) for name in (*_SETTINGS, *_OWN_OPTIONS)}
        overrides = {name: value for name, value in given.items() if value}
        _check(overrides)
        command(open_arena=partial(_open, config, games, overrides), **rest)

    for name, (metavar, text) in reversed(_SETTINGS.items()):
        click.option(f"--{name}", metavar=metavar, help=text)(with_opener)
    return _games(_config(with_opener))


def side_sizes(context: click.Context, option: click.Parameter, text: str | None) -> list[int]:
    if text is None:
        return []
    try:
        return arguments.side_sizes(text)
    except PlacingsError as error:
        raise click.BadParameter(str(error.problems[0].fix)) from None


def _open(config: Path | None, games: tuple[str, ...], overrides: Mapping[str, str]) -> "Arena":
    from placings.arena import Arena

    return Arena.open(config, games, overrides)


def _check(overrides: Mapping[str, str]) -> None:
    """Refuse an option's bad value as bad usage, which has another exit status than bad data."""
    from placings.settings import Settings, with_overrides

    try:
        with_overrides(Settings(), overrides)
    except PlacingsError as error:
        problem = error.problems[0]
        message = harmless(f"{problem.message}. {problem.fix}")
        option = f"--{problem.field}".replace("_", "-")
        raise click.BadParameter(message, param_hint=option) from None
