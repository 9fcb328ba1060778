"""The calibration tables and the forecaster's scores, as they are published."""

from msgspec.structs import asdict

from placings.board.rated import Rated
from placings.board.schema import Bucket, Check, ForecastScores, Rival, Verdict
from placings.rating import GAP_EDGES, Fit, Reliability
from placings.settings.types import EloSettings
from placings.support.arrays import Bools, Floats, Ints

FEWEST_GAMES_FOR_A_VERDICT = 20


def calibration_table(fit: Fit | None) -> list[Bucket]:
    empty: list[Reliability | None] = [None] * len(GAP_EDGES)
    own, held_out = fit.validation.calibration() if fit else (empty, empty)
    gaps = zip(GAP_EDGES, (*GAP_EDGES[1:], None), strict=True)
    return [
        Bucket(**asdict(_check(row)), gap=gap, held_out=_check(unseen))
        for gap, row, unseen in zip(gaps, own, held_out, strict=True)
    ]


def forecast_scores(
    fit: Fit | None, rated: Rated, rule: EloSettings, position: Ints
) -> ForecastScores | None:
    """Elo gets the same games as the forecaster, unless some have no order of play."""

    def elo_from(seen: Bools) -> Floats:
        final = rated.elo(rule, position, seen).run.final
        return rated.results.side_means(final[rated.results.player])

    has_elo = rated.in_sequence.all() and len(rated.names) > 1
    if not (scores := fit and fit.validation.scores(elo_from if has_elo else None)):
        return None
    coin, elo = (
        own and Rival(*(round(x, 4) + 0.0 for x in own)) for own in (scores.coin, scores.elo)
    )
    assert coin
    return ForecastScores(scores.games, scores.pairs, round(scores.forecaster, 4), coin, elo)


def _check(row: Reliability | None) -> Check:
    if row is None:
        return Check(0, 0, None, None, None, None, "too_few")
    predicted, actual, low, high = (
        round(float(share), 4) for share in (row.predicted, row.actual, row.low, row.high)
    )
    verdict: Verdict = "inside" if low <= predicted <= high else "outside"
    if row.games < FEWEST_GAMES_FOR_A_VERDICT:
        verdict = "too_few"
    return Check(row.pairs, row.games, predicted, actual, low, high, verdict)
