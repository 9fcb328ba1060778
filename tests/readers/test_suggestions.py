"""Which suggestion comes first, on simulated games, and that it holds for every file."""

import json
import random

import pytest

import placings
from tests.folders import fill
from tests.readers.files import advice, answered, checked, orders, read, refusal

NAMES = ["ash", "elm", "oak", "yew", "fir"]
TITLES = [("Catan", 2.29), ("Azul", 1.76), ("Root", 3.8)]


def finishes(seats, games=40, luck=1.5):
    """Each game's seating and its finishing order. The earlier of `NAMES` are the stronger."""
    chance = random.Random(seats)
    for _ in range(games):
        seated = chance.sample(NAMES, seats)
        yield seated, sorted(seated, key=lambda name: NAMES.index(name) + chance.gauss(0, luck))


def as_first_suggested(text):
    settings = advice(refusal(text))
    rules = {"lower_is_better": settings.get("lower_is_better", False)}
    return orders(read(text, **settings), **rules), settings


def with_a_row_per_seat(header, cells, seats):
    rows = [
        f"{number},{name},{cells(order.index(name), NAMES.index(name))}"
        for number, (seated, order) in enumerate(finishes(seats))
        for name in seated
    ]
    return "\n".join([f"game,player,{header}", *rows, ""])


@pytest.mark.parametrize(
    ("header", "cells", "seats"),
    [
        ("handicap,net points", lambda place, skill: f"{skill},{36 - place}", 3),
        ("result", lambda place, skill: f"{1 - 2 * place}", 2),
        ("winner", lambda place, skill: f"{1 - place}", 3),
    ],
    ids=["stableford", "signed", "with 0"],
)
def test_the_first_suggestion_has_the_results_the_right_way_up(header, cells, seats):
    found, _ = as_first_suggested(with_a_row_per_seat(header, cells, seats))
    assert found == [" > ".join(order) for _, order in finishes(seats)]


@pytest.mark.parametrize(
    ("header", "cells", "lower_is_better"),
    [
        ("net", lambda place, skill: f"{70 + 2 * place}", True),
        ("net", lambda place, skill: f"{20 - 20 * place}", False),
        ("handicap,net", lambda place, skill: f"{skill},{place - 2}", True),
        (
            "score,hcp,net",
            lambda place, skill: f"{82 + place - 3 * skill},{12 - 3 * skill},{70 + place}",
            True,
        ),
        ("loser", lambda place, skill: f"{place}", True),
    ],
    ids=["golf", "poker", "to par", "gross too", "loser"],
)
def test_only_the_owner_knows_which_way_up_some_numbers_are(header, cells, lower_is_better):
    seats = 2 if header == "loser" else 3
    text = with_a_row_per_seat(header, cells, seats)
    assert advice(refusal(text)) is None
    games = read(text, fields={"score": header.split(",")[-1]}, lower_is_better=lower_is_better)
    expected = [" > ".join(order) for _, order in finishes(seats)]
    assert orders(games, lower_is_better=lower_is_better) == expected


@pytest.mark.parametrize("holds_indices", [True, False])
def test_only_the_owner_knows_if_a_ranking_holds_places_or_indices(holds_indices):
    lines = []
    for seated, order in finishes(4):
        places = [order.index(name) for name in seated]
        ranking = [seated.index(name) for name in order] if holds_indices else places
        lines.append(json.dumps({"players": seated, "ranking": ranking}))
    assert advice(refusal("\n".join(lines))) is None
    fields = {"player": "players", "order" if holds_indices else "place": "ranking"}
    expected = [" > ".join(order) for _, order in finishes(4)]
    assert orders(read("\n".join(lines), fields=fields)) == expected


@pytest.mark.parametrize(
    ("weight", "first"),
    [
        (lambda n: TITLES[n % 3][1], {"ignore": ["weight"]}),
        (lambda n: 1 + n % 2, {"fields": {"weight": "weight"}}),
        (lambda n: (0.25, 0.5, 1)[n % 3], {"fields": {"weight": "weight"}}),
    ],
)
def test_a_weight_that_goes_with_the_title_is_its_complexity(weight, first):
    rows = [
        f"{TITLES[n % 3][0]},{weight(n)},{','.join(order)}\n"
        for n, (_, order) in enumerate(finishes(2))
    ]
    assert advice(refusal("game,weight,winner,loser\n" + "".join(rows))) == first


def test_a_suggestion_settles_every_file(tmp_path):
    files = {
        "a.csv": "winner,loser\nash,elm\n",
        "b.csv": "winner,loser,walkover\nash,oak,\noak,elm,x\n",
        "c.csv": "winner,loser,walkover,times\nelm,yew,,3\nyew,ash,,1\n",
    }
    fill(tmp_path, files)
    board, _ = answered(tmp_path)
    suggestions = checked(tmp_path)["suggestions"]
    assert suggestions[0]["games"] == board.document.run.games
    for suggestion in suggestions:
        assert len(placings.load(tmp_path, **suggestion["settings"]))


def test_what_another_file_cannot_take_is_not_suggested(tmp_path):
    fill(tmp_path, {"a.csv": "game,player,frags\n1,ash,7\n1,elm,3\n"})
    assert checked(tmp_path)["suggestions"]
    fill(tmp_path, {"b.csv": "winner,loser\nash,\n"})
    assert checked(tmp_path)["suggestions"] == []


def test_the_first_error_stands_when_a_later_file_is_missing(tmp_path):
    fill(tmp_path, {"a.csv": "game,player,frags\n1,ash,7\n1,elm,3\n"})
    with pytest.raises(placings.PlacingsError, match="which field holds the result"):
        placings.load([tmp_path / "a.csv", tmp_path / "gone.csv"])
