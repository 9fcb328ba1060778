"""The awkward files in tests/cases/inputs."""

import pytest

import placings
from placings.readers import read_games
from placings.settings import Settings
from placings.support.report import Report
from tests.readers.files import CASES, orders


def figures(name):
    board = placings.rate(CASES / name, provisional_below=0)
    return [(p.player, p.rating, p.games, p.wins) for p in board.players]


def test_the_clean_file():
    player, _, games, wins = figures("clean.csv")[0]
    assert (player, games, wins) == ("Zoë", 3, 2)
    assert orders(CASES / "clean.csv") == [
        "Zoë > Peña > Kit",
        "Peña > Kit > Zoë",
        "Zoë > Kit > Peña",
    ]


@pytest.mark.parametrize(
    "name",
    ["excel-europe.csv", "typed.tsv", "parallel.jsonl", "keyed.json", "orders.jsonl", "twice.csv"],
)
def test_other_forms_give_the_clean_result(name):
    assert figures(name) == figures("clean.csv")


def test_merged_names_and_repeated_games_are_reported(caplog):
    caplog.set_level("INFO")
    figures("typed.tsv")
    assert "Merged 'ZOË', 'Zoë'" in caplog.text
    read_games("twice.csv", Settings(), CASES, report := Report())
    assert "1 game with every row repeated" in report.notes[0]


def test_two_groups():
    status = {p.player: p.status for p in placings.rate(CASES / "two-groups.jsonl").players}
    assert status == {"ash": "ranked", "elm": "ranked", "oak": "unlinked", "yew": "unlinked"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bad-winner.csv", ["line 4", "modle_b"]),
        ("rank-is-turn-order.csv", ["rank: disagrees with `winner`", "{place: null}"]),
        ("typo.jsonl", ["line 1", "eliminated_trun", "Did you mean `eliminated_turn`"]),
        ("cut-off.jsonl", ["line 2: incomplete"]),
    ],
)
def test_errors(name, words):
    with pytest.raises(placings.PlacingsError) as error:
        placings.load(CASES / name)
    assert [word for word in words if word not in str(error.value)] == []


def test_the_offered_fixes_work():
    board = placings.rate(CASES / "rank-is-turn-order.csv", fields={"place": None})
    assert board.players[0].player == "Zoë"
    assert len(placings.load(CASES / "typo.jsonl", ignore=["eliminated_trun"])) == 1
