"""The command line."""

import atexit
import gc
import os
from typing import Any

import click

from placings.cli import commands, submitting, terminal
from placings.errors import PlacingsError
from placings.support.version import __version__


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order given, where click would sort them

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would put a secret in place of `${TOKEN}`. The readers expand globs.
        options["windows_expand_args"] = False
        # A fit keeps BLAS to one thread, so its others would only spin while the libraries load.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)  # or Python would look through every object before it exits
        with terminal.guarded_streams():
            return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with terminal.progress_bars():
                return super().invoke(ctx)
        except PlacingsError as error:
            terminal.show_error(error)
            ctx.exit(1)


@click.group(
    cls=_Group,
    commands=[
        commands.build,
        commands.rate,
        commands.check,
        commands.init,
        submitting.add,
        commands.serve,
        commands.verify,
        commands.live,
        submitting.answer,
        commands.harvest,
        commands.compare_prices,
        commands.next_games,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="placings", message="%(prog)s %(version)s")
def main() -> None:
    """Turn a file of finished games into ratings and a leaderboard site.

    \b
    Examples:
      placings rate results.csv     Show the board in the terminal
      placings build results.csv    Write the site to _site
      placings init my-arena        Start an arena that publishes on each push
    """
