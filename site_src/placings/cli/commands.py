"""The commands. Each imports its own code as it runs, so `--help` stays quick."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import click

from placings.cli import terminal
from placings.cli.options import arena_opener, arena_options, config_option, side_sizes
from placings.errors import PlacingsError
from placings.support import limits
from placings.support.report import NOT_SAVED

if TYPE_CHECKING:
    from placings.arena import Arena


@click.command
@arena_options
@click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the site goes.  [default: _site, beside the settings]",
)
@click.option("--url", metavar="URL", help="The address that the site will have.")
@click.option(
    "--install-from", metavar="SOURCE", help="Where the data page tells readers to get placings."
)
@click.option("--submit-url", metavar="URL", help="The form on which readers report a result.")
@click.option("--strict", is_flag=True, help="Treat warnings as errors.")
@click.option(
    "--previous",
    metavar="SITE",
    help="The live site (URL or folder), to check that no games have gone missing.",
)
@click.option("--allow-shrink", is_flag=True, help="Publish even if earlier games are lost.")
@click.option(
    "--summary",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Add the top of the board, and the games that changed, to this Markdown file.",
)
def build(
    arena: "Arena",
    out: Path | None,
    strict: bool,
    previous: str | None,
    allow_shrink: bool,
    summary: Path | None,
) -> None:
    """Pull the games, refit the ratings and write the site.

    GAMES are files, globs, folders or URLs, and replace the `games` setting.

    \b
    Examples:
      placings build
      placings build results.csv --anchor baseline -o public
      placings build https://example.org/games.jsonl --strict
    """
    from placings.publish.build import build_arena
    from placings.publish.overview import board_lines
    from placings.publish.summary import append_summary, build_blocks, error_blocks

    with terminal.reporting() as report:
        try:
            built = build_arena(
                arena,
                out,
                report,
                strict=strict,
                allow_shrink=allow_shrink,
                previous=previous,
                with_changes=bool(summary),
            )
        except PlacingsError as error:
            if summary:
                blocks = ["## The build stopped", *error_blocks(error, report.set_aside)]
                append_summary(summary, blocks, report)
            raise
        if summary:
            blocks = list(build_blocks(built.boards[0], built.previous, built.changes, report))
            append_summary(summary, blocks, report)
    terminal.say(board_lines(built.boards[0]))
    terminal.say(f"The site is in {built.out}")


@click.command
@arena_options
@click.option(
    "--format",
    "kind",
    type=click.Choice(["table", "markdown", "latex", "csv", "json"]),
    default="table",
    show_default=True,
    metavar="KIND",
    help="One of table, markdown, latex, csv and json.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the ratings.json document.")
def rate(arena: "Arena", kind: str, as_json: bool) -> None:
    """Show the board in the terminal.

    GAMES are files, globs, folders or URLs, and replace the `games` setting.

    \b
    Examples:
      placings rate results.csv
      placings rate games.jsonl --anchor baseline --since 2026-09-23
      placings rate --format latex > board.tex
      placings rate --json > ratings.json
    """
    import msgspec

    from placings.cli.exports import latex_table, markdown_table
    from placings.cli.tables import board_text
    from placings.publish.overview import board_lines

    with terminal.reporting() as report:
        board = arena.board(arena.read_games(report), report)
    if as_json or kind == "json":
        terminal.emit_json(msgspec.json.format(msgspec.json.encode(board.document)))
    elif kind == "csv":
        from placings.site.api import ratings_csv

        terminal.emit("\n".join(ratings_csv(board.players).decode("utf-8-sig").splitlines()))
    else:
        write = {"table": board_text, "markdown": markdown_table, "latex": latex_table}[kind]
        terminal.emit(write(board))
    terminal.say(board_lines(board))


@click.command
@click.argument("a")
@click.argument("b")
@arena_options
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def compare(arena: "Arena", a: str, b: str, as_json: bool) -> None:
    """Say whether player A is better than player B.

    It gives the gap with its confidence interval and p-value, their record, the chance in their
    next game, and how many more games would settle it. GAMES are files, globs, folders or URLs,
    and replace the `games` setting.

    \b
    Examples:
      placings compare atlas quill
      placings compare atlas quill results.csv --json
    """
    import msgspec

    from placings.cli.exports import comparison_text

    with terminal.reporting() as report:
        board = arena.board(arena.read_games(report), report)
        found = board.compare(a, b)
    if as_json:
        terminal.emit_json(msgspec.json.format(msgspec.json.encode(found)))
    else:
        terminal.emit(comparison_text(found, board))


class _Check(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Give a bare `--write` a number, so that click does not take a file after it for one."""
        numbered = [
            "--write=1" if word == "--write" and not following.isdecimal() else word
            for word, following in pairwise([*args, ""])
        ]
        ctx.meta["is_numbered"] = numbered == args
        return super().parse_args(ctx, numbered)


@click.command(cls=_Check)
@click.option("--json", "as_json", is_flag=True, help="Print the problems and suggestions as JSON.")
@click.option(
    "--write",
    type=click.IntRange(1),
    metavar="[N]",
    help="Save the whole reading in placings.yml, with suggestion N if it needs one.",
)
@arena_opener
def check(open_arena: Callable[[], "Arena"], as_json: bool, write: int | None) -> None:
    """Show how the games were understood, and every problem in them.

    If they cannot be read, it suggests settings that it has tried, and in a terminal it asks. If
    players move between sides such as wolves and village, it suggests adjusting for those. GAMES
    are files, globs, folders or URLs, and replace the `games` setting.

    \b
    Examples:
      placings check results.csv
      placings check results.csv --write
      placings check https://example.org/games.jsonl --json
    """
    from placings.cli import check_report, saving

    is_numbered = write and click.get_current_context().meta["is_numbered"]
    with terminal.reporting() as report:
        try:
            found = check_report.checked(open_arena(), report)
        except PlacingsError as error:
            found = check_report.Check(None, [], None, error)
        written = None
        if found.arena and found.error and not (as_json or is_numbered) and terminal.can_ask():
            written = saving.save_answers(found)
        elif found.arena and write:
            written = saving.save_reading(found, write if is_numbered else None)
        if as_json:
            terminal.emit_json(check_report.document(found, written and written.settings, report))
        elif written:
            terminal.emit(str(written))
        else:
            for block in check_report.findings(found):
                terminal.emit(f"{block}\n")
        if found.error and not written:
            raise found.error
        if write and not written:
            report.note("Nothing is guessed, so there is nothing to write.")
        elif report.is_guessed and not (written or as_json):
            report.note(NOT_SAVED)


@click.command
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--games", metavar="SOURCE", help="Your own games, in place of the samples.")
@click.option(
    "--from",
    "source",
    metavar="SOURCE",
    help="Where the workflow installs placings from.  [default: where this copy came from]",
)
@click.option("--ladder", is_flag=True, help="Take results through GitHub issues, a file for each.")
@click.option("--form", metavar="SHEET", help="Take results from the sheet of a form's responses.")
def init(
    folder: Path, games: str | None, source: str | None, ladder: bool, form: str | None
) -> None:
    """Start an arena folder that publishes to GitHub Pages.

    It writes settings, sample games, a .gitignore and a workflow, and overwrites nothing. In a
    terminal, it asks whether the players can change, and what it cannot tell of your games. It
    saves how they are read.

    \b
    Examples:
      placings init my-arena
      placings init my-arena --games results.csv
      placings init --games 'https://example.org/games?token=${GAMES_TOKEN}'
      placings init my-ladder --ladder
      placings init my-club --form 'https://docs.google.com/spreadsheets/d/ID/edit#gid=7'
    """
    from placings.arena import SETTINGS_FILE
    from placings.cli.saving import first_reading, form_reading
    from placings.publish.scaffold.new_arena import Kind, start_arena

    if sum(map(bool, (games, ladder, form))) > 1:
        raise click.UsageError("Give only one of --games, --ladder and --form.")
    can_change = not (folder / SETTINGS_FILE).exists() and terminal.confirm(
        "Can the players get better or worse over time, as people do and frozen models do not?"
    )
    reading = form_reading(form) if form else {} if ladder else first_reading(folder, games)
    kind: Kind = "form" if form else "ladder" if ladder else "plain"
    with terminal.reporting() as report:
        started = start_arena(folder, games or form, source, can_change, report, reading, kind)
    terminal.say(str(started))


@click.command
@arena_opener
@click.option("--url", metavar="URL", help="The site's address; the preview uses its path.")
@click.option(
    "-p",
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port on 127.0.0.1; 0 takes any that is free.",
)
def serve(open_arena: Callable[[], "Arena"], port: int) -> None:
    """Preview the site, rebuilding and reloading on each change.

    Only this machine can connect. Nothing is written to disk.

    \b
    Examples:
      placings serve
      placings serve results.csv --port 8080
    """
    from placings.publish.overview import board_lines
    from placings.publish.serve import serve_arena

    with suppress(KeyboardInterrupt):
        for rebuild in serve_arena(open_arena, port):
            terminal.show_report(rebuild.report)
            if rebuild.error:
                terminal.show_error(rebuild.error)
            if rebuild.board:
                terminal.say(board_lines(rebuild.board))
            terminal.say(f"Serving {rebuild.url} (Ctrl-C stops)")


@click.command
@click.argument("site")
def verify(site: str) -> None:
    """Refit a published site from its games, and compare.

    SITE is its address, its folder, or a folder with its ratings.json and games.jsonl. The exit
    status is 1 unless every figure that is there follows from the published games.

    \b
    Examples:
      placings verify https://example.org/arena/
      placings verify _site
    """
    from placings.publish.verify import refit

    with terminal.reporting() as report:
        verified = refit.verify(site, report)
    terminal.emit("\n".join(map(str, verified)))


@click.command
@click.argument("url")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--wait",
    type=click.IntRange(min=0),
    default=660,
    show_default=True,
    metavar="SECONDS",
    help="How long to keep trying. GitHub Pages caches a file for 600.",
)
def live(url: str, folder: Path, wait: int) -> None:
    """Wait until a deployed site is live.

    The exit status is 1 unless URL comes to serve FOLDER's api/ratings.json and api/games.jsonl,
    and its deploy.txt if it has one. A site that asks for a login passes with a warning.

    \b
    Examples:
      placings live https://example.org/arena/ _site
    """
    from placings.publish.live import wait_until_live

    with terminal.reporting() as report:
        is_live = wait_until_live(url, folder, wait, report)
    if is_live:
        terminal.say("The live site is the new one.")


@click.command
@click.argument("engine_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@config_option
@click.option("--reprice", is_flag=True, help="Work out frozen costs again, at today's prices.")
@click.option("--commit", is_flag=True, help="Commit what it wrote, if there are new matches.")
def harvest(arena: "Arena", engine_dir: Path, reprice: bool, commit: bool) -> None:
    """Bring a game engine's matches, replays and commanders into the arena.

    ENGINE_DIR holds matches.jsonl, and may hold standings.json, replays/ and commanders/.
    Prompts, plans and messages stay out unless the `harvest: {publish: ...}` setting names them.

    \b
    Examples:
      placings harvest ../engine/output
      placings harvest ../engine/output --commit
      placings harvest ../engine/output --reprice
    """
    from placings.harvest import run
    from placings.harvest.summary import cost_line, summary

    with terminal.reporting() as report:
        done = run.harvest(arena, engine_dir, report, reprice=reprice, commit=commit)
    if reprice:
        for change in done.cost_changes:
            terminal.emit(cost_line(change))
    terminal.say("\n".join(summary(done, commit)))


@click.command("prices")
@click.argument("source", required=False)
@config_option
@click.option("--write", is_flag=True, help="Fill in missing prices. Never changes one you gave.")
def compare_prices(arena: "Arena", source: str | None, write: bool) -> None:
    """Compare pricing.json with OpenRouter's model list.

    SOURCE is the list's URL or a saved copy of it; by default, OpenRouter's own address.

    \b
    Examples:
      placings prices
      placings prices models.json --write
    """
    from placings.cli.tables import aligned
    from placings.harvest import prices

    with terminal.reporting() as report:
        listed = prices.read_model_list(source or prices.MODELS_URL)
        comparisons = prices.compare_prices(arena, listed, report)
        if write:
            prices.fill_prices(arena, comparisons)
    if not comparisons:
        terminal.say("No models to compare: neither pricing.json nor any seat's usage names one.")
        return
    columns = prices.table(comparisons, write)
    terminal.emit(aligned(columns, left=columns))
    terminal.say("\n".join(prices.summary(comparisons, write)))


@click.command("next")
@arena_options
@click.option(
    "-n",
    "tables",
    type=click.IntRange(1, limits.TABLES),
    default=10,
    show_default=True,
    metavar="N",
    help="How many games to plan.",
)
@click.option(
    "--seats",
    type=click.IntRange(2, limits.SEATS_PER_GAME),
    metavar="K",
    help="Seats in each game.  [default: the arena's usual number]",
)
@click.option(
    "--sides",
    callback=side_sizes,
    metavar="SIZES",
    help="Seats on each side, as in 2v2 or 2v5.  [default: the arena's usual sides]",
)
@click.option("--only", multiple=True, metavar="NAME", help="Seat only these players. Repeatable.")
@click.option("--without", multiple=True, metavar="NAME", help="Leave a player out. Repeatable.")
@click.option("--add", multiple=True, metavar="NAME", help="A player with no game yet. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for a scheduler.")
def next_games(
    arena: "Arena",
    tables: int,
    seats: int | None,
    sides: list[int],
    only: tuple[str, ...],
    without: tuple[str, ...],
    add: tuple[str, ...],
    as_json: bool,
) -> None:
    """Choose the games that would teach the board most.

    \b
    Examples:
      placings next
      placings next -n 20 --seats 4 --add new-model --without retired-model
      placings next --sides 2v2
      placings next --json > tables.json
    """
    import msgspec

    from placings.board.schedule import schedule
    from placings.cli.tables import schedule_text

    if sides and seats not in (None, sum(sides)):
        raise click.UsageError(f"--sides makes {sum(sides)} seats, but --seats says {seats}.")
    with terminal.reporting() as report:
        games = arena.read_games(report)
        board = arena.with_settings(bootstrap=0, ratings_by=[]).board(games, report)
        planned = schedule(board, tables, seats, only, without, add, sides)
    if as_json:
        terminal.emit_json(msgspec.json.format(msgspec.json.encode(planned)))
    else:
        terminal.emit(schedule_text(planned))
