from pathlib import Path
from typing import TYPE_CHECKING

import click

from placings.cli import terminal
from placings.cli.options import config_option

if TYPE_CHECKING:
    from placings.arena import Arena


@click.command("harvest")
@click.argument("engine_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@config_option
@click.option("--reprice", is_flag=True, help="Work out frozen costs again, at today's prices.")
@click.option("--commit", is_flag=True, help="Commit what it wrote, if there are new matches.")
def command(arena: "Arena", engine_dir: Path, reprice: bool, commit: bool) -> None:
    """Bring a game engine's matches, replays and commanders into the arena.

    ENGINE_DIR holds matches.jsonl, and may hold standings.json, replays/ and commanders/.
    Prompts, plans and messages stay out unless the `harvest: {publish: ...}` setting names them.

    \b
    Examples:
      placings harvest ../engine/output
      placings harvest ../engine/output --commit
      placings harvest ../engine/output --reprice
    """
    from placings.harvest.run import harvest
    from placings.harvest.summary import cost_line, summary

    with terminal.reporting() as report:
        done = harvest(arena, engine_dir, report, reprice=reprice, commit=commit)
    if reprice:
        for change in done.cost_changes:
            terminal.emit(cost_line(change))
    terminal.say("\n".join(summary(done, commit)))
