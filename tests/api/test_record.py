"""`placings.record`."""

import json
import subprocess
import sys
import warnings
from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings import PlacingsError
from tests.arenas import games, lines, run


@pytest.fixture
def file(tmp_path):
    return tmp_path / "games.jsonl"


def game(*names, **fields):
    return {"seats": [{"player": name, "place": n} for n, name in enumerate(names, 1)], **fields}


def players(file, **settings):
    return ["".join(seat.player for seat in one.seats) for one in placings.load(file, **settings)]


def refusal(file, game, **settings):
    before = file.read_bytes() if file.exists() else None
    with pytest.raises(PlacingsError) as caught:
        placings.record(file, game, **settings)
    assert (file.read_bytes() if file.exists() else None) == before
    return str(caught.value)


def test_each_form_of_a_game_reads_back_as_it_would_alone(tmp_path):
    file = tmp_path / "new" / "games.jsonl"
    forms = [
        ["a", "b", "c"],
        ["a", ["b", "c"]],
        game("é\n\u2028", "b", id=7, tags={"mode": "x"}, finished_at=datetime(2026, 1, 2)),
        {"players": ["a", "b"], "scores": np.array([1.5, 2])},
        {"winner": "a", "loser": "b"},
        [{"player": "a", "won": np.True_}, {"player": "b"}],
        placings.load([game("c", "a", id="x")])[0],
    ]
    assert all(placings.record(file, form) for form in forms)
    assert list(placings.load(file)) == [placings.load([form])[0] for form in forms]
    assert [path.name for path in file.parent.iterdir()] == [file.name]


@pytest.mark.parametrize("game_id", [None, "g"])
@pytest.mark.parametrize(
    ("start", "known"),
    [
        (b"", []),
        (BOM_UTF8, []),
        (b"# notes", []),
        (b'["a", "b"]', ["ab"]),
        (b'["a", "b"]\r\n["b", "a"]\r\n\r\n', ["ab", "ba"]),
        (BOM_UTF8 + json.dumps(game("a", "b")).encode(), ["ab"]),
        (b'{"winner": "a", "loser": "b"}\n', ["ab"]),
        (lines([game("a", "b", log="x" * 50_000)] * 2).encode(), ["ab", "ab"]),
    ],
    ids=range(8),
)
def test_the_lines_that_are_there_stay(file, start, known, game_id):
    file.write_bytes(start)
    placings.record(file, game("x", "y", id=game_id))
    placings.record(file, game("y", "x"))
    assert file.read_bytes().startswith(start)
    assert players(file) == [*known, "xy", "yx"]


@pytest.mark.parametrize("whole", [0, 3])
def test_a_torn_last_line_is_named_and_left(file, whole):
    file.write_text(lines(games(whole)) + '{"seats": [{"player": "a", "pl')
    assert f"line {whole + 1}: the last line is not a whole game" in refusal(file, ["a", "b"])


@pytest.mark.parametrize(
    "content",
    [
        b"winner,loser\na,b\n",
        json.dumps(games(2)).encode(),
        json.dumps(games(2), indent=1).encode(),
        json.dumps({"games": games(2)}).encode(),
        b'[["a", "b"], ["b", "a"]]',
        lines(games(2)).encode("utf-16"),
        b"\x1f\x8b\x08\x00",
    ],
    ids=range(7),
)
def test_a_file_of_another_format_is_left(file, content):
    file.write_bytes(content)
    assert "is not UTF-8 JSON Lines" in refusal(file, ["a", "b"])


def test_the_path_must_be_a_json_lines_file(tmp_path):
    assert "not named as JSON Lines" in refusal(tmp_path / "games.csv", ["a", "b"])
    (tmp_path / "folder.jsonl").mkdir()
    with pytest.raises(PlacingsError, match="cannot be written"):
        placings.record(tmp_path / "folder.jsonl", ["a", "b"])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_repeated_id(file, by_hand):
    placings.record(file, game("c", "d", id="first"))
    if by_hand:
        with file.open("a") as out:
            out.write(lines([game("a", "b", id=17)]))
    else:
        placings.record(file, game("a", "b", id=17))
    before = file.read_bytes()
    assert placings.record(file, game("a", "b", id="17")) is False
    assert file.read_bytes() == before
    assert "'17' is also a different game, at line 2" in refusal(file, game("b", "a", id="17"))


def test_ids_follow_a_file_that_is_edited_or_replaced(file):
    placings.record(file, game("a", "b", id="one"))
    file.write_text(file.read_text().replace('"one"', "2"))
    assert placings.record(file, game("b", "a", id="one"))
    assert "different game" in refusal(file, game("b", "a", id="2"))
    file.unlink()
    assert placings.record(file, game("b", "a", id="2"))
    assert players(file) == ["ba"]


def test_settings_describe_the_other_lines_and_leave_recorded_ones_alone(file):
    file.write_text(lines([{"ref": "r1", "top": "a", "flop": "b", "type": "end"}]))
    described = {"fields": {"id": "ref", "order": ["top", "flop"]}}
    assert "different game" in refusal(file, game("b", "a", id="r1"), **described)
    placings.record(file, game("b", "a", id="r2"), **described)
    assert players(file, rows={"type": "end"}, **described) == ["ab", "ba"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (None, "expected a game"),
        ("games.jsonl", "expected a game"),
        ({}, "players"),
        ([], "0 games"),
        ({"seats": [{"player": "a", "place": "soon"}, {"player": "b"}]}, "place"),
        ({"seats": [{"player": "a", "score": float("inf")}, {"player": "b"}]}, "score"),
        ({"seats": [{"player": "a", "dropped_turn": 3}, {"player": "b", "place": 1}]}, "turns"),
        (game("a", "b", finished_at="soon"), "expected a date"),
        (game("a", "b", count=3), "3 games"),
        (game("a", "b", moves="e4 e5"), "'moves' would be lost"),
        (
            [{"player": name, "team": n // 2, "place": n + 1} for n, name in enumerate("abcd")],
            "differs between seats of one `team`",
        ),
    ],
)
def test_a_bad_game_is_not_written(file, bad, message):
    assert message in refusal(file, bad)


def test_a_field_can_be_left_out_on_purpose(file):
    placings.record(file, game("a", "b", moves="e4 e5"), ignore=["moves"])
    assert "e4" not in file.read_text()


def test_only_a_date_with_no_offset_follows_the_arenas_timezone(file):
    for date in ("2026-01-02 12:00", "2026-01-02T12:00:00Z"):
        placings.record(file, game("a", "b", finished_at=date))
    placings.record(file, game("a", "b", finished_at="2026-01-02 14:00"), timezone="Europe/Paris")
    dates = [one.finished_at for one in placings.load(file, timezone="Asia/Tokyo")]
    assert dates == [datetime(2026, 1, 2, hour, tzinfo=UTC) for hour in (3, 12, 13)]


def test_sides_hold_beside_lines_whose_teams_are_not_sides(tmp_path, file):
    race = [{"player": name, "team": n % 2, "place": n + 1} for n, name in enumerate("abcd")]
    file.write_text(lines([{"seats": race}] * 3))
    doubles = [{"player": name, "team": n // 2, "score": n} for n, name in enumerate("abcd")]
    placings.record(file, doubles)
    *races, last = placings.build(tmp_path, bootstrap=0).boards[0].games
    assert [[seat.place for seat in one.seats] for one in races] == [[1, 2, 3, 4]] * 3
    assert [seat.place for seat in last.seats] == [2, 2, 1, 1]
    assert "placings_record" not in (tmp_path / "_site/api/games.jsonl").read_text()
    assert run(tmp_path, "verify", "_site").exit_code == 0


SEATS = st.fixed_dictionaries(
    {"player": st.sampled_from(["a", "A", "b", "c", "d", "1", "2", "draw", "bye", "a & b"])},
    optional={
        "place": st.integers(0, 3),
        "score": st.sampled_from([0, 1, 2.5, "1,5", "1:30"]),
        "won": st.booleans(),
        "eliminated_turn": st.integers(0, 2),
        "dropped_turn": st.integers(0, 2),
        **dict.fromkeys(["team", "faction", "role", "seat", "version"], st.sampled_from("xy1")),
        "usage": st.just({"prompt_tokens": 9, "completion_tokens": 2, "cost": 0.1}),
    },
)
GAMES = st.lists(st.sampled_from("abcd"), min_size=2, max_size=4) | st.fixed_dictionaries(
    {"seats": st.lists(SEATS, min_size=1, max_size=4), "turns": st.just(5)},
    optional={
        "id": st.sampled_from([1, "1", "01", " 1", "é", 2.0]),
        "finished_at": st.sampled_from(["13/02/2026", "02/13/2026", "2026-03-01T10:00+02:00"]),
        "winner": st.sampled_from(["a", "x", "draw"]),
        "void": st.booleans(),
    },
)


@settings(max_examples=120)
@given(st.lists(GAMES, max_size=2), st.lists(GAMES, min_size=2, max_size=8))
def test_whatever_is_accepted_can_be_rated(tmp_path_factory, by_hand, recorded):
    file = tmp_path_factory.mktemp("record") / "games.jsonl"
    with warnings.catch_warnings(action="ignore"):
        file.write_text(lines(by_hand))
        try:
            count = len(placings.rate(file, bootstrap=0).games)
        except PlacingsError:
            count = file.write_text("")
        for one in recorded:
            try:
                count += placings.record(file, one)
            except PlacingsError:
                continue
        assert len(placings.rate(file, bootstrap=0).games) == count


WORKER = """
import sys, placings
placings.load([["a", "b"]])
print(flush=True)
sys.stdin.read()
for n in range(40):
    seats = [{"player": sys.argv[2], "place": 1}, {"player": f"p{n}", "place": 2}]
    placings.record(sys.argv[1], {"seats": seats, "tags": {f"t{k}": "x" * 900 for k in range(20)}})
    try:
        placings.record(sys.argv[1], {"id": f"g{n}", "seats": seats})
        print(n)
    except placings.PlacingsError as error:
        assert "different game" in str(error), error
"""


def test_processes_lose_nothing_and_only_one_gets_each_id(file):
    file.write_text('["a", "b"]')
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = {
        n: subprocess.Popen([sys.executable, "-c", WORKER, file, n], **pipes) for n in "wxyz"
    }
    for worker in workers.values():
        worker.stdout.readline()
    with ThreadPoolExecutor(4) as pool:
        said = list(pool.map(lambda worker: worker.communicate()[0], workers.values()))
    assert [worker.returncode for worker in workers.values()] == [0] * 4
    claims = [
        (f"g{n}", name) for name, text in zip(workers, said, strict=True) for n in text.split()
    ]
    read = list(placings.load(file))
    assert len(read) == len(file.read_text().splitlines()) == 1 + 4 * 40 + 40
    assert sorted((one.id, one.seats[0].player) for one in read if one.id) == sorted(claims)


def test_threads_write_each_id_once(file):
    with ThreadPoolExecutor(4) as pool:
        twice = [one for one in games(20) for _ in range(2)]
        assert sum(pool.map(lambda one: placings.record(file, one), twice)) == 20
    assert len(file.read_text().splitlines()) == 20


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a file's size")
def test_a_write_that_fails_half_way_is_taken_back(file):
    placings.record(file, ["a", "b"])
    before = file.read_bytes()
    code = (
        "import resource, sys, placings; "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, [{len(before) + 20}] * 2); "
        "placings.record(sys.argv[1], ['c', 'd'])"
    )
    done = subprocess.run([sys.executable, "-B", "-c", code, file], capture_output=True, text=True)
    assert "games.jsonl: cannot be written" in done.stderr
    assert file.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's count of bytes read")
def test_a_game_does_not_read_the_file_again(file):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    file.write_text(lines(games(10_000)))
    placings.record(file, game("a", "b", id="first"))
    before = bytes_read()
    placings.record(file, game("a", "b"))
    placings.record(file, game("a", "b", id="second"))
    assert bytes_read() - before < file.stat().st_size / 10
