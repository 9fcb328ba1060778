from functools import cache

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from tests.rating import plain
from tests.rating.strategies import NAMES, arenas, assert_ranges, ratings


def without_order_of_play(board):
    document = board.to_dict()
    del document["run"]["refit_at"]
    for row in document["players"]:
        del row["elo"]
    return document


@given(arenas(), st.sampled_from([0.3, 1, 4]), st.sampled_from([None, "ash"]))
def test_the_fast_solver_agrees_with_the_plain_one(games, prior, anchor):
    board = placings.rate(games, prior=prior, anchor=anchor, bootstrap=0)
    fitted = cache(lambda prior: plain.fit(games, prior, anchor))
    assert [[seat.place for seat in g.seats] for g in board.games] == list(map(plain.places, games))
    assert ratings(board) == pytest.approx(fitted(prior)[0], abs=0.06)
    assert_ranges(board, plain.ranges(fitted, prior))
    assert {row.player: row.elo for row in board.players} == plain.elo(games)


@given(arenas(), st.randoms(use_true_random=False))
def test_shuffling_lines_and_seats_changes_no_figure(games, random):
    shuffled = [
        game | {"seats": random.sample(game["seats"], len(game["seats"]))}
        for game in random.sample(games, len(games))
    ]
    boards = [
        placings.rate(arena, bootstrap=50, provisional_below=2) for arena in (games, shuffled)
    ]
    assert without_order_of_play(boards[0]) == without_order_of_play(boards[1])


@given(arenas(), st.permutations(NAMES))
def test_renaming_changes_no_rating(games, new_names):
    new = dict(zip(NAMES, new_names, strict=True))
    renamed = [
        game | {"seats": [seat | {"player": new[seat["player"]]} for seat in game["seats"]]}
        for game in games
    ]
    before = ratings(placings.rate(games, bootstrap=0))
    assert ratings(placings.rate(renamed, bootstrap=0)) == {new[p]: r for p, r in before.items()}


@given(arenas(), st.booleans())
def test_published_games_give_the_published_numbers(games, lower_is_better):
    settings = {"void": {"g1": "outage"}, "aliases": {"larch": ["fir", "oak"]}} if games[1:] else {}
    board = placings.rate(games, bootstrap=50, lower_is_better=lower_is_better, **settings)
    published = [msgspec.json.decode(msgspec.json.encode(game)) for game in board.games]
    first = board.to_dict()
    second = placings.rate(published, **first["run"]["settings"]).to_dict()
    first["run"]["refit_at"] = second["run"]["refit_at"]
    assert second == first
