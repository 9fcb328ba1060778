"""`placings.load` on the same four-seat games in each container, and on two-player games."""

import gzip
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import placings
from benchmarks.files import write_games
from benchmarks.measuring import best_of, duration, header, row

SIZES = (400, 50_000)


def sources(folder, count):
    lines = write_games(folder / "games.jsonl", count, 200)
    games = [json.loads(line) for line in lines.read_text().splitlines()]
    seats = pd.DataFrame(
        {"game": game["id"], "date": game["finished_at"], **seat}
        for game in games
        for seat in game["seats"]
    )

    def written(name, data):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder / name

    yield "JSON Lines", lines
    yield "JSON Lines, gzip", written("games.jsonl.gz", gzip.compress(lines.read_bytes()))
    yield "JSON array", written("games.json", json.dumps(games, indent=1))
    files = [written(f"each/{game['id']}.json", json.dumps(game)) for game in games]
    yield "A file for each game", files[0].parent
    yield "CSV, a row per seat", written("seats.csv", seats.to_csv(index=False))
    seats.to_excel(folder / "seats.xlsx", index=False)
    yield "xlsx, a row per seat", folder / "seats.xlsx"
    yield "Parquet, a row per seat", written("seats.parquet", parquet(seats))
    yield "pandas, a row per seat", seats
    yield "Dicts", games
    pairs = [(game["seats"][0]["player"], game["seats"][1]["player"]) for game in games]
    battles = "".join(f"{a},{b},model_a\n" for a, b in pairs)
    yield "CSV of pairs", written("pairs.csv", "model_a,model_b,winner\n" + battles)
    chess = (f'[White "{a}"]\n[Black "{b}"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n' for a, b in pairs)
    yield "PGN", written("games.pgn", "".join(chess))


def parquet(frame):
    from io import BytesIO

    import polars as pl

    pl.DataFrame(frame.to_dict("list")).write_parquet(data := BytesIO())
    return data.getvalue()


def main():
    times = {}
    for count in SIZES:
        with TemporaryDirectory() as scratch:
            for label, source in sources(Path(scratch), count):
                seconds, games = best_of(3, lambda source=source: placings.load(source))
                if len(games) != count:
                    raise SystemExit(f"{label}: read {len(games)} of {count} games")
                times.setdefault(label, []).append(duration(seconds))
    header("Source", *(f"{count:,} games" for count in SIZES))
    for label, cells in times.items():
        row(label, *cells)
