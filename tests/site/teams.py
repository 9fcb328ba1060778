"""Simulated team arenas. Earlier players are stronger."""

import random

from tests.site.built import AWKWARD_NAMES, build

MARKDOWN = "<script>alert(2)</script> [a](http://elsewhere.invalid) *b* ../{{7*7}}"


def side(team, players, place, **fields):
    """Its seats, from names separated by spaces."""
    return [{"player": name, "team": team, "place": place, **fields} for name in players.split()]


def game(*sides, **fields):
    return {"seats": [seat for seats in sides for seat in seats], **fields}


def matches(count, players, shapes, *, labels=None, seed=1):
    """Each game has sides of the sizes in one of `shapes`, and a score for each side."""
    draw = random.Random(seed)
    names = [f"p{n}" for n in range(players)] if isinstance(players, int) else players
    games = []
    for number in range(count):
        shape = shapes[number % len(shapes)]
        table, seats = draw.sample(range(len(names)), sum(shape)), []
        for index, size in enumerate(shape):
            members = [table.pop() for _ in range(size)]
            form = draw.gauss(0, 0.25) - sum(members) / size / len(names) + 0.15 * size
            team, score = labels[index] if labels else f"t{index + 1}", round(20 + 12 * form)
            seats += [{"player": names[n], "team": team, "score": score} for n in members]
        draw.shuffle(seats)
        day = f"2026-{1 + number * 12 // count:02}-01T12:00:00Z"
        games.append({"id": f"g{number}", "finished_at": day, "seats": seats})
    return games


def werewolf(count, names=("fox", "owl", "hare", "mole", "newt", "wren"), *, seed=1):
    """Two wolves against five, dealt with repeats. The first player is good only as a wolf."""
    draw, games = random.Random(seed), []
    for number in range(count):
        roles = ["werewolf", "werewolf", "seer", "doctor", "villager", "villager", "villager"]
        draw.shuffle(roles)
        seats, lead = [], 0.5
        for role in roles:
            n, is_wolf = draw.randrange(len(names)), role == "werewolf"
            words = draw.randrange(200, 3000)
            skill = (2.5 if is_wolf else -4) if n == 0 else 1 - 2 * n / len(names)
            lead += (skill + words / 1000) * (1 / 2 if is_wolf else -1 / 5)
            seat = {"player": names[n], "team": "wolves" if is_wolf else "village", "role": role}
            seats.append(seat | {"stats": {"words": words}})
        wolves_won = draw.random() < 1 / (1 + 2.718 ** (1 - lead))
        for seat in seats:
            seat["won"] = (seat["team"] == "wolves") == wolves_won
        day = f"2026-{1 + number * 12 // count:02}-01T12:00:00Z"
        games.append({"id": f"g{number}", "finished_at": day, "seats": seats})
    return games


def build_werewolf(folder):
    games = werewolf(400)
    settings = {
        "ratings_by": ["team", "role"],
        "adjust_for": ["team", "stats.words"],
        "game_pages": 30,
    }
    return build(folder, games, url="https://arena.invalid/sub/path/", **settings)


def build_mixed(folder):
    """Sides of many numbers and sizes, solo games, and twenty maps."""
    games = matches(120, 24, [(2, 2), (1, 1), (2, 7), (2, 2, 2), (11, 11), (4,) * 6, (1, 1, 1)])
    for number, own in enumerate(games):
        own["map"] = f"Map {number % 20}"
    dated = {"finished_at": "2026-12-02T12:00:00Z"}
    games.append(game(side("all", "p0 p1 p2", 1), id="together", **dated))
    settings = {"ratings_by": ["map"], "game_pages": 30}
    return build(folder, games, url="https://arena.invalid/sub/path/", **settings)


def build_awkward_teams(folder):
    labels = [AWKWARD_NAMES[0], AWKWARD_NAMES[-1]]
    games, draw = matches(30, AWKWARD_NAMES, [(2, 3), (3, 2)], labels=labels), random.Random(1)
    for own in games:
        own["tags"] = {MARKDOWN: draw.choice(AWKWARD_NAMES)}
        for seat in own["seats"]:
            seat |= {"role": draw.choice(AWKWARD_NAMES), "stats": {MARKDOWN: draw.random()}}
    adjusted, split = ["team", "role", f"stats.{MARKDOWN}"], ["team", "role", f"tags.{MARKDOWN}"]
    return build(folder, games, adjust_for=adjusted, ratings_by=split)
