"""Why a site failed to verify: another method, files of two builds, or an alteration."""

import msgspec

from placings.board.board import Board
from placings.board.schema import METHOD, SCHEMA, RatingsDocument, Run
from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.publish.built_site import GAMES, RATINGS, BuiltSite, Method
from placings.publish.verify.differences import Difference
from placings.support.version import __version__
from placings.support.wording import counted, listed, quoted

_STANDINGS = "api/standings.json"
_TWO_BUILDS = "These look like files from different builds, which is no sign of tampering"


class _Standings(msgspec.Struct):
    """A second file that names its run, which shows if two builds are mixed."""

    run: Run


class Mismatch(PlacingsError):
    """The verdict, then the differences."""

    def __init__(self, site: BuiltSite, verdict: str, problems: list[Problem]) -> None:
        fix = (
            "If the site has just been deployed, try again: Pages caches each file for 10 minutes."
        )
        heading = Problem(verdict, fix=fix if site.is_remote else None)
        super().__init__(heading, *problems[:MOST_PROBLEMS], total=1 + len(problems))


def other_method(site: BuiltSite, schema: int, run: Method) -> PlacingsError:
    message = (
        f"has a different method version, {quoted(run.method)} with schema {schema}; placings "
        f"{__version__} has {METHOD!r} with schema {SCHEMA}. Nothing was compared."
    )
    fix = f"Verify it with the version of placings that built it, {quoted(run.version)}."
    return PlacingsError(Problem(message, site.name(RATINGS), fix=fix))


def other_build(site: BuiltSite, path: str, found: list[Difference]) -> Mismatch:
    """For a file or page from another run than `ratings.json`."""
    problems = [
        Problem(f"is {quoted(d.published)}, not {quoted(d.refit)}", site.name(path), field=d.field)
        for d in found
        if d.path[0] == "run"
    ]
    return Mismatch(site, f"{_TWO_BUILDS}: {path} and {RATINGS} name different runs.", problems)


def files_disagree(site: BuiltSite, problems: list[Problem]) -> Mismatch:
    """For files that name no run, so that a cached one looks just like an edited one."""
    verdict = "A figure was altered: the API's files disagree."
    if site.is_remote:
        verdict = "The API's files disagree: they are from different builds, or one was edited."
    return Mismatch(site, verdict, problems)


def explain_games(
    site: BuiltSite,
    document: RatingsDocument,
    board: Board,
    stamps: list[tuple[int, Difference]],
    figures: list[Difference],
) -> Mismatch:
    """For a `ratings.json` that does not follow from `games.jsonl`, or games at odds with it."""
    problems = [Problem(str(d), site.name(RATINGS), field=d.field) for d in figures]
    standings = site.find(_STANDINGS)
    other = standings and site.decode(standings, _STANDINGS, _Standings).run
    if other and other.refit_at != document.run.refit_at:
        times = " and ".join(f"{run.refit_at:%Y-%m-%d %H:%M:%S}" for run in (document.run, other))
        return Mismatch(site, f"{_TWO_BUILDS}: they were refit at {times}.", problems[:3])
    if stamps:
        return _altered_game(site, board, stamps, problems)
    same_hash = document.run.input_hash == board.document.run.input_hash
    stated = document.run.games + sum(document.excluded.values())
    if not same_hash and stated != len(board.games):
        sizes = f"games.jsonl is sound, but has {counted(len(board.games), 'game')}, not {stated:,}"
        verdict = f"{_TWO_BUILDS}: {sizes}. If that lasts, the newest games were added or removed."
        return Mismatch(site, verdict, problems[:3])
    if other and (changed := _changed_settings(document.run, other)):
        verdict = f"A setting was altered: {RATINGS} and {_STANDINGS} differ in {listed(changed)}."
        return Mismatch(site, verdict, problems)
    if not same_hash:
        verdict = "The games do not have the published hash. A game or the hash was altered"
        return Mismatch(site, f"{verdict}, or a later build corrected a game.", problems)
    if all(difference.path[0] == "excluded" for difference in figures):
        verdict = "The count of games left out was altered, or a later build left out more."
        return Mismatch(site, verdict, problems)
    if all(difference.path[-1] in ("last_played", "version") for difference in figures):
        verdict = "A date or a version was altered, in a game or in a player's row."
        return Mismatch(site, verdict, problems)
    verdict = "A figure was altered: the games have the published hash, but give other numbers."
    return Mismatch(site, verdict, problems)


def _changed_settings(one: Run, other: Run) -> list[str]:
    ours, theirs = (msgspec.structs.asdict(run.settings) for run in (one, other))
    return [name for name in ours if ours[name] != theirs[name]]


def _altered_game(
    site: BuiltSite, board: Board, stamps: list[tuple[int, Difference]], figures: list[Problem]
) -> Mismatch:
    """For games whose published places or Elo do not follow from them. No build does that."""
    first = stamps[0][0]
    own = [Problem(str(d), site.name(GAMES), first + 1, d.field) for n, d in stamps if n == first]
    ids = board.download.column("id")
    game = f"game {quoted(ids[first])}" if first < len(ids) else "the last game"
    verdict = f"A game or a setting was altered: the games first contradict themselves at {game}."
    return Mismatch(site, verdict, own + figures)
