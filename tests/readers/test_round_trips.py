"""Random games, written in each shape and container, and then damaged."""

import csv
import gzip
import io
import json
import random
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
import openpyxl
import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings.games.types import Game, Rates, Seat, Turn, Usage
from placings.support.report import Report
from tests.readers.files import CASES, read

NAMES = ["ash", "Zoë", "Peña", 'O"Neil, Kit', "gpt-4.1", "007", "x;y", "李雷", "NA", "tie breaker"]


@st.composite
def arenas(draw, size=None):
    """Games as {player: place}, never all draws."""
    games = [{"ash": 1, "Zoë": 2}]
    for _ in range(draw(st.integers(1, 6))):
        players = draw(st.permutations(NAMES))[: size or draw(st.integers(2, 4))]
        merits = [draw(st.integers(0, 3)) for _ in players]
        places = [1 + sum(other > merit for other in merits) for merit in merits]
        games.append(dict(zip(players, places, strict=True)))
    return games


def groups(game):
    seats = [*game.items(), (None, None), (None, None)][:4]
    return {
        f"{k}{n}": v
        for n, s in enumerate(seats, 1)
        for k, v in zip(("player", "rank"), s, strict=True)
    }


def labelled(game):
    (a, first), (b, second) = game.items()
    winner = "tie" if first == second else "model_a" if first < second else "model_b"
    return {"model_a": a, "model_b": b, "winner": winner}


def scored(game):
    (a, first), (b, second) = game.items()
    return {"home_team": a, "away_team": b, "home_score": 2.5 - first, "away_score": 2.5 - second}


def each(write):
    return lambda games: [write(game) for game in games]


FLAT = {
    "seat rows": lambda games: [
        {"game": n, "player": player, "place": place}
        for n, game in enumerate(games)
        for player, place in game.items()
    ],
    "groups": each(groups),
    "player columns": each(lambda game: {f"{name} Place": game.get(name) for name in NAMES}),
    "pairs with a label": each(labelled),
    "pairs with scores": each(scored),
}
DEEP = {
    "own": each(lambda game: {"seats": [{"player": k, "place": v} for k, v in game.items()]}),
    "nested": each(lambda game: {"players": [{"name": k, "points": -v} for k, v in game.items()]}),
    "lists": each(lambda game: {"roster": list(game), "placements": list(game.values())}),
    "keyed": each(lambda game: {"ranks": game}),
    "keyed beside a list": each(lambda game: {"agents": sorted(game), "final_ranks": game}),
    "orders": each(lambda g: [[k for k in g if g[k] == p] for p in sorted(set(g.values()))]),
}


def delimited(records, mark=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), delimiter=mark)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode(encoding)


def workbook(records):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [list(records[0]), *(list(record.values()) for record in records)]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def parquet(records):
    polars.DataFrame(records).write_parquet(file := io.BytesIO())
    return file.getvalue()


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


ANY = {
    "jsonl": json_lines,
    "gzip": lambda records: gzip.compress(json_lines(records), mtime=0),
    "array": lambda records: json.dumps(records, indent=1).encode(),
    "wrapped": lambda records: json.dumps({"games": records}).encode(),
    "python": list,
}
TABLES = {
    "csv": delimited,
    "tsv": lambda records: delimited(records, "\t", "utf-16"),
    "semicolons": lambda records: delimited(records, ";", "utf-8-sig"),
    "xlsx": workbook,
    "parquet": parquet,
    "pandas": pandas.DataFrame,
    "polars": polars.DataFrame,
}
PAIRINGS = [(s, c) for s in FLAT for c in ANY | TABLES] + [(s, c) for s in DEEP for c in ANY]
PAIRINGS += [(shape, kind) for shape in DEEP if shape != "orders" for kind in ("pandas", "parquet")]


def places(game):
    merit = {s.player: s.score if s.place is None else -s.place for s in game.seats}
    return {name: 1 + sum(other > own for other in merit.values()) for name, own in merit.items()}


def options(shape):
    return {"fields": {"place": "{player} Place"}} if shape == "player columns" else {}


@pytest.mark.parametrize(("shape", "container"), PAIRINGS)
@settings(max_examples=8)
@given(data=st.data())
def test_games_read_back(shape, container, data):
    games = data.draw(arenas(2 if "pairs" in shape else None))
    source = (ANY | TABLES)[container]((FLAT | DEEP)[shape](games))
    found = (read if isinstance(source, bytes) else placings.load)(source, **options(shape))
    assert [places(game) for game in found] == games


@given(arenas(2))
def test_pgn_reads_back(games):
    text = ""
    for game in games:
        white, black = (name.replace('"', '\\"') for name in game)
        result = {(1, 2): "1-0", (2, 1): "0-1", (1, 1): "1/2-1/2"}[tuple(game.values())]
        text += f'[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n'
        text += f'1. e4 {{\n[White "nobody"]\n}} {result}\n\n'
    assert [places(game) for game in read(text)] == games


def test_published_games_read_back_exactly():
    seat = Seat(
        *("Zoë", 2, 1e9 + 0.5, True, 2, 7, 9.5, "1.0", "NA"),
        stats={"kills": 3, "ratio": 0.5},
        history=[Turn(1, 2, 3, 4)],
        model="vendor/model",
        usage=Usage(1, 2, 3, 4),
        cost=0.25,
        rates=Rates(1.0, 2.0, 0.5),
        reported_cost=0,
    )
    time = datetime(1872, 1, 2, 3, 4, 5, 678901, UTC)
    tags = {"text": "1.0", "number": 1.5, "flag": True, "whole": 2**60}
    fields = (time, 9.5, 10, "-", "null", "1e+5", "https://example.org/1", tags, "provider outage")
    games = [Game(name, *fields, seats=[seat, Seat("Kit", 1, -5, False)]) for name in ("1", "1.0")]
    lines = msgspec.to_builtins(games)
    lines[0]["excluded"] = "void"
    lines[0]["seats"][0] |= {"elo_before": 1000.0, "elo_after": 990.0}
    assert list(read(json_lines(lines), report := Report())) == games
    assert report == Report()
    assert list(placings.load(games)) == games


SPLINTERS = [
    b"",
    b",",
    b'"',
    b"\n",
    b"[",
    b"]",
    b"{",
    b"}",
    b"null",
    b"true",
    b"-1",
    b"\0",
    b"\xff",
]
SPLINTERS += [b"NaN", b"1e999", b"\\ud800", b";", b" ", b"0"]
STRANGERS = [None, True, -1, 0.5, "", "x", [], {}, [[]], [None], ["x", 1], {"x": {}}, [{}], 10**400]
SAMPLE = [{"ash": 1, "Zoë": 2}, {"Zoë": 1, "Peña": 1}, {"Peña": 2, "ash": 1}]


def rate_or_refuse(source, shape=None):
    with suppress(placings.PlacingsError):
        games = (read if isinstance(source, bytes) else placings.load)(source, **options(shape))
        assert len(list(games)) == len(games)
        assert all(seat.player for game in games for seat in game.seats)


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data = data[:start] + rng.choice(SPLINTERS) + data[start + rng.choice([0, 1, 1, 5, 999]) :]
    return data


def with_a_stranger(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.15:
        return rng.choice(STRANGERS)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    copy[key] = with_a_stranger(value[key], rng)
    return copy


@pytest.mark.statistical
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shape", FLAT | DEEP)
def test_damage_gives_a_result_or_a_clean_error(shape, seed=1, rounds=25):
    rng, records = random.Random(seed), (FLAT | DEEP)[shape](SAMPLE)
    writers = [*ANY.values(), *(TABLES.values() if shape in FLAT else ())]
    for source in (write(records) for write in writers):
        for _ in range(rounds if isinstance(source, bytes) else 0):
            rate_or_refuse(damaged(source, rng), shape)
    extras = {"id": 1, "date": "13.03.2026", "void": False, "tags": {"a": 1}, "winner": "ash"}
    for _ in range(8 * rounds):
        first = records[0] if shape == "orders" or rng.random() < 0.5 else extras | records[0]
        changed = with_a_stranger([first, *records[1 : rng.choice([1, 9])]], rng)
        rate_or_refuse(
            rng.choice(
                [json.dumps(changed).encode(), [changed] if isinstance(changed, str) else changed]
            ),
            shape,
        )


@pytest.mark.statistical
@pytest.mark.parametrize(
    "file", sorted(CASES.parent.glob("*/*.[cjpt]*")), ids=lambda file: file.name
)
def test_damaged_cases(file, seed=2, rounds=15):
    rng = random.Random(seed)
    for _ in range(rounds):
        rate_or_refuse(damaged(file.read_bytes(), rng))
