"""From games and settings to a board."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from msgspec.structs import replace

from placings.board.board import Board
from placings.board.careers import Careers, careers_of
from placings.board.covariates import clusters, covariates, equally_weighted
from placings.board.cycles import cycle_note, strongest_cycle
from placings.board.effects import adjusted_effects, report_unadjusted
from placings.board.forecasts import calibration_table
from placings.board.rated import EloStamps, Rated, input_hash, rated_games, run_id
from placings.board.schema import METHOD, SCHEMA, DriftReason, RatingsDocument, Run, RunSettings
from placings.board.standings import standings
from placings.errors import PlacingsError, Problem
from placings.games.chronology import in_time_order, refuse_future
from placings.games.ids import with_ids
from placings.games.names import alias_targets, final_key, name_key, name_slug, with_final_names
from placings.games.pricing import Pricing, priced, with_labels
from placings.games.privacy import (
    labels_only,
    refuse_addresses_as_names,
    report_held_back,
    with_numbered_groups,
)
from placings.games.rules import check_team_scores, outcomes_of, with_voids
from placings.games.scoring import with_scores
from placings.games.selection import explicit, select
from placings.games.table import Games
from placings.rating import Fit, Model, NotConverged, Unbounded
from placings.settings import BoardSettings, Settings
from placings.settings.types import columns_of
from placings.support.report import Report
from placings.support.version import __version__
from placings.support.wording import listed, nearest, quoted


def make_board(
    games: Games, settings: Settings, report: Report, pricing: Pricing | None = None
) -> Board:
    """The main board. Games with no id get one only if the settings need it."""
    games = prepared(games, settings, report, pricing)
    return _board(None, games, settings, _anchor(games, settings), report)


def make_boards(
    games: Games, settings: Settings, report: Report, pricing: Pricing | None = None
) -> list[Board]:
    """The main board, then each of the `boards` setting, with only what may be published."""
    _check_board_names(settings)
    games = prepared(with_ids(games), settings, report, pricing)
    refuse_addresses_as_names(games, settings)
    games, held_back = labels_only(games, settings)
    games = with_numbered_groups(games, settings)
    report_held_back(held_back, report)
    anchor = _anchor(games, settings)
    main = _board(None, games, settings, anchor, report)
    return [main, *(_sub_board(b, games, settings, anchor, report) for b in settings.boards)]


def _sub_board(
    board: BoardSettings, games: Games, settings: Settings, anchor: str | None, report: Report
) -> Board:
    """One of the `boards` setting. Its warnings become notes: a season may well lack a faction."""
    label, board_report = f"Board {quoted(board.name)}", Report()
    try:
        chosen = select(games, board, settings, report)
        board_settings = replace(
            settings, since=board.since or settings.since, where=explicit(settings.where)
        )
        if board.until:  # a closed season keeps its champion
            board_settings = replace(board_settings, retired=[])
        return _board(board.name, chosen, board_settings, anchor, board_report)
    except PlacingsError as error:
        problems = (p._replace(message=f"{p.message} ({label})") for p in error.problems)
        raise PlacingsError(*problems) from None
    finally:
        for text in board_report.notes + board_report.warnings:
            report.note(f"{label}: {text}")


def prepared(games: Games, settings: Settings, report: Report, pricing: Pricing | None) -> Games:
    """The games with the settings' voids, names and scores, and their costs."""
    if settings.void:
        games = with_voids(with_ids(games), settings.void)
        if unknown := sorted(settings.void.keys() - set(games.column("id").tolist())):
            fix = "Remove the entry, or correct its id: the game that it meant may now be rated."
            raise PlacingsError(
                Problem(f"no game has the id {listed(unknown)}", field="void", fix=fix)
            )
    games = with_final_names(games, settings.aliases, report)
    games = with_scores(games, settings.scoring, report)
    return games if pricing is None else priced(games, with_labels(pricing, games), report)


def _board(
    name: str | None, games: Games, settings: Settings, anchor: str | None, report: Report
) -> Board:
    """Put the games in order, decide their outcomes, fit them, and make the rows."""
    games, position = in_time_order(games, report)
    outcomes = outcomes_of(games, settings, report)
    refuse_future(games, outcomes.rated)
    check_team_scores(games, outcomes, settings, report)
    rated = rated_games(games, outcomes)
    if settings.equal_weight and len(rated.games):
        rated = equally_weighted(games, rated, settings.equal_weight, report)
    if anchor is not None and anchor not in rated.index_of:
        report.note(f"The anchor {quoted(anchor)} has no rated game yet, so ratings average 1500.")
        anchor = None
    if settings.rating == "elo" and not rated.in_sequence.all():
        message = "counted results have no order of play, so Elo cannot rank them"
        raise PlacingsError(Problem(message, field="rating", fix="Remove the setting."))
    elo = rated.elo(settings.elo, position)
    careers = careers_of(games, rated, settings, report)
    fit, players = None, []
    with _explaining_no_fit(rated.names):
        if len(rated.games):
            model = _model(games, rated, careers, settings, anchor, report)
            if model.anchor is not None:
                careers.inactive[model.anchor] = False
            fit = model.fit(settings.prior, settings.bootstrap, settings.drift)
            report_unadjusted(fit, settings.adjust_for, report)
            if not settings.drift and fit.shows_change():
                report.note(
                    "The results change with time. If the players can get better or worse, set"
                    " `drift: auto` to rate them as they are now."
                )
            players = standings(
                games, outcomes, rated, fit, elo.final, careers, model.clusters, settings, report
            )
        calibration = calibration_table(fit)
    if cycle := strongest_cycle(rated, fit):
        report.note(cycle_note(cycle))
    document = RatingsDocument(
        schema=SCHEMA,
        run=_run(rated, fit, elo, careers, settings, anchor),
        excluded=outcomes.excluded_counts(),
        players=players,
        calibration=calibration,
        effects=adjusted_effects(fit) if fit else {},
        cycle=cycle,
    )
    return Board(name, settings, document, games, outcomes, rated, fit, elo, careers, position)


def _model(
    games: Games,
    rated: Rated,
    careers: Careers,
    settings: Settings,
    anchor: str | None,
    report: Report,
) -> Model:
    return Model(
        rated.results,
        rated.names,
        covariates(games, rated, [*settings.adjust_for, "size"], required=True),
        None if anchor is None else rated.index_of[anchor],
        settings.anchor_rating,
        careers.timeline,
        clusters(games, rated, settings.resample_by, report),
        is_reweighted=bool(settings.equal_weight),
    )


@contextmanager
def _explaining_no_fit(names: list[str]) -> Iterator[None]:
    """Turn a fit's failure into an error that says what to change."""
    try:
        yield
    except Unbounded as error:
        players = listed((names[player] for player in error.players), most=20)
        message = f"at 0 there is no finite rating for {players}: they only win or only lose"
        fix = "Use a prior above 0 (the default is 1), or leave those players' games out."
        problem = Problem(f"{message} against the rest", field="prior", fix=fix)
        raise PlacingsError(problem) from None
    except NotConverged:
        fix = "Raise `prior` (the default is 1): a perfect record has no finite fit without it,"
        fix += " and partners who never part have no single one."
        raise PlacingsError(Problem("the ratings did not converge", fix=fix)) from None


def _run(
    rated: Rated,
    fit: Fit | None,
    elo: EloStamps,
    careers: Careers,
    settings: Settings,
    anchor: str | None,
) -> Run:
    """The record of this refit, with the settings as they took effect."""
    targets = alias_targets(settings.aliases)
    unfitted_prior = 1.0 if settings.prior == "auto" else settings.prior
    in_effect = RunSettings(
        rating=settings.rating,
        anchor=anchor,
        anchor_rating=settings.anchor_rating,
        since=settings.since and str(settings.since),
        lower_is_better=settings.lower_is_better,
        provisional_below=settings.provisional_below,
        prior=fit.prior if fit else unfitted_prior,
        bootstrap=fit.refits if fit else 0,
        adjust_for=sorted(set(settings.adjust_for), reverse=True),
        elo=settings.elo,
        drift=(fit.drift if fit else 0) if settings.drift == "auto" else settings.drift,
        inactive_after=str(settings.inactive_after),
        retired=[targets.get(name_key(name), name) for name in settings.retired],
        timezone=settings.timezone and str(settings.timezone),
        where=settings.where,
        without=[targets.get(name_key(name), name) for name in settings.without],
        ratings_by=list(dict.fromkeys(settings.ratings_by)),
        team_score=settings.team_score,
        resample_by=settings.resample_by,
        equal_weight=settings.equal_weight,
        columns=["mean_score"] if "mean_score" in columns_of(settings) else None,
    )
    games, why = len(rated.games), _drift_reason(fit, careers, settings)
    of_games = input_hash(rated, fit)
    of_run = run_id(of_games, in_effect, elo.final)
    return Run(METHOD, _now(), games, of_games, __version__, in_effect, why, of_run)


def _drift_reason(fit: Fit | None, careers: Careers, settings: Settings) -> DriftReason:
    if fit is None or careers.timeline.day is None:
        return "undated"
    if not fit.can_drift:
        return "nothing_to_drift"
    return "evidence" if settings.drift == "auto" else "set"


def _anchor(games: Games, settings: Settings) -> str | None:
    """The anchor's final name."""
    if settings.anchor is None or len(games) == 0:
        return None
    key = final_key(settings.anchor, alias_targets(settings.aliases))
    for name in games.names:
        if name_key(name) == key:
            return name
    near = nearest(settings.anchor, games.names, 3)
    fix = f"Did you mean {listed(near)}?" if near else f"Name one of {listed(games.names)}."
    raise PlacingsError(
        Problem(f"{quoted(settings.anchor)} is in no game", field="anchor", fix=fix)
    )


def _check_board_names(settings: Settings) -> None:
    slugs = [name_slug(board.name) for board in settings.boards]
    for board, slug in zip(settings.boards, slugs, strict=True):
        if slugs.count(slug) > 1:
            message = f"two boards are named {quoted(board.name)}"
            raise PlacingsError(Problem(message, field="boards", fix="Rename one."))


def _now() -> datetime:
    """The build's time, which `SOURCE_DATE_EPOCH` fixes for a reproducible site."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now(UTC).replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        message, fix = f"{quoted(epoch)} is not a time", "Set it to whole seconds since 1970."
        raise PlacingsError(Problem(message, field="SOURCE_DATE_EPOCH", fix=fix)) from None
