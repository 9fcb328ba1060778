"""Invented games with transcripts, and the replays that their sites publish."""

import gzip
import json

import placings
from tests.arenas import lines
from tests.folders import fill

KEY = "sk-" + "a1B2c3D4" * 4
STEPS = [
    {"said": "Ash moves first.", "board": "...\n...\n..."},
    {"by": "ash", "saw": "prompt-of-ash", "thought": "The centre is **best**.", "did": "b2"}
    | {"board": "...\n.X.\n...", "seconds": 2, "turn": 1, "scores": [1, 0]},
    {"by": "elm", "did": "b2-again", "error": "That square is taken.", "seconds": 3},
    {"by": 1, "said": "a-whisper", "to": "ash"},
    {"by": "elm", "did": "a1", "board": "...\n.X.\nO..", "seconds": 5, "turn": 2}
    | {"scores": {"elm": 4, "ash": 2}},
]


def duel(steps=STEPS, game_id="g", **fields):
    seats = [{"player": "ash", "won": True}, {"player": "elm"}]
    return {"id": game_id, "seats": seats, "transcript": steps, **fields}


def arena(folder, *games, files=None, settings="transcripts: all"):
    return fill(folder, {"games.jsonl": lines(games), "placings.yml": settings, **(files or {})})


def built(folder, **settings):
    placings.build(folder, folder / "_site", bootstrap=0, **settings)
    return folder / "_site"


def replay(site, game_id="g"):
    steps = gzip.decompress((site / f"api/replays/{game_id}.steps.json.gz").read_bytes())
    rest = json.loads((site / f"api/replays/{game_id}.json").read_bytes())
    return rest | {"steps": json.loads(steps)}


def replays(site):
    return [replay(site, path.stem) for path in site.glob("api/replays/*.json")]


def steps_of(folder, steps):
    """The steps as a site publishes them."""
    return replay(built(arena(folder, duel(steps))))["steps"]
