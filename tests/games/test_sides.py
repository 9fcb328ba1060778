import pytest

import placings
from tests.arenas import lines, run
from tests.rating.strategies import team_games


def game(red, blue, **fields):
    """Each side is a list of its seats' fields."""
    names = iter("abcdefgh")
    sides = (("red", red), ("blue", blue))
    seats = [{"player": next(names), "team": team, **own} for team, side in sides for own in side]
    return {"seats": seats, **fields}


def outcome(*games):
    board = placings.rate(list(games), teams=True, bootstrap=0)
    wins = "".join(sorted(row.player * row.wins for row in board.players))
    return [seat.place for seat in board.games[0].seats], wins


def scores(*values):
    return [{"score": value} for value in values]


def test_every_seat_of_the_winning_side_has_a_win_and_its_change_in_elo():
    board = placings.rate(team_games("a+b c+d", "a+c b+d"))
    assert {row.player: (row.wins, row.elo) for row in board.players} == {
        "a": (2, 1024),
        "b": (1, 1000),
        "c": (1, 1000),
        "d": (0, 976),
    }


def test_one_seat_marked_as_winner_speaks_for_its_side():
    assert outcome(game([{}, {}], [{"won": True}, {}])) == ([2, 2, 1, 1], "cd")


def test_a_score_that_each_side_shares_is_not_multiplied_by_its_size():
    assert outcome(game(scores(10, 10), scores(7, 7, 7))) == ([1, 1, 2, 2, 2], "ab")


def test_seats_own_scores_add_up():
    assert outcome(game(scores(9, 1), scores(6, 5))) == ([2, 2, 1, 1], "cd")
    assert outcome(game(scores(0.1, 0.2), scores(0.3, 0))) == ([1, 1, 1, 1], "")


@pytest.mark.parametrize(
    ("left", "sign"), [({}, 1), ({"score": 10, "dropped_turn": 2}, 1), ({}, -1)]
)
def test_a_missing_score_never_helps_a_side(left, sign):
    games = [game([{"score": sign * 90}, left], scores(sign * 60, sign * 61), turns=18)]
    board = placings.rate(games, teams=True, lower_is_better=sign > 0)
    assert [seat.place for seat in board.games[0].seats] == [2, 2, 1, 1]


def test_a_missing_score_adds_nothing_where_more_is_better():
    assert outcome(game([{"score": 9}, {}], scores(3, 4))) == ([1, 1, 2, 2], "ab")


ONE_AGAINST_TWO = [game(scores(10), scores(7, 7))] * 12
OWN_SCORES = game(scores(5), scores(4, 3))


def wins_of_the_first(games, **settings):
    return placings.rate(games, teams=True, bootstrap=0, **settings).standing_of["a"].wins


def test_one_game_with_scores_of_their_own_asks_before_it_reverses_the_others():
    assert wins_of_the_first(ONE_AGAINST_TWO) == 12
    games = [*ONE_AGAINST_TWO, OWN_SCORES]
    with pytest.raises(placings.PlacingsError, match="team_score: shared") as raised:
        wins_of_the_first(games)
    assert [problem.line for problem in raised.value.problems] == list(range(1, 13))
    assert wins_of_the_first(games, team_score="sum") == 0
    with pytest.warns(UserWarning, match="line 13"):
        assert wins_of_the_first(games, team_score="shared") == 12
    assert wins_of_the_first([*ONE_AGAINST_TWO, OWN_SCORES | {"void": True}]) == 12


def test_both_kinds_of_score_need_no_setting_where_it_would_change_no_result():
    assert wins_of_the_first([game(scores(10, 10), scores(7, 7)), OWN_SCORES]) == 1


def test_every_board_of_an_arena_adds_scores_alike(tmp_path):
    games = [game(scores(3, 3), scores(5), map="hill"), game(scores(1, 2), scores(5), map="lake")]
    (tmp_path / "games.jsonl").write_text(lines(games))
    boards = [{"name": "Hill", "where": {"map": "hill"}}]
    built = placings.build(tmp_path, teams=True, team_score="sum", boards=boards, bootstrap=0)
    assert [board.standing_of["a"].wins for board in built.boards] == [1, 1]
    assert run(tmp_path, "verify", "_site").exit_code == 0


def test_seats_that_share_a_score_are_a_side_though_one_of_them_fell():
    fallen = game([{"score": 5, "eliminated_turn": 2}, {"score": 5}], scores(3, 3))
    assert [seat.place for seat in placings.rate([fallen]).games[0].seats] == [1, 1, 2, 2]


def test_quitting_buys_nothing_while_a_partner_plays_on():
    lost = game(scores(10, 10), scores(4, 4), turns=100)
    left = game(scores(10, 10), [{"score": 4, "dropped_turn": 1}, {"score": 4}], turns=100)
    assert placings.rate([left]).players == placings.rate([lost]).players


def test_a_seat_that_quit_shares_its_sides_win():
    winners = [{"won": True}, {"won": False, "dropped_turn": 5}]
    assert outcome(game(winners, [{"won": False}] * 2, turns=9)) == ([1, 1, 2, 2], "ab")


def test_a_side_forfeits_when_its_last_seat_does():
    quitters = [{"score": 9, "dropped_turn": turn} for turn in (10, 60)]
    board = placings.rate([game(quitters, scores(1, 1), turns=100)])
    assert [seat.place for seat in board.games[0].seats] == [2, 2, 1, 1]
    assert board.outcomes.share_played.tolist() == [0.6]


def test_a_side_is_eliminated_with_its_last_seat():
    def fallen(*turns):
        return [{"eliminated_turn": turn} for turn in turns]

    assert outcome(game(fallen(1, 9), fallen(5, 6)))[0] == [1, 1, 2, 2]
    assert outcome(game([*fallen(1), {}], fallen(5, 6)))[0] == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("field", "red", "blue"), [("place", (1, 3), (2, 4)), ("won", (True, False), (False, False))]
)
def test_a_side_with_mixed_results_is_an_error(field, red, blue):
    mixed = game(*([{field: value} for value in side] for side in (red, blue)))
    with pytest.raises(placings.PlacingsError, match=f"line 2: {field}: differs between seats"):
        placings.rate([*team_games("a+b c+d"), mixed], teams=True)


def test_games_with_one_side_are_published_and_not_rated():
    together = game([{"won": True}] * 3, [])
    mirror = team_games("a+b b+a")
    board = placings.rate([*team_games("a+b c+d"), together, *mirror])
    assert [own.excluded for own in board.games] == [None, "one_side", "one_side"]
    assert board.standing_of["a"].games == board.standing_of["a"].wins == 1


def test_labels_that_differ_in_case_are_one_side():
    seats = zip("abcd", ("Red", "red ", "BLUE", "blue"), (1, 1, 2, 2), strict=True)
    games = [{"seats": [{"player": p, "team": t, "place": n} for p, t, n in seats]}]
    assert placings.rate(games).players == placings.rate(team_games("a+b c+d")).players


def test_a_blank_in_columns_of_strokes_does_not_help_its_side(tmp_path):
    (tmp_path / "golf.csv").write_text("a,b,c,d,sa,sb,sc,sd\nash,elm,oak,yew,90,,60,61\n")
    fields = {"player": ["a + b", "c + d"], "score": ["sa + sb", "sc + sd"]}
    with pytest.raises(placings.PlacingsError, match="score"):
        placings.rate(tmp_path / "golf.csv", fields=fields, lower_is_better=True)
