"""A simulated arena, written down in one of many layouts among columns that do not matter."""

import csv
import io
import json
import random
import re
from dataclasses import dataclass
from datetime import date, timedelta

NAMES = ["ash", "Elm", "oak", "Zoë", "fir", "gpt-4.1", "Lee, Ann", "yew", "box", "Rook & Ruin"]
TITLES = ["Tin Mines", "Salt Road", "7 Harbours", "Fen"]


@dataclass
class Played:
    number: int
    day: date
    title: str
    scores: dict  # by player, in order of seats

    def place(self, player):
        return 1 + sum(score > self.scores[player] for score in self.scores.values())

    @property
    def order(self):
        return sorted(self.scores, key=self.place)

    @property
    def winner(self):
        return None if self.place(self.order[1]) == 1 else self.order[0]


class Writer:
    """Each layout gives its records. `kept` is the results as far as the layout records them."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.told = None  # what its owner answers, if there is no suggestion
        self.players = rng.sample(NAMES, rng.randint(5, 10))
        self.is_unusual = rng.random() < 0.05  # in its words for players and scores
        self.dated = rng.choice([None, "date", "date", "played_at", "event_date"])
        self.form = rng.choice(["%Y-%m-%d", "%Y-%m-%d", "%d %b %Y", "%a %d/%m/%Y", "%m/%d/%Y"])
        self.game_extras = rng.sample(sorted(GAME_EXTRAS), rng.randint(0, 4))
        self.seat_extras = rng.sample(sorted(SEAT_EXTRAS), rng.randint(0, 2))
        if rng.random() < 0.05:  # a column that has a result's name and is none
            self.seat_extras.append("rank")

    def play(self, sizes, ties=True):
        rng, day, self.games = self.rng, date(2026, 1, 5), []
        for number in range(1, rng.randint(12, 40)):
            day += timedelta(rng.choice([0, 0, 1, 7]))
            seated = rng.sample(self.players, rng.choice(sizes))
            points = rng.sample(range(10, 99), len(seated))
            if ties and rng.random() < 0.1:
                points[0] = points[1]
            scores = dict(zip(seated, points, strict=True))
            self.games.append(Played(number, day, rng.choice(TITLES), scores))
        self.kept = [{p: game.place(p) for p in game.scores} for game in self.games]
        return self.games

    @property
    def results(self):
        """Each game as its sides' places and players."""
        return [sorted((place, [player]) for player, place in game.items()) for game in self.kept]

    def pick(self, *usual, unusual=None):
        return unusual if unusual and self.is_unusual else self.rng.choice(usual)

    def about(self, game):
        when = {self.dated: game.day.strftime(self.form)} if self.dated else {}
        rng = random.Random(game.number)
        return when | {name: GAME_EXTRAS[name](game, rng, self) for name in self.game_extras}

    def beside(self, game, player, mark="{}"):
        rng = random.Random(f"{game.number}{player}")
        rank = self.players.index(player) + 1
        values = {n: rank if n == "rank" else SEAT_EXTRAS[n](rank, rng) for n in self.seat_extras}
        return {mark.format(name): value for name, value in values.items()}

    def result(self):
        """A function that gives a seat's result as a place, a score or both."""
        place = self.pick("place", "position", "finish", "placement")
        score = self.pick("score", "points", "pts", "vp", unusual="chips")
        which = self.rng.choice([[place], [score], [place, score]])
        return lambda g, p: {k: g.place(p) if k == place else g.scores[p] for k in which}

    def seat_rows(self):
        game = self.pick("game", "game_id", "match", "match_id", unusual="table")
        player, result = self.pick("player", "name", "agent", unusual="who"), self.result()
        return [
            {game: g.number, **self.about(g), player: p, **self.beside(g, p), **result(g, p)}
            for g in self.play([2, 3, 4, 5])
            for p in g.scores
        ]

    def club_sheet(self):
        self.dated, result, is_numbered = "date", self.result(), self.rng.random() < 0.5
        games = self.play([2, 3, 4])
        for game in games if not is_numbered else ():
            game.title = TITLES[game.number % 4]
            game.day = date(2026, 1, 5) + timedelta(7 * (game.number // 3))
        return [
            {**({"play": g.number} if is_numbered else {}), **self.about(g), "game": g.title}
            | {"player": p, **self.beside(g, p), **result(g, p)}
            for g in games
            for p in g.scores
        ]

    def pairs_with_a_winner(self):
        a, b = self.pick(
            ("model_a", "model_b"), ("player1", "player2"), ("white", "black"), ("left", "right")
        )
        column, style = self.pick("winner", "result", unusual="victor"), self.rng.randrange(3)

        def label(game):
            first = next(iter(game.scores))
            labels = [(a, b), game.scores, ("1-0", "0-1")][style]
            return "draw" if not game.winner else [*labels][game.winner != first]

        return [
            {**self.about(g), **dict(zip((a, b), g.scores, strict=True)), column: label(g)}
            for g in self.play([2])
        ]

    def pairs_with_scores(self):
        player, marks = self.pick(
            ("team", ["home_{}", "away_{}"]),
            ("player", ["{}1", "{}2"]),
            ("name", ["bot1_{}", "bot2_{}"]),
            unusual=("club", ["host_{}", "guest_{}"]),
        )
        score = self.pick("score", "goals", "points")
        rows = []
        for game in self.play([2]):
            rows.append(row := self.about(game))
            for mark, name in zip(marks, game.scores, strict=True):
                row |= {mark.format(player): name, mark.format(score): game.scores[name]}
                row |= self.beside(game, name, mark)
        return rows

    def seat_columns(self):
        result, rows = self.result(), []
        for game in self.play([3, 4]):
            rows.append(row := self.about(game))
            for seat, name in enumerate(game.scores, 1):
                cells = {"player": name, **result(game, name), **self.beside(game, name)}
                row |= {f"{key}{seat}": cell for key, cell in cells.items()}
        return rows

    def winner_and_loser(self):
        name = self.pick("{}", "{}_name")
        return [
            self.about(g)
            | {name.format("winner"): g.order[0], name.format("loser"): g.order[1]}
            | self.beside(g, g.order[0], "winner_{}")
            | self.beside(g, g.order[1], "loser_{}")
            for g in self.play([2], ties=False)
        ]

    def column_per_place(self):
        heads = self.pick(
            ["1st", "2nd", "3rd"],
            ["first", "second", "third"],
            unusual=["gold", "silver", "bronze"],
        )
        games = self.play([3], ties=False)
        return [self.about(g) | dict(zip(heads, g.order, strict=True)) for g in games]

    def _from_one_side(self, sides):
        player, style = self.pick("player", "team"), self.rng.randrange(2)
        rows = []
        for game in self.play([2]):
            for a, b in [[*game.scores], [*game.scores][::-1]][:sides]:
                result = {"result": {a: "W", b: "L", None: "D"}[game.winner]}
                scores = {"score": game.scores[a], "opponent_score": game.scores[b]}
                row = {player: a, "opponent": b, **self.beside(game, a)}
                rows.append(self.about(game) | row | [result, scores][style])
        return rows

    def mirrored_rows(self):
        return self._from_one_side(2)

    def player_and_opponent(self):
        return self._from_one_side(1)

    def totals(self):
        games = self.play([2])
        wins = self.pick(("wins1", "wins2"), ("player1_wins", "player2_wins"), ("wins", "losses"))
        rows = {}
        for game in games:
            a, b = sorted(game.scores)
            blank = {"player1": a, "player2": b, wins[0]: 0, wins[1]: 0, "draws": 0}
            rows.setdefault((a, b), blank)[
                {a: wins[0], b: wins[1], None: "draws"}[game.winner]
            ] += 1
        return list(rows.values())

    def counts(self):
        orders = [tuple(game.order) for game in self.play([2], ties=False)]
        return [
            {"winner": a, "loser": b, "count": orders.count((a, b))} for a, b in sorted({*orders})
        ]

    def cross_table(self):
        orders = [tuple(game.order) for game in self.play([2], ties=False)]
        corner = self.pick("", "player")
        return [
            {corner: a} | {b: "-" if a == b else orders.count((a, b)) for b in self.players}
            for a in self.players
        ]

    def player_columns(self):
        head = self.pick("{}", "{} score")
        games = self.play([3, 4, 5])
        self.told = {"fields": {"score": head.format("{player}")}, "ignore": self.game_extras}
        return [
            self.about(g) | {head.format(p): g.scores.get(p) for p in self.players} for g in games
        ]

    def nested(self):
        seats = self.pick("players", "agents", "results", unusual="lineup")
        player, result = self.pick("name", "agent", "model", unusual="who"), self.result()
        return [
            self.about(g)
            | {seats: [{player: p, **result(g, p), **self.beside(g, p)} for p in g.scores]}
            for g in self.play([2, 3, 4])
        ]

    def lists(self):
        players, result = self.pick("players", "roster", unusual="lineup"), self.result()
        rows = []
        for game in self.play([2, 3, 4]):
            seats = [{players: p} | result(game, p) | self.beside(game, p) for p in game.scores]
            rows.append(self.about(game) | {key: [s[key] for s in seats] for key in seats[0]})
        return rows

    def keyed(self):
        scores = self.pick("scores", "points", unusual="chips")
        return [self.about(game) | {scores: game.scores} for game in self.play([2, 3, 4])]

    def orders(self):
        order = self.pick("order", "ranking", unusual="podium")
        return [self.about(g) | {order: g.order} for g in self.play([2, 3, 4], ties=False)]

    def winner_only(self):
        games = self.play([3, 4], ties=False)
        self.kept = [{p: 1 if p == game.winner else 2 for p in game.scores} for game in games]
        return [self.about(g) | {"players": [*g.scores], "winner": g.winner} for g in games]

    def event_log(self):
        kind, end = self.pick("type", "event"), self.pick("result", "game_end")
        rows = []
        for game in self.play([2, 3]):
            rows += [{kind: "move", "player": name, "turn": 3} for name in game.scores]
            rows.append({kind: end, "game_id": game.number, "scores": game.scores})
        return rows

    def written(self, layout, is_table, in_order=False):
        """The file's text, with its own spelling of headers and order of rows and columns."""
        rng, rows = self.rng, getattr(self, layout)()
        if rng.random() < 0.3 and not in_order:
            rng.choice([rng.shuffle, list.reverse])(rows)
        if not is_table:
            return "".join(json.dumps(row) + "\n" for row in rows)
        keys = list(dict.fromkeys(key for row in rows for key in row))
        if layout != "cross_table":
            loose = [key for key in keys if key in (*GAME_EXTRAS, *SEAT_EXTRAS, self.dated)]
            for key in loose:
                keys.insert(rng.randrange(len(keys)), keys.pop(keys.index(key)))
        spell = str if layout in ("cross_table", "player_columns") else rng.choice(SPELLINGS)
        table = csv.writer(text := io.StringIO(), delimiter=rng.choice(",,;\t"))
        table.writerows([list(map(spell, keys)), *([row.get(k) for k in keys] for row in rows)])
        return text.getvalue()


GAME_EXTRAS = {
    "venue": lambda game, rng, writer: rng.choice(["Library", "Old Mill", "Online"]),
    "notes": lambda game, rng, writer: rng.choice(["", "", "close, in the end", "2nd try"]),
    "season": lambda game, rng, writer: 2025 + game.number // 20,
    "round": lambda game, rng, writer: 1 + game.number // 4,
    "duration": lambda game, rng, writer: rng.randint(5, 90),
    "attendance": lambda game, rng, writer: rng.randint(2, 400),
    "status": lambda game, rng, writer: "finished",
    "dealer": lambda game, rng, writer: rng.choice([*game.scores]),
    "referee": lambda game, rng, writer: rng.choice(writer.players),
    "tournament": lambda game, rng, writer: rng.choice(["Spring Cup", "League"]),
    "updated_at": lambda game, rng, writer: f"2026-12-{rng.randint(10, 28)}",
    "rated": lambda game, rng, writer: rng.choice(["true", "false"]),
}
SEAT_EXTRAS = {
    "elo": lambda rank, rng: 2000 - 40 * rank + rng.randint(0, 30),
    "age": lambda rank, rng: 20 + 3 * rank,
    "seeding": lambda rank, rng: rank,
    "country": lambda rank, rng: ["NZ", "PE", "FI"][rank % 3],
    "colour": lambda rank, rng: rng.choice(["red", "teal", "grey", "pink", "gold", "navy"]),
    "fouls": lambda rank, rng: rng.randint(0, 3),
    "newcomer": lambda rank, rng: rng.choice(["yes", "no"]),
}
SPELLINGS = [
    str,
    str.upper,
    lambda key: re.sub(r"_|(?<=[a-z])(?=\d)", " ", key).title(),
    lambda key: re.sub(r"_(.)", lambda found: found[1].upper(), key),
    lambda key: key.replace("_", "."),
]
TABLES = ["seat_rows", "club_sheet", "pairs_with_a_winner", "pairs_with_scores", "seat_columns"]
TABLES += ["winner_and_loser", "column_per_place", "mirrored_rows", "player_and_opponent"]
TABLES += ["totals", "counts", "cross_table", "player_columns"]
LAYOUTS = [*TABLES, "nested", "lists", "keyed", "orders", "winner_only", "event_log"]
