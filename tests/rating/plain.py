"""The method in its plainest form, sharing no code with the package."""

from collections import Counter
from datetime import date
from itertools import combinations, pairwise, permutations, product
from math import inf, log
from statistics import fmean

import numpy as np

POINTS = 400 / log(10)


def forfeited(seat):
    return "dropped_turn" in seat and seat.get("eliminated_turn", inf) > seat["dropped_turn"]


def as_sides(game):
    """The game with a seat for each side, whose `members` are the seats that it stands for."""
    teams = {}
    for number, seat in enumerate(game["seats"]):
        teams.setdefault(seat.get("team", number), []).append(seat)
    sides = []
    for members in teams.values():
        shared = ("place", "score", "round_wins", "won")
        side = {field: seat[field] for seat in members for field in shared if field in seat}
        side["members"] = members
        left = [s["dropped_turn"] if forfeited(s) else s.get("eliminated_turn") for s in members]
        if None not in left:
            side["dropped_turn" if all(map(forfeited, members)) else "eliminated_turn"] = max(left)
        sides.append(side)
    return game | {"seats": sides}


def names_in(side):
    return sorted(seat["player"] for seat in side["members"])


def places(game):
    seats = game["seats"]
    played = [seat for seat in seats if not forfeited(seat)]
    survivors = [seat for seat in played if "eliminated_turn" not in seat]
    by_rounds = any("round_wins" in seat for seat in seats)
    by_place = any("place" in seat for seat in played)
    measure = "score" if any("score" in seat for seat in survivors) else "round_wins"

    def played_key(seat):
        if "place" in seat:
            return 2, seat["place"]
        if seat.get("won") and not by_rounds:
            return 1, 0
        if "eliminated_turn" in seat:
            return 4, -seat["eliminated_turn"]
        return (2, -seat[measure]) if measure in seat and not by_place else (3, 0)

    def full_key(seat):
        if not forfeited(seat):
            return played_key(seat), 0, 0
        turn = seat["dropped_turn"]
        still_in = [played_key(s) for s in played if s.get("eliminated_turn", inf) >= turn]
        return max(still_in, default=(0, 0)), 1, -turn

    keys = [full_key(seat) for seat in seats]
    return [1 + sum(other < key for other in keys) for key in keys]


def events(game):
    """(weight, those who finished ahead in any order, those behind them), as seats."""
    ranked = list(zip(places(game), game["seats"], strict=True))
    if all(place == 1 for place, _ in ranked):
        for _, seat in ranked:
            yield 0.5, [seat], [other for _, other in ranked if other is not seat]
        return
    played = [(place, seat) for place, seat in ranked if not forfeited(seat)]
    drops = [seat["dropped_turn"] for _, seat in ranked if forfeited(seat)]
    weight = min(1, min(drops) / game["turns"]) if drops else 1
    for place in sorted({place for place, _ in played})[:-1]:
        yield weight, [s for p, s in played if p == place], [s for p, s in played if p > place]
    for place, seat in ranked:
        if forfeited(seat):
            yield from ((1, [other], [seat]) for p, other in ranked if p < place)
            yield 1, [seat], [s for p, s in played if p > place]


def players_in(game):
    return {seat["player"] for seat in game["seats"]}


def opponents(game):
    sides = permutations(map(names_in, as_sides(game)["seats"]), 2)
    return {(a, b) for one, other in sides for a in one for b in other if a != b}


def draws_per_meeting(games):
    """For each ordered pair of opponents, at a prior of 1."""
    shared = Counter(pair for game in games for pair in opponents(game))
    names = sorted({a for a, _ in shared})
    wires = np.array([[shared[a, b] for b in names] for a in names], float)
    met = dict(zip(names, wires.sum(axis=1), strict=True))
    voltages = np.linalg.pinv(np.diag(wires.sum(axis=1)) - wires)
    draws = {}
    for a, b in shared:
        current = np.array([(name == a) - (name == b) for name in names])
        resistance, local = current @ voltages @ current, 1 / met[a] + 1 / met[b]
        draws[a, b] = max(local, 2 * (resistance - local))
    return draws


def prior_events(games, prior):
    draws = draws_per_meeting(games)
    for (a, b), count in Counter(pair for game in games for pair in opponents(game)).items():
        one, other = ([{"members": [{"player": name}]}] for name in (a, b))
        yield prior * count * draws[a, b] / 2, one, other


def ranges(fitted, prior=1):
    """By player, with no bootstrap. `fitted` gives the ratings and errors under a prior."""
    (rating, error, *_), (loose, loose_error, *_) = map(fitted, (prior, min(prior, 0.5)))
    found = {}
    for name in rating:
        reach, loose_reach = 1.96 * error[name], 1.96 * max(error[name], loose_error[name])
        ends = [rating[name] + reach * s for s in (1, -1)]
        ends += [loose[name] + loose_reach * s for s in (1, -1)]
        down, up = rating[name] - min(ends), max(ends) - rating[name]
        found[name] = rating[name] - max(down, up / 2), rating[name] + max(up, down / 2)
    return found


def chance(ahead, behind):
    """That all of `ahead` are chosen before any of the rest, summed over who goes first."""
    if not ahead:
        return 1
    total = sum(ahead) + behind
    return sum(s / total * chance(ahead[:i] + ahead[i + 1 :], behind) for i, s in enumerate(ahead))


def maximised(log_likelihood, size):
    """By Newton's method. Also gives the curvature there."""

    def gradients(points):
        # Complex steps give derivatives that are exact to rounding.
        nudged = points[:, :, None] + 1e-20j * np.eye(size)[:, None, :]
        return log_likelihood(nudged).imag * 1e20

    x = np.zeros(size)
    for _ in range(200):
        slopes = gradients(x[:, None] + 1e-6 * np.hstack([np.zeros((size, 1)), np.eye(size)]))
        curvature = (slopes[0] - slopes[1:]) / 1e-6
        step = np.linalg.solve(curvature, slopes[0])
        x += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            return x, curvature
    raise AssertionError("the plain fit did not converge")


def fit(games, prior=1, anchor=None, attribute=None, counted=None):
    """Ratings, curvature errors and effects for one linked group, in points.

    `counted` replaces the games in the likelihood, while the prior and the scale stay.
    """
    names = sorted({seat["player"] for game in games for seat in game["seats"]})
    values = sorted({s[attribute] for game in games for s in game["seats"] if attribute in s})
    terms = [
        (weight * game.get("weight", 1), ahead, behind)
        for game in (games if counted is None else counted)
        for weight, ahead, behind in events(as_sides(game))
    ]
    terms += prior_events(games, prior)
    size = len(names) - 1 + max(len(values) - 1, 0)

    def unpack(x):
        effects = x[len(names) - 1 :]
        effects = dict(zip(values, [*effects, -effects.sum(axis=0)], strict=False))
        return dict(zip(names, [0 * x[0], *x], strict=False)), effects

    def log_likelihood(x):
        theta, effects = unpack(x)

        def mean(seats):
            own = [theta[s["player"]] + effects.get(s.get(attribute), 0) for s in seats]
            return sum(own) / len(own)

        def strengths(sides):
            return [np.exp(mean(side["members"])) for side in sides]

        total = sum(w * np.log(chance(strengths(a), sum(strengths(b)))) for w, a, b in terms)
        return total - prior * sum(effect**2 for effect in effects.values()) / 2

    x, curvature = maximised(log_likelihood, size)
    played = Counter(name for game in games for name in {s["player"] for s in game["seats"]})
    weights = np.array([name == anchor if anchor else played[name] for name in names], float)
    onto_scale = (np.eye(len(names)) - weights / weights.sum())[:, 1:]
    own = slice(len(names) - 1)
    ratings = 1500 + POINTS * onto_scale @ x[own]
    variances = np.diag(onto_scale @ np.linalg.inv(curvature)[own, own] @ onto_scale.T)
    return (
        dict(zip(names, ratings, strict=True)),
        dict(zip(names, POINTS * np.sqrt(np.abs(variances)), strict=True)),
        {value: POINTS * effect for value, effect in unpack(x)[1].items()},
    )


def drifting_fit(games, drift, anchor=None, attribute=None, prior=1):
    """Ratings and errors on the last day, where everyone has a strength on every day of play."""
    names = sorted({seat["player"] for game in games for seat in game["seats"]})
    days = sorted({game["finished_at"] for game in games})
    values = sorted({s[attribute] for game in games for s in game["seats"] if attribute in s})
    own_day = {(name, day): (name, day * (name != anchor)) for name, day in product(names, days)}
    slot = {key: sorted(set(own_day.values())).index(own) for key, own in own_day.items()}
    strengths, met = max(slot.values()) + 1, Counter()
    terms = []
    for game in games:
        day = game["finished_at"]
        terms += [(w * game.get("weight", 1), a, b, day) for w, a, b in events(as_sides(game))]
        met.update((a, b, day) for a, b in opponents(game))
    draws = draws_per_meeting(games)
    for (a, b, day), count in met.items():
        one, other = ([{"members": [{"player": name}]}] for name in (a, b))
        terms.append((prior * count * draws[a, b] / 2, one, other, day))

    def log_likelihood(x):
        theta, free = [0 * x[0], *x], x[strengths - 1 :]
        effects = dict(zip(values, [*free, -free.sum(axis=0)], strict=False))

        def strength(side, day):
            seats = side["members"]
            own = [theta[slot[s["player"], day]] + effects.get(s.get(attribute), 0) for s in seats]
            return np.exp(sum(own) / len(own))

        total = -prior * sum(effect**2 for effect in effects.values()) / 2
        for weight, ahead, behind, day in terms:
            ahead, behind = ([strength(side, day) for side in own] for own in (ahead, behind))
            total = total + weight * np.log(chance(ahead, sum(behind)))
        for name, (before, after) in product(names, pairwise(days)):
            years = (date.fromisoformat(after) - date.fromisoformat(before)).days / 365.25
            change = POINTS * (theta[slot[name, after]] - theta[slot[name, before]])
            total = total - change**2 / (drift**2 * years) / 2
        return total

    x, curvature = maximised(log_likelihood, strengths - 1 + max(len(values) - 1, 0))
    played = Counter(name for game in games for name in {s["player"] for s in game["seats"]})
    weights = np.array([name == anchor if anchor else played[name] for name in names], float)
    today = np.eye(len(x) + 1)[[slot[name, days[-1]] for name in names], 1:]
    today -= weights / weights.sum() @ today
    errors = POINTS * np.sqrt(np.abs(np.diag(today @ np.linalg.inv(curvature) @ today.T)))
    return [dict(zip(names, own, strict=True)) for own in (1500 + POINTS * today @ x, errors)]


def elo(games, start=1000.0, k=24):
    rating = {}
    for game in map(as_sides, games):
        sides = list(zip(map(names_in, game["seats"]), places(game), strict=True))
        change = Counter()
        for (a, place_a), (b, place_b) in combinations(sides, 2):
            if a != b:
                ours, theirs = (fmean(rating.get(name, start) for name in side) for side in (a, b))
                expected = 1 / (1 + 10 ** ((theirs - ours) / 400))
                result = (place_a < place_b) + (place_a == place_b) / 2
                gain = k / (len(sides) - 1) * (result - expected)
                smaller = min(len(set(a)), len(set(b)))
                change.update(dict.fromkeys(a, gain * smaller / len(set(a))))
                change.subtract(dict.fromkeys(b, gain * smaller / len(set(b))))
        rating |= {name: round(rating.get(name, start) + gain, 1) for name, gain in change.items()}
    return rating
