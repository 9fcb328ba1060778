"""The rules of a result: finishing order, winner, forfeits, and which games count."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import get_args

import msgspec
import numpy as np

from placings.games.chronology import dates_of
from placings.games.names import coded_labels
from placings.games.selection import filtered_out
from placings.games.sides import Sides
from placings.games.table import Column, Games
from placings.games.types import NO, NOTHING, YES, Exclusion
from placings.settings import Settings
from placings.support.arrays import Bools, Floats, Ints, places_within, spans
from placings.support.report import Report
from placings.support.wording import counted

EXCLUSIONS: tuple[Exclusion, ...] = get_args(Exclusion)
_DECLARED_WINNER, _MEASURED, _UNMEASURED, _ELIMINATED, _FORFEITED = range(5)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each seat has its side's place, forfeit and win."""

    exclusion: Ints  # per game: 0 if it is rated, else 1 + its reason's index in EXCLUSIONS
    rated: Bools  # per game
    weight: Floats  # per game, as the arena gave it
    share_played: Floats  # per game, before its first forfeit: the weight of its played order
    draw: Bools  # per game: every side tied
    side: Ints  # per seat: as `Sides` numbers them
    place: Ints  # per seat, in the full order; 0 where the game has no result
    forfeited: Bools  # per seat
    winner: Bools  # per seat

    def excluded_counts(self) -> dict[Exclusion, int]:
        counts = np.bincount(self.exclusion, minlength=len(EXCLUSIONS) + 1)[1:].tolist()
        return {reason: count for reason, count in zip(EXCLUSIONS, counts, strict=True) if count}

    def excluded_column(self) -> Column:
        return np.array([None, *EXCLUSIONS], object)[self.exclusion]


def outcomes_of(games: Games, settings: Settings, report: Report | None = None) -> Outcomes:
    """Decide each game's order and winner, and whether it is rated."""
    versions = _by_version(games)
    sides, quitters = Sides.of(versions), forfeits(games)
    table = sides.table(quitters, settings)
    forfeited = forfeits(table)
    place = full_order(table, forfeited, settings.lower_is_better)
    all_tied = table.per_game(np.maximum, place) == 1
    no_result = ~_has_result(table) | (all_tied & table.per_game(np.logical_and, forfeited))
    place[no_result[table.game_of_seat]] = 0

    void = (
        games.column("void").astype(bool) if "void" in games.columns else np.zeros(len(games), bool)
    )
    filtered = filtered_out(games, settings, report)
    before = _before(games, settings, ~void & ~filtered)
    reasons = [void, before, filtered, _unopposed(versions), _unopposed(table), no_result]
    exclusion = np.select(reasons, range(1, len(EXCLUSIONS) + 1), 0)
    rated = exclusion == 0
    sides.refuse_mixed_results(quitters, rated)
    winner = winners(table, place, forfeited) & (place > 0)
    weight = np.nan_to_num(games.column("weight"), nan=1)
    played, draw = _share_played(table, forfeited, rated), all_tied & ~no_result
    side = sides.of_seat
    return Outcomes(
        exclusion, rated, weight, played, draw, side, place[side], forfeited[side], winner[side]
    )


def check_team_scores(games: Games, outcomes: Outcomes, settings: Settings, report: Report) -> None:
    """Stop if a result depends on whether team-mates' equal scores are the side's or each one's.

    That is in doubt only where team-mates' scores differ in some other game.
    """
    sides = Sides(games, outcomes.side)
    if sides.are_solo or settings.team_score == "sum":
        return
    individual = np.flatnonzero(sides.have_individual_scores & outcomes.rated)
    if len(individual) == 0:
        return
    example = games.problem(individual[0], None, "", "").location
    if settings.team_score == "shared":
        report.warn(
            f"{example}: team-mates' scores differ, though `team_score` is shared. They are added"
            f" up in {counted(len(individual), 'such game')}."
        )
        return
    summed = sides.table(forfeits(games), msgspec.structs.replace(settings, team_score="sum"))
    place = full_order(summed, forfeits(summed), settings.lower_is_better)[outcomes.side]
    games.refuse(
        games.per_game(np.logical_or, place != outcomes.place) & outcomes.rated,
        "score",
        "is the same for team-mates, and adding theirs up would change the result. "
        f"At {example} they have scores of their own",
        "Set `team_score: shared` if equal scores are the side's, or `team_score: sum`.",
    )


def stated_places(games: Games, outcomes: Outcomes, settings: Settings) -> tuple[Bools, Bools]:
    """The games that have only places, and those whose other results would give other places."""
    columns = {field: column for field, column in games.columns.items() if field != "place"}
    sides = Sides(replace(games, columns=columns), outcomes.side)
    rest = sides.table(forfeits(games), settings)
    placed, measured = games.per_game(np.maximum, outcomes.place) > 0, _has_result(rest)
    if "place" not in games.columns or not measured.any():
        return placed & ~measured, np.zeros(len(games), bool)
    order = full_order(rest, forfeits(rest), settings.lower_is_better)
    differs = order[outcomes.side] != outcomes.place
    return placed & ~measured, placed & measured & games.per_game(np.logical_or, differs)


def with_voids(games: Games, reasons: Mapping[str, str]) -> Games:
    """Mark the games that the `void` setting lists."""
    void = games.column("void").copy()
    for index, game_id in enumerate(games.column("id").tolist()):
        if game_id in reasons:
            # Such a word would not be read back as a reason, and some not even as void.
            is_flag = reasons[game_id].strip().lower() in YES | NO | NOTHING | {""}
            void[index] = is_flag or reasons[game_id]
    return games.with_columns(void=void)


def _before(games: Games, settings: Settings, needed: Bools) -> Bools:
    if settings.since is None:
        return np.zeros(len(games), bool)
    return dates_of(games, needed, "since") < np.datetime64(settings.since.utc(settings.timezone))


def _by_version(games: Games) -> Games:
    """The games with each version as a player, since one player's versions can be opponents."""
    if "version" not in games.columns:
        return games
    codes, labels = coded_labels(games.column("version"))
    return replace(games, player=games.player * (len(labels) + 1) + codes)


def _unopposed(games: Games) -> Column:
    """The games in which every seat has the same player."""
    return np.equal(*(games.per_game(end, games.player) for end in (np.minimum, np.maximum)))


def _has_result(games: Games) -> Column:
    known = marked_won(games)
    for field in ("place", "score", "round_wins", "eliminated_turn", "dropped_turn"):
        if field in games.columns:
            known = known | ~np.isnan(games.column(field))
    return games.per_game(np.logical_or, known)


def _share_played(games: Games, forfeited: Bools, rated: Bools) -> Floats:
    """The share of each game that was played before its first forfeit."""
    if not forfeited.any():
        return np.ones(len(games))
    first_drop = games.per_game(np.fmin, np.where(forfeited, games.column("dropped_turn"), np.nan))
    turns = games.column("turns")
    turns = np.where(np.isnan(turns), games.column("turn_cap"), turns)
    abandoned = ~np.isnan(first_drop)
    games.refuse(
        abandoned & rated & np.isnan(turns),
        "turns",
        "missing, so the share of the game before its forfeit is unknown",
        "Add `turns` or `turn_cap` to the game.",
    )
    share = np.divide(first_drop, turns, out=np.zeros(len(games)), where=turns > 0)
    return np.where(abandoned, np.clip(share, 0, 1), 1.0)


def forfeits(games: Games) -> Bools:
    """Seats that dropped out while they were still in the game."""
    dropped = games.column("dropped_turn")
    return ~np.isnan(dropped) & ~(games.column("eliminated_turn") <= dropped)


def full_order(games: Games, forfeited: Bools, lower_is_better: bool) -> Ints:
    """Each seat's place (1, 1, 3 for a tie), with forfeits put back among those who played on."""
    played = _played_order(games, forfeited, lower_is_better)
    if not forfeited.any():
        return played
    quitters = np.flatnonzero(forfeited)
    game = games.game_of_seat[quitters]
    dropped = games.column("dropped_turn")
    rival = spans(games.offsets[game], games.sizes[game])
    quitter = np.repeat(quitters, games.sizes[game])
    still_in = ~forfeited[rival] & ~(games.column("eliminated_turn")[rival] < dropped[quitter])
    below = np.where(forfeited, 0, played)
    np.maximum.at(below, quitter[still_in], played[rival[still_in]])
    return places_within([below, forfeited, np.where(forfeited, -dropped, 0)], games.offsets)


def winners(games: Games, place: Ints, forfeited: Bools) -> Bools:
    """The seat credited with each game's win, if just one has the best claim."""
    claim = ~forfeited & (place == 1)
    if "round_wins" in games.columns:
        rounds = np.where(forfeited, np.nan, games.column("round_wins"))
        most = rounds == games.per_game(np.fmax, rounds)[games.game_of_seat]
        claim = np.where(_in_game(games, most), most, claim)
    if "won" in games.columns:
        marked = ~forfeited & marked_won(games)
        claim = np.where(_in_game(games, marked), marked, claim)
    claims = games.per_game(np.add, claim.astype(np.int64))
    winner: Bools = claim & (claims == 1)[games.game_of_seat]
    return winner


def marked_won(games: Games) -> Bools:
    if "won" not in games.columns:
        return np.zeros(len(games.player), bool)
    return games.column("won").astype(bool)


def _played_order(games: Games, forfeited: Bools, lower_is_better: bool) -> Ints:
    """Places among the seats that did not forfeit. Forfeits tie after them."""
    place, rounds = games.column("place"), games.column("round_wins")
    fell = games.column("eliminated_turn")
    score = games.column("score") if lower_is_better else -games.column("score")
    placed = ~np.isnan(place) & ~forfeited
    survived = np.isnan(fell) & ~forfeited

    measure = np.where(_in_game(games, survived & ~np.isnan(score)), score, -rounds)
    measure = np.where(_in_game(games, placed), place, measure)
    declared = marked_won(games) & ~_in_game(games, ~np.isnan(rounds))
    tier = np.select(
        [forfeited, placed, declared, ~survived, ~np.isnan(measure)],
        [_FORFEITED, _MEASURED, _DECLARED_WINNER, _ELIMINATED, _MEASURED],
        _UNMEASURED,
    )
    within_tier = np.select([tier == _MEASURED, tier == _ELIMINATED], [measure, -fell], 0)
    return places_within([tier, within_tier], games.offsets)


def _in_game(games: Games, seats: Bools) -> Column:
    """For each seat, whether its game has any of `seats`."""
    if seats.all() or not seats.any():
        return seats
    return games.per_game(np.logical_or, seats)[games.game_of_seat]
