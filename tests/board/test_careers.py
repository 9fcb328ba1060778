import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from benchmarks.change import checkpoint_coverage, learning_curve
from tests.arenas import lines
from tests.rating.strategies import orders, ratings
from tests.rating.test_drift import dated


def versioned(*lines):
    """Games in finishing order from lines such as "a@v2 b"."""
    games = orders(*lines)
    for seat in (seat for game in games for seat in game["seats"]):
        seat["player"], _, version = seat["player"].partition("@")
        seat |= {"version": version} if version else {}
    return games


def labels(games):
    return [own.version for own in placings.rate(games).versions["a"]]


def test_the_board_shows_the_newest_version_and_the_anchor_is_the_first():
    games = versioned(*["b a@old", "a@old b"] * 20, *["a@new b"] * 30, *["b a@new"] * 3)
    board = placings.rate(games, anchor="a")
    old, new = board.versions["a"]
    row = board.standing_of["a"]
    assert (old.rating, old.low, old.high, old.games, old.step) == (1500, 1500, 1500, 40, None)
    assert (row.version, row.rating, row.low, row.games) == ("new", new.rating, new.low, 73)
    assert new.step.clear and new.step.points == pytest.approx(new.rating - 1500, abs=0.11)
    assert board.standing_of["b"].version is None and "b" not in board.versions


def test_a_new_version_starts_near_the_last_one():
    games = versioned(*["a@1 b"] * 40, *["b a@1"] * 10, "b a@2")
    first, second = placings.rate(games, anchor="b").versions["a"]
    assert not second.step.clear and 1600 < second.rating < first.rating


def test_versions_of_one_player_can_be_opponents():
    board = placings.rate(versioned("a@2 a@1", "a@2 a@2", "a@2 a@1", "a@2 b"))
    assert [game.excluded for game in board.games] == [None, "one_player", None, None]
    assert board.versions["a"][1].step.points > 0
    assert (board.standing_of["a"].games, board.standing_of["a"].elo) == (3, 1012)


def test_a_prior_can_be_chosen_where_one_player_plays_only_itself():
    board = placings.rate(versioned(*["a@2 a@1"] * 20), prior="auto")
    assert board.document.run.settings.prior < 1


def test_one_version_each_changes_nothing():
    board = placings.rate(versioned("a@1 b@7", "b@7 c", "a@1 c"))
    assert ratings(board) == ratings(placings.rate(orders("a b", "b c", "a c")))
    assert board.standing_of["b"].version == "7"


def test_versions_go_by_first_appearance_or_by_their_numbers():
    assert labels(versioned("a@zeta b", "a@alpha b", "a b")) == [None, "zeta", "alpha"]
    assert labels(versioned("a@v1.10 a@v1.9", "a@v1.2 b")) == ["v1.2", "v1.9", "v1.10"]
    late = versioned("a@v1 b", "a@v2 b", "a@v0 b")
    assert labels(dated(late, [0, 100, 200])) == ["v0", "v1", "v2"]


def test_commit_hashes_go_by_first_appearance():
    hashes = ["9f3a120", "2f8a771", "9041377", "3077120"]
    assert labels(versioned(*(f"a@{own} b" for own in hashes))) == hashes
    assert labels(versioned("a@2000000 b", "a@1000000 b")) == ["1000000", "2000000"]


def test_a_label_of_another_kind_does_not_reorder_the_rest():
    games = versioned("a@v2 b", "a@v1 b", "a@final b", "a@v0 b", "a@v3 b")
    assert labels(games) == ["v0", "v1", "v2", "final", "v3"]


def test_versions_out_of_order_of_number_are_noted(caplog):
    with caplog.at_level("INFO"):
        labels(dated(versioned("a@5000 b", "a@1000 b"), [0, 1]))
    assert "'5000'" in caplog.text


def test_a_player_with_one_version_does_not_drift_whatever_the_others_do():
    games = versioned(*["a@1 b", "b c@1"] * 10, *["b a@1", "c@1 b"] * 10, "c@2 b")
    for count in (40, 41):
        board = placings.rate(dated(games[:count], range(0, 410, 10)), drift=300)
        assert len({point.rating for point in board.history["a"]}) == 1
        assert len({point.rating for point in board.history["b"]}) > 1


def test_a_first_version_leaves_the_drift_of_the_games_before_it():
    games = dated(versioned(*["a b", "b c"] * 10, *["b a", "c b"] * 10, "a@1 b"), range(0, 410, 10))
    games[-1]["weight"] = 0.001
    before, after = (placings.rate(own, drift=300, anchor="c") for own in (games[:-1], games))
    blank, first = after.versions["a"]
    assert (blank.version, blank.games, first.games) == (None, 20, 1)
    assert blank.rating == pytest.approx(before.standing_of["a"].rating, abs=10)
    assert [point.played for point in after.history["a"]] == [1, 21]


def test_a_second_version_leaves_the_others_their_bootstrap():
    games = versioned(*["a@1 b", "b c", "c a@1"] * 5, "a@2 b")
    assert placings.rate(games).document.run.settings.bootstrap == 1000


def test_a_result_dated_in_the_future_is_a_bad_row(tmp_path):
    games = dated(orders("a b", "b c", "c a"), range(3))
    games[1]["finished_at"] = "2205-01-02"
    with pytest.raises(placings.PlacingsError) as raised:
        placings.rate(games)
    assert [(own.line, own.field) for own in raised.value.problems] == [(2, "finished_at")]
    with pytest.raises(placings.PlacingsError, match="future"):
        placings.record(tmp_path / "games.jsonl", games[1])
    assert not (tmp_path / "games.jsonl").exists()
    fixture = games[1] | {"seats": [{"player": "b"}, {"player": "c"}]}
    assert placings.rate([games[0], fixture, games[2]]).document.run.games == 2


def test_today_in_any_time_zone_is_not_the_future():
    today_in_kiribati = (datetime.now(UTC) + timedelta(hours=14)).replace(tzinfo=None)
    (game,) = orders("a b")
    assert placings.rate([game | {"finished_at": today_in_kiribati.isoformat()}]).players


def test_one_undated_game_changes_neither_who_is_inactive_nor_the_order_of_the_rest():
    games = dated(orders("b c", "old b", "c b", "b c"), [900, 0, 901, 902])
    before, after = placings.rate(games), placings.rate(games + orders("x y"))
    assert after.standing_of["old"].status == "inactive"
    assert [after.standing_of[row.player].elo for row in before.players] == [
        row.elo for row in before.players
    ]
    assert after.standing_of["x"].last_played is None


def test_a_closed_season_keeps_its_retired_champion(tmp_path):
    games = dated(orders(*["a b"] * 12), range(12))
    (tmp_path / "games.jsonl").write_text(lines(games))
    boards = [{"name": "First", "until": "2025-01-08"}]
    built = placings.build(tmp_path, retired="a", boards=boards, bootstrap=0)
    assert [board.standing_of["a"].rank for board in built.boards] == [None, 1]


def test_predictions_take_the_files_names_and_refuse_an_old_version():
    games, pattern = orders(*["a-v2 b"] * 5, "b a-v1"), r"(.+)-v(?P<version>\d+)"
    board = placings.rate(games, player_pattern=pattern)
    assert board.predict(["a-v2", "b"]) == board.predict(["a", "b"]) != board.predict(["z", "b"])
    with pytest.raises(placings.PlacingsError, match="only in its newest version, '2'"):
        board.predict(["a-v1", "b"])


def test_shuffled_checkpoints_give_the_same_curve():
    rng = np.random.default_rng(1)
    games = sim.checkpoint_games(rng, learning_curve(rng, 60), 10)
    shuffled = random.Random(1).sample(games, len(games))
    assert placings.rate(games).versions == placings.rate(shuffled).versions


@pytest.mark.statistical
def test_two_hundred_checkpoints_have_true_steps_and_gains():
    steps, gains = checkpoint_coverage(40, arenas=8, seed=7)
    assert steps >= 0.9 and gains >= 0.9


def test_players_without_versions_drift_beside_those_with_them():
    games = versioned(*["a@1 b", "b c"] * 10, *["a@2 b", "c b"] * 10)
    board = placings.rate(dated(games, range(0, 400, 10)), drift=300, anchor="c")
    assert len({point.rating for point in board.history["a"]}) == 2
    path = [point.rating for point in board.history["b"]]
    assert path[0] > 1500 > path[-1]


def statuses(days, **settings):
    games = dated(orders(*["old b"] * 5, "brief b", *["c b"] * 5), [0] * 6 + [days] * 5)
    return {
        row.player: (row.status, row.rank)
        for row in placings.rate(games, drift=0, **settings).players
    }


def test_players_who_stopped_are_listed_apart():
    assert list(statuses(731).items()) == [
        ("c", ("ranked", 1)),
        ("b", ("ranked", 2)),
        ("old", ("inactive", None)),
        ("brief", ("inactive", None)),
    ]
    assert statuses(730) == statuses(5000, inactive_after="never") != statuses(731)
    assert (
        statuses(91, inactive_after="90 days")
        == statuses(0, retired=["OLD", "brief"])
        == statuses(731)
    )
    assert statuses(731, anchor="old", retired="old")["old"] == ("ranked", 1)


def test_slips_in_those_settings_are_named():
    with pytest.warns(UserWarning, match="retired: no rated game has .olf"):
        statuses(0, retired="olf")
    with pytest.raises(placings.PlacingsError, match="as in 90d, 6m or 2y"):
        statuses(0, inactive_after=90)
    with pytest.raises(placings.PlacingsError, match="Write auto, 0, or the points"):
        placings.rate(orders("a b"), drift=-1)
