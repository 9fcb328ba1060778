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


@pytest.mark.parametrize(
    ("header", "cells", "seats"),
    [
        ("net", lambda place, skill: f"{70 + 2 * place}", 3),
        ("net", lambda place, skill: f"{20 - 20 * place}", 3),
        ("handicap,net", lambda place, skill: f"{skill},{place - 2}", 3),
        (
            "score,hcp,net",
            lambda place, skill: f"{82 + place - 3 * skill},{12 - 3 * skill},{70 + place}",
            3,
        ),
        ("handicap,net points", lambda place, skill: f"{skill},{36 - place}", 3),
        ("loser", lambda place, skill: f"{place}", 2),
        ("result", lambda place, skill: f"{1 - 2 * place}", 2),
        ("winner", lambda place, skill: f"{1 - place}", 3),
    ],
    ids=["golf", "poker", "to par", "gross too", "stableford", "loser", "signed", "with 0"],
)
def test_the_first_suggestion_has_the_results_the_right_way_up(header, cells, seats):
    rows = [
        f"{number},{name},{cells(order.index(name), NAMES.index(name))}"
        for number, (seated, order) in enumerate(finishes(seats))
        for name in seated
    ]
    found, _ = as_first_suggested("\n".join([f"game,player,{header}", *rows, ""]))
    assert found == [" > ".join(order) for _, order in finishes(seats)]


def test_those_who_did_not_lose_are_no_team():
    rows = [
        f"{number},{name},{int(name == order[-1])}\n"
        for number, (seated, order) in enumerate(finishes(3))
        for name in seated
    ]
    first = advice(refusal("game,player,loser\n" + "".join(rows)))
    assert first == {"fields": {"score": "loser"}, "lower_is_better": True, "teams": False}


@pytest.mark.parametrize("holds_indices", [True, False])
@pytest.mark.parametrize(("games", "luck", "has_scores"), [(40, 1.5, False), (6, 100, True)])
def test_a_ranking_is_told_from_places_by_the_records_or_the_scores(
    holds_indices, games, luck, has_scores
):
    lines = []
    for seated, order in finishes(4, games, luck):
        places = [order.index(name) for name in seated]
        ranking = [seated.index(name) for name in order] if holds_indices else places
        scores = {"scores": [9 - place for place in places]} if has_scores else {}
        lines.append(json.dumps({"players": seated, "ranking": ranking, **scores}))
    found, _ = as_first_suggested("\n".join(lines))
    assert found == [" > ".join(order) for _, order in finishes(4, games, luck)]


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


def test_what_another_file_cannot_take_is_not_suggested_and_the_error_says_so(tmp_path):
    files = {"a.csv": "game,player,frags\n1,ash,7\n1,elm,3\n", "b.csv": "winner,loser\nash,\n"}
    fill(tmp_path, files)
    document = checked(tmp_path)
    assert document["suggestions"] == []
    first, tried, other = document["problems"]
    assert first["file"].endswith("a.csv") and other["file"].endswith("b.csv")
    assert "{score: frags}" in tried["message"]


def test_the_first_error_stands_when_a_later_file_is_missing(tmp_path):
    fill(tmp_path, {"a.csv": "game,player,frags\n1,ash,7\n1,elm,3\n"})
    with pytest.raises(placings.PlacingsError, match="which field holds the result"):
        placings.load([tmp_path / "a.csv", tmp_path / "gone.csv"])
