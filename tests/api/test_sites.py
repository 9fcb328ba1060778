"""`build` from games in memory, `verify`, and arguments of the wrong kind."""

import json
from contextlib import suppress

import numpy as np
import pandas
import polars
import pytest

import placings
from placings import PlacingsError
from tests.arenas import games, lines, run
from tests.folders import contents


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(played):
    return [{"game": one["id"], **seat} for one in played for seat in one["seats"]]


def orders(played):
    return [[seat["player"] for seat in one["seats"]] for one in played]


FORMS = {
    "dicts": list,
    "generator": iter,
    "orders": orders,
    "array": lambda played: np.array(orders(played)),
    "pandas": lambda played: pandas.DataFrame(rows(played)),
    "polars": lambda played: polars.DataFrame(rows(played)),
    "loaded": placings.load,
    "records": lambda played: list(placings.load(played)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_games_in_memory_make_a_site_that_verifies_and_is_guarded(tmp_path, form):
    (tmp_path / "games.jsonl").write_text(lines([["not", "these"]]))

    def build(count, **keywords):
        return placings.build(games=form(games(count)), out="site", bootstrap=0, **keywords)

    build(20)
    published = json.loads((tmp_path / "site/api/ratings.json").read_text())
    assert published["players"] == placings.rate(games(20), bootstrap=0).to_dict()["players"]
    assert run(tmp_path, "verify", "site").exit_code == 0
    before = contents(tmp_path)
    with pytest.raises(PlacingsError, match=r"(?s)lacks 8 games.*`allow_shrink=True`"):
        build(12)
    assert contents(tmp_path) == before
    assert len(build(21).boards[0].games) == 21
    assert len(build(12, allow_shrink=True).boards[0].games) == 12


def test_an_empty_frame_or_other_players_do_not_replace_a_site():
    placings.build(games=games(10), bootstrap=0)
    for other in (pandas.DataFrame(), [["x", "y"]]):
        with pytest.raises(PlacingsError, match="lacks 10 games"):
            placings.build(games=other)


def test_games_in_memory_take_the_arenas_settings_and_mix_with_paths(tmp_path):
    (tmp_path / "arena").mkdir()
    (tmp_path / "arena/placings.yml").write_text("anchor: dune\nbootstrap: 0\ngames: gone.csv\n")
    (tmp_path / "old.jsonl").write_text(lines(games(10)))
    built = placings.build("arena", games=["old.jsonl", placings.load(games(15)[10:])])
    assert len(built.boards[0].games) == 15
    assert built.boards[0].standing_of["dune"].rating == 1500
    assert (tmp_path / "arena/_site/index.html").exists()


def test_verify_passes_only_a_true_site(tmp_path):
    built = placings.build(games=games(20), bootstrap=0)
    for site in (built, "_site", tmp_path / "_site"):
        passed = placings.verify(site)
        assert (passed.unchecked, passed.boards[0].players) == ([], built.boards[0].players)
    assert f"{passed}\n" == run(tmp_path, "verify", "_site").stdout

    (tmp_path / "_site/index.html").unlink()
    with pytest.warns(UserWarning, match="Not there to check: the pages"):
        assert "the pages" in placings.verify(built).unchecked[0]
    document = json.loads((file := tmp_path / "_site/api/ratings.json").read_text())
    document["players"][0]["rating"] += 50
    file.write_text(json.dumps(document))
    with pytest.raises(PlacingsError, match="rating"):
        placings.verify(built)
    with pytest.raises(PlacingsError):
        placings.verify("nowhere")


def test_games_in_the_place_of_the_settings_file():
    with pytest.raises(PlacingsError, match="Give games as `games=`"):
        placings.build(pandas.DataFrame(rows(games(3))))


@pytest.mark.parametrize("word", ["no", ["x"]])
def test_the_guard_is_not_lifted_by_a_word(word):
    with pytest.raises(PlacingsError, match="allow_shrink: expected True or False"):
        placings.build(games=games(3), allow_shrink=word)


ODD = [None, 3, 2.5, True, b"x", "a\0b", "x" * 5000, object(), len, {1: 2}, {3}, [None]]
ODD += [[3], ["a", 3], [[[]]], np.array(3), np.zeros((2, 2)), pandas.DataFrame({"a": [1]})]
FEW = {"games": games(3), "bootstrap": 0}
CALLS = {
    "load": placings.load,
    "rate": placings.rate,
    "verify": placings.verify,
    "record.path": lambda odd: placings.record(odd, ["a", "b"]),
    "record.game": lambda odd: placings.record("games.jsonl", odd),
    "record.seats": lambda odd: placings.record("games.jsonl", {"seats": odd}),
    **{
        f"build.{key}": lambda odd, key=key: placings.build(**FEW | {key: odd})
        for key in ("config", "out", "games", "strict", "allow_shrink", "previous")
    },
    **{
        f"rate.{key}": lambda odd, key=key: placings.rate(**FEW | {key: odd})
        for key in ("anchor", "since", "prior", "fields", "aliases", "timezone", "elo", "where")
    },
    **{
        f"next.{key}": lambda odd, key=key: placings.rate(**FEW).next(**{key: odd})
        for key in ("n", "seats", "sides", "only", "without", "add")
    },
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_an_odd_argument_raises_no_error_but_ours(call):
    escaped = []
    for odd in ODD:
        try:
            with suppress(PlacingsError):
                call(odd)
        except Exception as error:
            escaped.append(f"{odd!r:.30}: {error!r:.80}")
    assert escaped == []
