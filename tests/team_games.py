"""Small games between sides."""

import random

PLAYERS = ["ann", "bob", "cy", "dee", "eve", "fay", "gus"]


def game(game_id, *lineups, teams=("red", "blue"), draw=False, **fields):
    """Each of the `lineups`, such as "ann bob", is a side. They finish in the order given."""
    seats = [
        {"player": player, "team": team, "place": 1 if draw else place}
        for place, (team, lineup) in enumerate(zip(teams, lineups, strict=True), 1)
        for player in lineup.split()
    ]
    return {**({"id": game_id} if game_id else {}), **fields, "seats": seats}


def hunts(count, ids=True):
    """Simulated games of two wolves against three. Earlier names, and more tokens, win more."""
    chance, made = random.Random(11), []
    for number in range(1, count + 1):
        table = chance.sample(PLAYERS, 5)
        tokens = [chance.randrange(10**6) for _ in table]
        form = [used / 10**5 - PLAYERS.index(p) for p, used in zip(table, tokens, strict=True)]
        wolves_win = sum(form[:2]) / 2 - sum(form[2:]) / 3 + chance.gauss(0.5, 3) > 0
        seats = [
            {
                "player": player,
                "team": "wolves" if role == "wolf" else "village",
                "role": role,
                "won": wolves_win == (role == "wolf"),
                "stats": {"tokens": used},
            }
            for player, used, role in zip(
                table, tokens, ["wolf", "wolf", "seer", "villager", "villager"], strict=True
            )
        ]
        made.append(
            {**({"id": f"h{number}"} if ids else {}), "map": "ab"[number % 2], "seats": seats}
        )
    return made


def sides(record):
    """Who played together."""
    found = {}
    for index, seat in enumerate(record["seats"]):
        found.setdefault(seat.get("team", index), []).append(seat["player"])
    return sorted(map(sorted, found.values()))


def without(records, *fields):
    return [
        record | {"seats": [{k: s[k] for k in s if k not in fields} for s in record["seats"]]}
        for record in records
    ]


def relabelled(records, **labels):
    return [
        record
        | {"seats": [s | {"team": labels.get(s["team"], s["team"])} for s in record["seats"]]}
        for record in records
    ]
