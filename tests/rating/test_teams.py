import json
import random
from functools import cache
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from tests.rating import plain
from tests.rating.strategies import NAMES, assert_ranges, orders, ratings, team_arenas, team_games
from tests.rating.test_properties import without_order_of_play

CASES = json.loads((Path(__file__).parents[1] / "cases" / "sides.json").read_text())
SIDES = ("wolves", "village")


def hidden_roles(count, wolves=(2,), seats=(5,), wolves_win=0.6, seed=0):
    """Simulated games among equals."""
    chance, games = random.Random(seed), []
    for _ in range(count):
        table, pack = chance.sample(NAMES, chance.choice(seats)), chance.choice(wolves)
        line = ["+".join(table[:pack]), "+".join(table[pack:])]
        step = 1 if chance.random() < wolves_win else -1
        games += team_games(" ".join(line[::step]), labels=SIDES[::step])
    return games


def relabelled(games, label):
    return [
        {"seats": [seat | {"team": label(number, seat)} for seat in game["seats"]]}
        for number, game in enumerate(games)
    ]


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
def test_worked_case(case):
    board = placings.rate(case["games"], **case["settings"])
    assert ratings(board) == pytest.approx(case["rating"], abs=0.06)
    assert board.document.effects == {}


@given(team_arenas(), st.sampled_from([0.3, 1, 4]), st.sampled_from([None, "ash"]))
def test_the_fast_solver_agrees_with_the_plain_one(games, prior, anchor):
    board = placings.rate(games, prior=prior, anchor=anchor, bootstrap=0, teams=True)
    fitted = cache(lambda prior: plain.fit(games, prior, anchor))
    assert ratings(board) == pytest.approx(fitted(prior)[0], abs=0.06)
    assert_ranges(board, plain.ranges(fitted, prior))
    assert {row.player: row.elo for row in board.players} == pytest.approx(
        plain.elo(games), abs=0.11
    )


@given(team_arenas(), st.randoms(use_true_random=False))
def test_shuffling_lines_and_seats_changes_no_figure(games, random):
    shuffled = [
        game | {"seats": random.sample(game["seats"], len(game["seats"]))}
        for game in random.sample(games, len(games))
    ]
    boards = [placings.rate(arena, bootstrap=50, teams=True) for arena in (games, shuffled)]
    assert without_order_of_play(boards[0]) == without_order_of_play(boards[1])


@given(team_arenas())
def test_published_games_give_the_published_numbers(games):
    board = placings.rate(games, bootstrap=50, teams=True)
    published = [msgspec.json.decode(msgspec.json.encode(game)) for game in board.games]
    first = board.to_dict()
    second = placings.rate(published, **first["run"]["settings"]).to_dict()
    first["run"]["refit_at"] = second["run"]["refit_at"]
    assert second == first


def test_a_side_of_one_players_copies_is_that_player():
    solo = placings.rate(orders("a b", "a b", "b c", "c a"))
    teams = placings.rate(team_games("a+a b+b", "a+a b+b", "b+b c+c", "c+c a+a"))
    assert teams.players == solo.players


def test_who_partnered_whom_is_in_the_hash():
    def tied_pairs(*teams):
        seats = zip("abcdef", teams, (1, 1, 2, 2, 2, 2), strict=True)
        games = [{"seats": [{"player": p, "team": t, "place": n} for p, t, n in seats]}]
        return placings.rate(games).document.run.input_hash

    assert tied_pairs(*"xxyyzz") == tied_pairs(*"zzxxyy") != tied_pairs(*"xxyzyz")


def test_fixed_sides_get_an_effect_that_also_serves_for_their_size():
    games = hidden_roles(40)
    board = placings.rate(games, bootstrap=0, adjust_for="team")
    expected, _, effects = plain.fit(games, attribute="team")
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    assert list(board.document.effects) == ["team"]
    found = {label: own.effect for label, own in board.document.effects["team"].items()}
    assert found == pytest.approx(effects, abs=0.06)


def test_uneven_sides_with_no_standing_labels_get_an_effect_of_size():
    games = hidden_roles(40)
    board = placings.rate(relabelled(games, lambda n, seat: f"{n} {seat['team']}"), bootstrap=0)
    expected, _, effects = plain.fit(games, attribute="team")
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    found = {size: own.effect for size, own in board.document.effects["size"].items()}
    assert found == pytest.approx({"2": effects["wolves"], "3": effects["village"]}, abs=0.06)


def test_unless_it_is_named_a_side_is_only_measured():
    games = hidden_roles(40, seats=(4,))
    board = placings.rate(games, bootstrap=0)
    assert ratings(board) == pytest.approx(plain.fit(games)[0], abs=0.06)
    (balance,) = board.balance
    assert (board.document.effects, balance.attribute, balance.adjusted) == ({}, "team", False)
    found = {label: own.effect for label, own in balance.effects.items()}
    assert found == pytest.approx(plain.fit(games, attribute="team")[2], abs=0.06)


def test_elo_is_zero_sum_between_uneven_sides():
    board = placings.rate(team_games("a b+c+d"))
    assert {row.player: row.elo for row in board.players} == {"a": 1012} | dict.fromkeys("bcd", 996)
    board = placings.rate(hidden_roles(200))
    assert sum(row.elo - 1000 for row in board.players) == pytest.approx(0, abs=5)  # of rounding


def test_side_and_size_are_both_fitted_where_they_differ():
    board = placings.rate(hidden_roles(60, wolves=(2, 3)), bootstrap=0, adjust_for="team")
    assert {name: set(own) for name, own in board.document.effects.items()} == {
        "team": set(SIDES),
        "size": {"2", "3"},
    }


def test_size_is_fitted_even_where_one_player_is_always_alone():
    board = placings.rate(team_games("a b+c", "b+d a", "a c+d"), bootstrap=0)
    assert list(board.document.effects) == ["size"]


@pytest.mark.parametrize(
    "label",
    [
        lambda number, seat: f"side {seat['place']}",
        lambda number, seat: f"side {seat['place'] if number else 3 - seat['place']}",
        lambda number, seat: f"club {(number + (seat['team'] == 'wolves')) % 4}",
    ],
    ids=["who won", "who won, with one slip", "clubs that take turns"],
)
def test_other_labels_are_not_measured_unasked(label):
    games = relabelled(hidden_roles(40, seats=(4,)), label)
    assert placings.rate(games, bootstrap=0).balance == []


def test_two_clubs_are_not_measured_though_one_player_transfers():
    games = team_games(*["a+b d+e", "a+c d+f", "b+c e+f", "a+d e+f"] * 2, labels=("Owls", "Foxes"))
    games += team_games("d+e a+b", "e+f a+c", "d+f b+c", labels=("Foxes", "Owls"))
    assert placings.rate(games, bootstrap=0).balance == []


def test_each_game_of_a_mixed_arena_has_its_own_sides():
    colours = dict(zip(SIDES, ("red", "blue"), strict=True))
    doubles = relabelled(hidden_roles(20, seats=(4,)), lambda _, seat: colours[seat["team"]])
    games = [*hidden_roles(20, seed=1), *doubles, *orders("ash elm")]
    board = placings.rate(games, bootstrap=0, adjust_for="team")
    effects = {label: own.effect for label, own in board.document.effects["team"].items()}
    assert effects.keys() == {*SIDES, "red", "blue"}
    assert effects["red"] == -effects["blue"]


def test_neutral_games_have_no_effect_of_side():
    games = hidden_roles(30, seats=(4,))
    neutral = [game | {"neutral": True} for game in hidden_roles(10, seats=(4,), seed=1)]
    board = placings.rate(games + neutral, bootstrap=0, adjust_for="team")
    assert board.document.effects["team"]["wolves"].seats == 60


def test_an_average_player_gets_no_credit_for_a_strong_habitual_partner():
    chance, games = random.Random(3), []
    strength = dict.fromkeys(NAMES, 0) | {"ash": 400}
    for _ in range(1500):
        table = chance.sample(NAMES, 4)
        if chance.random() < 0.7:
            table = ["ash", "birch", *chance.sample(NAMES[2:], 2)]
        gap = (sum(map(strength.get, table[:2])) - sum(map(strength.get, table[2:]))) / 2
        sides = ["+".join(table[:2]), "+".join(table[2:])]
        games += team_games(
            " ".join(sides[:: 1 if chance.random() < 1 / (1 + 10 ** (-gap / 400)) else -1])
        )
    board = placings.rate(games, anchor="elm", bootstrap=100)
    assert board.players[0].player == "ash"
    partner = board.standing_of["birch"]
    assert partner.low < 1500 < partner.high and partner.rank_high > 2


def test_partners_who_never_part_need_a_prior():
    games = team_games("a+b c+d", "c+d a+b", "a+b c+d")
    with pytest.raises(placings.PlacingsError, match="partners who never part"):
        placings.rate(games, prior=0)


def test_calibration_compares_sides():
    board = placings.rate(hidden_roles(50), bootstrap=0)
    assert sum(bucket.pairs for bucket in board.document.calibration) == 50
    assert sum(bucket.held_out.pairs for bucket in board.document.calibration) == 50


def test_each_history_point_is_a_refit():
    games = hidden_roles(12)
    point = placings.rate(games, bootstrap=0).history["ash"][-4]
    expected = plain.fit(games[: point.games], attribute="team")[0]
    assert point.rating == pytest.approx(expected["ash"], abs=0.06)
