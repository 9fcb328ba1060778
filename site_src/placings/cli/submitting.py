"""The commands that take in one result: `add` for a person, and `answer` for a workflow."""

from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING

import click

from placings.cli import terminal
from placings.cli.options import config_option, side_sizes

if TYPE_CHECKING:
    from placings.arena import Arena


@click.command
@click.argument("players", nargs=-1, required=True)
@config_option
@click.option("--scores", default="", metavar="NUMBERS", help="One for each side, as in 10-6.")
@click.option(
    "--sides",
    callback=side_sizes,
    metavar="SIZES",
    help="Players on each side, as in 2v2.  [default: each plays alone]",
)
@click.option("--places", default="", metavar="NUMBERS", help="For ties, as in 1,2,2.")
@click.option("--draw", is_flag=True, help="Every side tied.")
@click.option("--date", metavar="DATE", help="When it was played.  [default: now]")
def add(
    arena: "Arena",
    players: tuple[str, ...],
    scores: str,
    sides: list[int],
    places: str,
    draw: bool,
    date: str | None,
) -> None:
    """Check one result, and save it.

    PLAYERS are in finishing order, best first. If `games` is a folder, the game is a new file in
    it. Otherwise it is a new line of the JSON Lines file. Sides with equal scores tie.

    \b
    Examples:
      placings add ash elm oak
      placings add ash elm oak yew --sides 2v2 --scores 10-6
      placings add ash elm --draw --date 2026-10-01
    """
    from placings.publish.changes import cautions, described
    from placings.submissions import adding
    from placings.submissions.result import Result
    from placings.support.wording import quoted

    if sides and sum(sides) != len(players):
        raise click.UsageError(f"--sides makes {sum(sides)} seats, for {len(players)} players.")
    if draw and places:
        raise click.UsageError("Give only one of --draw and --places.")
    names = iter(players)
    lineups = [list(islice(names, size)) for size in sides or [1] * len(players)]
    now = datetime.now(UTC).replace(microsecond=0)
    result = Result(lineups, date or now.isoformat(), scores, places, draw)
    game_id = adding.new_id(now.date().isoformat())
    path = adding.destination(arena, game_id)
    with terminal.reporting() as report:
        games = adding.games_so_far(arena, path)
        addition = adding.checked(arena, games, result, game_id)
        adding.save(addition, path, arena)
        known = [*games.names, *arena.settings.aliases]
        for caution in cautions(addition.changes, addition.board, known, quoted):
            report.note(caution)
    terminal.say(f"Added {described(addition.game, quoted)}\nIt is in {path}")


@click.command
@config_option
def answer(arena: "Arena") -> None:
    """Answer a GitHub issue that reports a result.

    The workflow from `init --ladder` runs this. It reads the event from GITHUB_EVENT_PATH, and
    replies with the fault or with how the board would move. On `/approve` from someone with write
    access, it commits the game.

    \b
    Examples:
      placings answer
      placings answer -c my-ladder
    """
    from placings.submissions import github, ladder

    terminal.say(ladder.answer(github.read_event(), arena, github.Repository()))
