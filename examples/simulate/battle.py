"""One match of tank domination, played out as the events of a replay.

Each turn every tank drives, fires and takes the objective that it stands on. Hills score,
refineries pay for new tanks, factories build them and depots repair.
"""

from collections import Counter
from dataclasses import dataclass

ROUNDS, TURNS = 3, 12
SPEED, RANGE, TANK_PRICE, MOST_TANKS = 2, 3, 9, 4
ROUND_POINTS = [100, 60, 30, 0]
WORTH = {"victory_point": 7, "income": 3, "factory": 3.5, "depot": 1}
PLANS = [
    "Send the lead tank to {goal} and keep the others within range of it.",
    "{rival} is the one to beat. Take {goal} before they dig in.",
    "Hold what we have, then push on {goal} once {rival} is busy elsewhere.",
    "No duels in the open. Go through the trees to {goal}.",
    "Trade tanks with {rival} only if it wins us {goal}.",
    "{goal} is worth more than any kill this round. Drive.",
]
MESSAGES = [
    "Leave {goal} to me and I will not fire on you this round.",
    "{rival} is running away with it. Shall we both turn on them?",
    "I have no quarrel with you yet. {goal} is all I want.",
    "That was my refinery. I will remember it.",
]


@dataclass
class Tank:
    id: str
    seat: int
    cell: tuple[int, int]
    hp: int = 100


class Battle:
    def __init__(self, field, players, skills, rng):
        self.field, self.players, self.rng = field, players, rng
        self.form = [min(0.98, max(0.05, rng.gauss(skill, 0.16))) for skill in skills]
        self.seats = range(len(players))
        self.stats = [Counter(round_points=0, damage=0, kills=0, objectives=0) for _ in players]
        self.round_wins = [0] * len(players)
        self.events = []
        for number in range(1, ROUNDS + 1):
            self._play_round(number)

    def _log(self, kind, **fields):
        self.events.append({"type": kind, **fields})

    def _play_round(self, number):
        self._log("round_start", round=number)
        self.tanks, self.owners, self.built = [], {}, Counter()
        self.credits, self.scores = [0] * len(self.seats), [0] * len(self.seats)
        for seat in [*self.seats] * 3:
            self._build(seat, self.field.starts[seat])
        self._log_turn(0)
        for turn in range(1, TURNS + 1):
            if turn in (1, 7):
                self._confer(with_messages=turn > 1)
            for tank in self.rng.sample(self.tanks, len(self.tanks)):
                if tank.hp > 0:
                    self._drive(tank)
                    self._fire(tank)
                    self._capture(tank)
            self._collect()
            self._log_turn(turn)
        order = sorted(self.seats, key=lambda seat: (-self.scores[seat], self.rng.random()))
        for seat, points in zip(order, ROUND_POINTS, strict=False):
            self.stats[seat]["round_points"] += points
        self.round_wins[order[0]] += 1
        self._log("round_end", winner=order[0])

    def _log_turn(self, turn):
        units = [
            {"id": t.id, "seat": t.seat, "x": t.cell[0], "y": t.cell[1], "hp": t.hp}
            for t in self.tanks
        ]
        self._log("turn", turn=turn, units=units, owners={**self.owners}, scores=[*self.scores])

    def _confer(self, with_messages):
        for seat in self.seats:
            others = sorted(set(self.seats) - {seat}, key=lambda other: -self.scores[other])
            goal = self._goal(seat, self.field.starts[seat], ["victory_point"])
            words = {"goal": goal["id"], "rival": self.players[others[0]]}
            self._log("plan", seat=seat, text=self.rng.choice(PLANS).format(**words))
            if with_messages and len(others) > 1 and self.rng.random() < 0.4:
                text = self.rng.choice(MESSAGES).format(**words)
                self._log("message", seat=seat, to=others[-1], text=text)

    def _goal(self, seat, cell, kinds=WORTH):
        def appeal(objective):
            place = (objective["x"], objective["y"])
            ours = self.owners.get(objective["id"]) == seat
            guarded = place == cell and objective["kind"] == "victory_point"
            worth = WORTH[objective["kind"]] * (0.05 if ours and not guarded else 1)
            return worth / (3 + self.field.distances[cell][place])

        return max((o for o in self.field.objectives if o["kind"] in kinds), key=appeal)

    def _free_cells(self, origin, reach):
        taken = {tank.cell for tank in self.tanks}
        distances = self.field.distances[origin].items()
        return [cell for cell, steps in distances if steps <= reach and cell not in taken]

    def _build(self, seat, near):
        self.built[seat] += 1
        name = f"{'ABCD'[seat]}{self.built[seat]}"
        self.tanks.append(Tank(name, seat, self._free_cells(near, 9)[0]))

    def _drive(self, tank):
        cells = [tank.cell, *self._free_cells(tank.cell, SPEED)]
        if self.rng.random() < 0.55 + 0.45 * self.form[tank.seat]:
            goal = self._goal(tank.seat, tank.cell)
            tank.cell = min(cells, key=self.field.distances[goal["x"], goal["y"]].get)
        else:
            tank.cell = self.rng.choice(cells)

    def _fire(self, tank):
        steps = self.field.distances[tank.cell]
        near = [t for t in self.tanks if t.seat != tank.seat and steps[t.cell] <= RANGE]
        if not near or self.rng.random() > 0.55 + 0.4 * self.form[tank.seat]:
            return
        target = min(near, key=lambda enemy: enemy.hp)
        cover = 0.6 if self.field.tiles[target.cell] == "^" else 1
        damage = min(target.hp, round(self.rng.randint(25, 45) * cover))
        target.hp -= damage
        self.stats[tank.seat]["damage"] += damage
        who = {"seat": tank.seat, "unit": tank.id, "target_seat": target.seat, "target": target.id}
        self._log("attack", **who, damage=damage)
        if target.hp == 0:
            self.tanks.remove(target)
            self.stats[tank.seat]["kills"] += 1
            self._log("kill", **who)

    def _capture(self, tank):
        for objective in self.field.objectives:
            if (objective["x"], objective["y"]) != tank.cell:
                continue
            if self.owners.get(objective["id"]) != tank.seat:
                self.owners[objective["id"]] = tank.seat
                self.stats[tank.seat]["objectives"] += 1
                self._log("capture", seat=tank.seat, objective=objective["id"])

    def _collect(self):
        for seat in self.seats:
            held = [o for o in self.field.objectives if self.owners.get(o["id"]) == seat]
            count = Counter(objective["kind"] for objective in held)
            self.scores[seat] += 5 * count["victory_point"] + count["income"]
            self.credits[seat] += 1 + count["income"]
            tanks = [tank for tank in self.tanks if tank.seat == seat]
            for tank in tanks:
                tank.hp = min(100, tank.hp + 5 * count["depot"])
            factories = [(o["x"], o["y"]) for o in held if o["kind"] == "factory"]
            if factories and self.credits[seat] >= TANK_PRICE and len(tanks) < MOST_TANKS:
                self.credits[seat] -= TANK_PRICE
                self._build(seat, factories[0])
