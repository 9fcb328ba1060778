"""Small simulated arenas, built as a user builds them, and their pages read back."""

import json
import random
from html.parser import HTMLParser

import placings
from tests.folders import fill

AWKWARD_NAMES = [
    "<script>alert(1)</script>",
    "../x",
    "{{7*7}}",
    "=1+1",
    "C++",
    "C#",
    "CON",
    "🦊",
    "لاعب الشطرنج",
    "W" * 200,
    "[a](http://elsewhere.invalid) *b* | \"c\" & 'd'",
]
PROFILE = """---
model: vendor/model-1
owner: <b>Ada</b>
link: https://example.org/p0
---
# Doctrine

Hold the **centre**. See [the notes](https://example.org/notes).
"""
HARVESTED = {
    "version": 1,
    "player": "p0",
    "soul": "Patient.",
    "core": "- Scout first\n- Then strike",
    "skills": [{"title": "Flanking", "text": "## When\n\nGo round."}],
    "evolution": [{"title": "Fewer rushes", "text": "They failed.", "date": "2026-02-01"}],
}


def simulated(count, players=6, seats=4, *, details=False, seed=1):
    """Earlier players are stronger. `details` adds costs, factions, maps and seats."""
    draw = random.Random(seed)
    names = [f"p{n}" for n in range(players)] if isinstance(players, int) else players
    games = []
    for number in range(count):
        table = draw.sample(range(len(names)), seats)
        order = sorted(table, key=lambda n: n / len(names) + draw.gauss(0, 0.35))
        game = {"id": f"g{number}", "seats": []}
        for position, n in enumerate(table):
            seat = {"player": names[n], "place": order.index(n) + 1}
            if details:
                faction, cost = draw.choice(["Red", "Blue", "Green"]), round(2 / (1 + n % 7), 3)
                seat |= {"seat": str(position + 1), "faction": faction, "cost": cost}
                seat |= {"score": 100 - seat["place"], "stats": {"kills": position}}
            game["seats"].append(seat)
        if details:
            day = f"2026-{1 + number * 12 // count:02}-01T12:00:00Z"
            game |= {"map": draw.choice(["Delta", "Ridge"]), "finished_at": day}
        games.append(game)
    return games


def finish(*players, **fields):
    return {"seats": [{"player": p, "place": n} for n, p in enumerate(players, 1)], **fields}


def build(folder, games, files=None, **settings):
    lines = "".join(json.dumps(game) + "\n" for game in games)
    fill(folder, {"games.jsonl": lines, **(files or {})})
    placings.build(folder, folder / "_site", **{"bootstrap": 50, **settings})
    return folder / "_site"


def build_full(folder):
    """An arena that uses every kind of page and section."""
    dated = {"finished_at": "2026-12-02T12:00:00Z"}
    forfeit = finish("p0", "p1", "p2", id="forfeit", turns=100, **dated)
    forfeit["seats"][2]["dropped_turn"] = 25
    games = [
        *simulated(110, 8, details=True),
        finish("newcomer", "p3", id="debut", **dated),
        finish("far", "away", id="island", **dated),
        finish("p0", "ghost", id="broken", void="engine crash", **dated),
        {"id": "drawn", "seats": [{"player": p, "place": 1} for p in ("p1", "p2")], **dated},
        forfeit,
    ]
    return build(
        folder,
        games,
        {"players/p0.md": PROFILE, "players/p0.json": json.dumps(HARVESTED)},
        title="Test Arena",
        url="https://arena.invalid/sub/path/",
        simulated=True,
        anchor="p5",
        adjust_for=["faction"],
        harvest={"publish": "all"},
        game_pages=20,
        boards=[
            {"name": "Delta", "where": {"map": "Delta"}},
            {"name": "Next", "since": "2030-01-01"},
        ],
    )


def read_json(path):
    return json.loads(path.read_bytes())


class Page(HTMLParser):
    """A built page's elements and its visible text."""

    def __init__(self, path):
        super().__init__()
        self.elements, self._pieces, self._hidden = [], [], False
        self.feed((path / "index.html" if path.is_dir() else path).read_text("utf-8"))
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._hidden = tag in ("script", "style", "title")
        is_inline = tag in ("a", "b", "bdi", "code", "em", "strong", "time", "wbr")
        self._pieces.append("" if is_inline else " ")

    def handle_endtag(self, tag):
        self._hidden = False

    def handle_data(self, data):
        self._pieces.append("" if self._hidden else data)

    def values(self, *attributes):
        return [attrs[key] for _, attrs in self.elements for key in attributes if key in attrs]
