import pytest

import placings
from tests.rating.strategies import orders


def game(*seats, **fields):
    return {
        "seats": [{"player": p} | seat for p, seat in zip("abcde", seats, strict=False)],
        **fields,
    }


def published(one_game, **settings):
    return placings.rate([one_game], bootstrap=0, **settings).games[0]


def winner(one_game):
    return [row.player for row in placings.rate([one_game], bootstrap=0).players if row.wins]


def test_every_game_is_published_with_the_reason_that_it_is_left_out():
    day = {"finished_at": "2026-09-23T00:00:00Z"}
    played = ({"place": 1}, {"place": 2})
    games = [
        game(*played, finished_at="2026-09-22T23:59:59Z"),
        game(*played, void="crash"),
        game(*played, id="g-17", **day),
        {"seats": [{"player": "solo", "place": 1}, {"player": "SOLO", "place": 2}], **day},
        game({}, {"won": False}, **day),
        game({"dropped_turn": 3}, {"dropped_turn": 3}, **day),
        game(*played, **day),
    ]
    board = placings.rate(games, since="2026-09-23", void={"g-17": "outage"})
    assert [(g.excluded, g.void) for g in board.games] == [
        ("before_since", None),
        ("void", "crash"),
        ("void", "outage"),
        ("one_player", None),
        ("no_result", None),
        ("no_result", None),
        (None, None),
    ]
    assert board.document.excluded == {
        "void": 2,
        "before_since": 1,
        "one_player": 1,
        "no_result": 2,
    }
    assert [(row.player, row.games) for row in board.players] == [("a", 1), ("b", 1)]
    assert [seat.place for seat in board.games[4].seats] == [None, None]


def test_since_needs_dates():
    with pytest.raises(placings.PlacingsError, match="finished_at: missing, but `since` is set"):
        placings.rate(orders("a b"), since="2026-01-01")


def test_voiding_an_id_that_no_game_has_is_an_error():
    with pytest.raises(placings.PlacingsError, match="no game has the id 'g-71'"):
        placings.rate([game({"place": 1}, {"place": 2}, id="g-17")], void={"g-71": "outage"})


def test_a_forfeit_needs_the_length_of_its_game():
    seats = ({"score": 1}, {"score": 2}, {"dropped_turn": 30})
    with pytest.raises(placings.PlacingsError, match="Add `turns` or `turn_cap`"):
        placings.rate([game(*seats)])
    lengths = [{"turns": 60, "turn_cap": 300}, {"turn_cap": 300}, {"turns": 0}, {"turns": 10}]
    board = placings.rate([game(*seats, **length) for length in lengths], bootstrap=0)
    assert board.outcomes.share_played.tolist() == [0.5, 0.1, 0, 1]


@pytest.mark.parametrize(
    ("seats", "expected"),
    [
        ([{"score": 1}, {"score": 2}], ["b"]),
        ([{"score": 1, "won": True}, {"score": 2}], ["a"]),
        ([{"score": 9, "round_wins": 1}, {"score": 2, "round_wins": 2}], ["b"]),
        ([{"score": 9, "round_wins": 2}, {"score": 2, "round_wins": 2}], []),
        ([{"place": 1}, {"place": 1}, {"place": 3}], []),
        ([{"won": True, "dropped_turn": 5}, {"score": 2}, {"score": 1}], ["b"]),
        ([{"dropped_turn": 5}, {"dropped_turn": 6}], []),
    ],
)
def test_the_winner(seats, expected):
    assert winner(game(*seats, turns=10)) == expected


def test_lower_is_better():
    race = published(game({"score": 61.2}, {"score": 59.8}, {}), lower_is_better=True)
    assert [seat.place for seat in race.seats] == [2, 1, 3]


def test_weighted_scores_tie_exactly_and_a_given_score_stands():
    stats = [{"damage": 3}, {"kills": 1}, {"damage": 1, "kills": 2, "shots": 50}]
    seats = [{"stats": own} for own in stats] + [{"score": 0.4, "stats": {"kills": 9}}]
    scored = published(game(*seats), scoring={"weights": {"damage": 0.1, "kills": 0.3}})
    assert [(s.score, s.place) for s in scored.seats] == [(0.3, 3), (0.3, 3), (0.7, 1), (0.4, 2)]


def test_weights_for_stats_that_no_seat_has_are_refused():
    with pytest.raises(placings.PlacingsError, match="no seat has 'kils'"):
        published(
            game({"stats": {"kills": 1}}, {"stats": {"kills": 2}}), scoring={"weights": {"kils": 1}}
        )


@pytest.mark.parametrize(("scoring", "bonus"), [("civ3", 40), ({"bonus_per_turn": 2.5}, 100)])
def test_civ3_scores(scoring, bonus):
    history = [{"land": 10, "happy": 2, "content": 3, "specialists": 1}, {"land": 21}]
    seats = [{"history": history, "won": True}, {"history": history}]
    scored = published(game(*seats, turns=260, turn_cap=300), scoring=scoring)
    assert [seat.score for seat in scored.seats] == [19.5 + bonus, 19.5]


def test_a_newest_first_file_gives_the_same_elo():
    games = [
        g | {"finished_at": f"2026-01-0{n}"} for n, g in enumerate(orders("a b", "a b", "b a"), 1)
    ]
    forwards, backwards = (placings.rate(order, bootstrap=0) for order in (games, games[::-1]))
    assert list(forwards.games) == list(backwards.games)
    stamps = [(g.seats[0].elo_before, g.seats[0].elo_after) for g in backwards.games]
    assert stamps == [(1000, 1012), (1012, 1023.2), (976.8, 990.4)]


def test_empty_stats_score_zero():
    seats = [{"stats": {}}, {"stats": {"deaths": 3}}, {"stats": {"deaths": 0}}]
    scored = published(game(*seats), scoring={"weights": {"deaths": -1}})
    assert [seat.place for seat in scored.seats] == [1, 3, 1]


def test_twenty_problems_are_listed_and_their_shared_fix_is_given_once():
    with pytest.raises(placings.PlacingsError) as error:
        placings.rate(orders(*["a b"] * 23), since="2026-01-01")
    *problems, fix, rest = str(error.value).splitlines()
    assert [line.split(":")[0] for line in problems] == [f"<games>, line {n}" for n in range(1, 21)]
    assert (fix.split(":")[0], rest) == ("  Fix", "... and 3 more")
