"""An engine's folder beside an arena, for tests to fill and harvest."""

import json
import subprocess

from click.testing import CliRunner

from placings.cli import main
from tests.folders import fill
from tests.programs import program

SECRET = "xyzzy"


def match(game_id, *players, **fields):
    """The players finish in the order given."""
    seats = [{"player": player, "place": place} for place, player in enumerate(players, 1)]
    return {**({"id": game_id} if game_id else {}), "seats": seats, **fields}


def paid_match(game_id, model="vendor/big"):
    game = match(game_id, "ann", "bob")
    game["seats"][0] |= {"model": model, "usage": {"input_tokens": 10**6, "output_tokens": 10**5}}
    return game


def skirmish(game_id, **start):
    """Ann takes the hill, then destroys Bob's only tank."""

    def tank(seat, x, hp):
        return {"id": "ab"[seat], "seat": seat, "x": x, "y": 1, "hp": hp}

    shot = {"seat": 0, "target_seat": 1, "unit": "a", "target": "b"}
    return [
        {
            "type": "match_start",
            "match_id": game_id,
            "seats": ["ann", "bob"],
            "map": {"width": 5, "height": 3, "terrain": ["..#..", ".....", "~~.^^"]},
            "objectives": [
                {"id": "hill", "kind": "victory_point", "x": 1, "y": 1},
                {"id": "works", "kind": "factory", "x": 4, "y": 1},
            ],
            **start,
        },
        {"type": "round_start", "round": 1},
        {
            "type": "turn",
            "turn": 0,
            "units": [tank(0, 0, 9), tank(1, 4, 9)],
            "owners": {"works": 1},
        },
        {"type": "plan", "seat": 0, "text": f"{SECRET} plan"},
        {"type": "capture", "seat": "ann", "objective": "hill"},
        {"type": "attack", **shot, "damage": 3, "reason": f"{SECRET} reason"},
        {"type": "attack", **shot, "damage": 2},
        {"type": "turn", "turn": 1, "units": [tank(0, 1, 9), tank(1, 3, 4)], "scores": [5, 0]},
        {"type": "message", "seat": 1, "to": 0, "text": f"{SECRET} message"},
        {"type": "attack", **shot, "damage": 4},
        {"type": "kill", **shot},
        {"type": "turn", "turn": 2, "units": [tank(0, 1, 9)], "scores": [10, 0]},
        {"type": "round_end", "winner": 0},
        {"type": "match_end"},
    ]


COMMANDER = {
    "commanders/ann/soul.md": f"{SECRET} soul\n",
    "commanders/ann/core.md": f"{SECRET} core\n",
    "commanders/ann/skills/focus-fire.md": f"{SECRET} skills\n",
    "commanders/ann/evolution/2026-10-02-later.md": f"# Patience\n\n{SECRET} evolution\n",
}


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


class Yard:
    def __init__(self, folder):
        self.folder, self.engine, self.arena = folder, folder / "engine", folder / "arena"
        self.arena.mkdir(parents=True)
        self.matches()

    def matches(self, *records):
        fill(self.engine, {"matches.jsonl": lines(*records)})

    def replay(self, name, events):
        fill(self.engine, {f"replays/{name}.jsonl": lines(*events)})

    def settings(self, text):
        fill(self.arena, {"placings.yml": text})

    def prices(self, prices):
        fill(self.arena, {"pricing.json": json.dumps(prices)})

    def stocked(self):
        """A match with a replay and a priced seat, and a commander's notes."""
        self.matches(paid_match("m1"))
        self.replay("m1", skirmish("m1"))
        self.prices({"vendor/big": {"input": 3, "output": 15}})
        fill(self.engine, COMMANDER)
        return self

    def run(self, *arguments, status=0):
        words = [*map(str, arguments), "-c", str(self.arena)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def harvest(self, *options, status=0):
        return self.run("harvest", self.engine, *options, status=status)

    def build(self):
        self.run("build", "--bootstrap", "0", "-o", self.folder / "site")
        return self.folder / "site"

    def games(self):
        text = (self.arena / "games.jsonl").read_text("utf-8-sig")
        return [json.loads(line) for line in text.split("\n") if line.strip()]

    def ids(self):
        return [game.get("id") for game in self.games()]

    def json(self, path):
        return json.loads((self.arena / path).read_bytes())

    def git(self, *arguments):
        command = [program("git"), *arguments]
        return subprocess.check_output(command, cwd=self.arena, text=True)

    def under_git(self):
        self.git("init", "-q")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.org")
        self.git("config", "commit.gpgsign", "false")
        self.git("add", ".")
        self.git("commit", "-q", "--allow-empty", "-m", "Start")
        return self
