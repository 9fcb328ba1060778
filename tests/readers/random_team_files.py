"""A simulated arena of sides, written down in one of many layouts."""

from dataclasses import dataclass
from datetime import date, timedelta

from tests.readers.random_files import Writer

NAMES = ["ash", "Elm", "oak", "Zoë", "fir", "gpt-4.1", "Ann Lee", "yew", "box", "O'Hara"]


@dataclass
class Match:
    number: int
    day: date
    sides: list  # of lists of players
    points: list  # of each side

    @property
    def scores(self):
        return {p: own for side, own in zip(self.sides, self.points, strict=True) for p in side}

    def place(self, side):
        return 1 + sum(own > self.points[side] for own in self.points)

    @property
    def order(self):
        return sorted(range(len(self.sides)), key=self.place)

    def winner(self, labels):
        return "draw" if self.place(self.order[1]) == 1 else labels[self.order[0]]


class TeamWriter(Writer):
    def __init__(self, seed):
        super().__init__(seed)
        self.players = self.rng.sample(NAMES, self.rng.randint(7, 10))

    def meet(self, *shapes, ties=True):
        """Each shape is the sizes of a game's sides. Some arenas have habitual partners."""
        rng, day, self.games = self.rng, date(2026, 1, 5), []
        habit = rng.choice([0, 0, 0.7])
        for number in range(1, rng.randint(12, 40)):
            day += timedelta(rng.choice([0, 0, 1, 7]))
            shape = shapes[0] if number == 1 else rng.choice(shapes)
            pool = rng.sample(self.players, len(self.players))
            pool = self.players[:2] + [p for p in pool if p not in self.players[:2]]
            pool = pool if rng.random() < habit else rng.sample(pool, len(pool))
            sides = [[pool.pop(0) for _ in range(size)] for size in shape]
            points = rng.sample(range(10, 99), len(sides))
            if ties and rng.random() < 0.1:
                points[0] = points[1]
            self.games.append(Match(number, day, sides, points))
        return self.games

    @property
    def results(self):
        """Each game as its sides' places and players."""
        return [
            sorted((g.place(n), sorted(side)) for n, side in enumerate(g.sides)) for g in self.games
        ]

    def two_sides(self, ties=True):
        shapes = self.pick([(2, 2)], [(2, 2), (1, 1)], [(2, 2), (2, 1), (1, 2)], [(3, 3), (3, 2)])
        return self.meet(*shapes, ties=ties)

    def labels(self):
        return self.pick(["red", "blue", "green"], ["A", "B", "C"], [1, 2, 3], [0, 1, 2])

    def _seats(self, team):
        """Each game, with what it says of its winner and of each seat."""
        labels, style = self.labels(), self.pick("place", "score", "result", "won", "winner")
        has_three = style in ("place", "score") and self.rng.random() < 0.4
        for game in self.meet((2, 2, 2), (2, 2)) if has_three else self.two_sides(style != "won"):
            seats = []
            for n, side in enumerate(game.sides):
                word = {labels[n]: "win", "draw": "draw"}.get(game.winner(labels), "loss")
                results = {"place": game.place(n), "score": game.points[n], "result": word}
                results["won"] = word == "win"
                own = {team: labels[n]} | ({style: results[style]} if style in results else {})
                seats += [{"player": p} | own | self.beside(game, p) for p in side]
            self.rng.shuffle(seats)
            yield game, {"winner": game.winner(labels)} if style == "winner" else {}, seats

    def side_rows(self):
        games = self._seats(self.pick("team", "side", "team_id", unusual="camp"))
        return [
            {"game": game.number} | self.about(game) | seat | winner
            for game, winner, seats in games
            for seat in seats
        ]

    def nested_sides(self):
        games = self._seats(self.pick("team", "side", "faction"))
        return [self.about(game) | {"players": seats} | winner for game, winner, seats in games]

    def _members(self, game, heads, member, order=(0, 1)):
        size = max(len(side) for other in self.games for side in other.sides)
        return {
            member.format(head, n + 1): [*game.sides[side], None, None][n]
            for head, side in zip(heads, order, strict=True)
            for n in range(size)
        }

    def partner_columns(self):
        heads = self.pick(["red", "blue"], ["team1", "team2"], ["home", "away"], ["t1", "t2"])
        member, has_scores = self.pick("{}_{}", "{}_player{}", "{}_p{}"), self.rng.random() < 0.6

        def result(game):
            scores = {f"{head}_score": own for head, own in zip(heads, game.points, strict=True)}
            return scores if has_scores else {"winner": game.winner(heads)}

        games = self.two_sides()
        return [self.about(g) | self._members(g, heads, member) | result(g) for g in games]

    def winner_columns(self):
        heads, member = self.pick((["winner", "loser"], "{}{}"), (["w", "l"], "{}_player{}"))
        games = self.two_sides(ties=False)
        return [self.about(g) | self._members(g, heads, member, g.order) for g in games]

    def joined_names(self):
        mark = self.pick(" & ", "/", " / ", " + ", "+", ", ", " and ")
        heads = self.pick(["team1", "team2"], ["home", "away"], ["team_a", "team_b"])
        has_scores = self.rng.random() < 0.6

        def result(game):
            scores = {f"{head}_score": own for head, own in zip(heads, game.points, strict=True)}
            winner = game.winner([mark.join(side[::-1]) for side in game.sides])
            return scores if has_scores else {"winner": winner}

        return [
            self.about(g) | dict(zip(heads, map(mark.join, g.sides), strict=True)) | result(g)
            for g in self.two_sides()
        ]

    def winners_and_losers(self):
        heads = self.pick(["winners", "losers"], ["winning_team", "losing_team"])
        return [
            self.about(g) | {head: g.sides[n] for head, n in zip(heads, g.order, strict=True)}
            for g in self.two_sides(ties=False)
        ]

    def team_objects(self):
        roster, is_deep = self.pick("players", "members"), self.rng.random() < 0.3
        return [
            self.about(g)
            | {
                "teams": [
                    {roster: [{"name": p} if is_deep else p for p in side], "score": own}
                    for side, own in zip(g.sides, g.points, strict=True)
                ]
            }
            for g in self.meet((2, 2), (2, 2, 2), (1, 1), (3, 1))
        ]

    def team_lists(self):
        is_keyed = self.rng.random() < 0.5

        def each(values):
            return dict(zip(["red", "blue"], values, strict=True)) if is_keyed else values

        games = self.two_sides()
        return [self.about(g) | {"teams": each(g.sides), "scores": each(g.points)} for g in games]

    def hidden_roles(self):
        names = self.pick(["wolves", "village"], ["evil", "good"], ["Werewolves", "Villagers"])
        has_flag, has_seer = self.rng.random() < 0.3, self.rng.random() < 0.7
        sides = {"werewolf": names[0], "villager": names[1], "seer": names[1]}
        self.told = {"fields": {"team": "role"}, "labels": {"team": sides}}
        rows = []
        for game in self.meet((2, 4), (1, 4), (2, 5), ties=False):
            wolves, village = game.sides
            roles = dict.fromkeys(wolves, "werewolf") | dict.fromkeys(village, "villager")
            roles |= {village[0]: "seer"} if has_seer else {}
            seats = [
                {"name": p, "role": role} | ({"is_wolf": p in wolves} if has_flag else {})
                for p, role in sorted(roles.items())
            ]
            rows.append(self.about(game) | {"players": seats, "winner": game.winner(names)})
        return rows


TEAM_TABLES = ["side_rows", "partner_columns", "winner_columns", "joined_names"]
TEAM_LAYOUTS = [*TEAM_TABLES, "nested_sides", "winners_and_losers", "team_objects", "team_lists"]
TEAM_LAYOUTS += ["hidden_roles"]
