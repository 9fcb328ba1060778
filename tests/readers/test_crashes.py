"""A seat with no score that crashed or timed out has lost."""

import pytest

from tests.arenas import lines
from tests.readers.files import orders, read

SCORES = [{"ash": 1, "elm": -1}, {"ash": None, "elm": -1}]


def statuses(scores, word):
    return {name: word if score is None else "DONE" for name, score in scores.items()}


def keyed(word):
    return lines({"rewards": own, "statuses": statuses(own, word)} for own in SCORES)


def parallel(word):
    return lines(
        {"agents": [*own], "rewards": [*own.values()], "statuses": [*statuses(own, word).values()]}
        for own in SCORES
    )


def nested(word):
    return lines(
        {"agents": [{"name": n, "reward": own[n], "status": statuses(own, word)[n]} for n in own]}
        for own in SCORES
    )


def rows(word):
    seats = (
        (game, n, own[n], statuses(own, word)[n]) for game, own in enumerate(SCORES) for n in own
    )
    cells = (f"{game},{name},{score or ''},{status}\n" for game, name, score, status in seats)
    return "game,agent,reward,status\n" + "".join(cells)


@pytest.mark.parametrize("word", ["ERROR", "TIMEOUT", "INVALID"])
@pytest.mark.parametrize("layout", [keyed, parallel, nested, rows])
def test_it_loses_even_to_a_negative_score(layout, word):
    assert orders(read(layout(word))) == ["ash > elm", "elm > ash"]


def test_a_null_with_no_such_status_still_did_not_play():
    game = {"rewards": {"ash": 2, "elm": 1, "oak": None, "yew": None}}
    game["statuses"] = {"ash": "DONE", "elm": "DONE", "oak": "ERROR", "yew": None}
    assert orders(read(lines([game]))) == ["ash > elm > oak"]
