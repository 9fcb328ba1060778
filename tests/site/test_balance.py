"""The Balance page, on arenas whose effects are known."""

import random
import re
from itertools import permutations

import pytest

import placings
from tests.site.built import Page, build
from tests.site.teams import game, matches, side

pytestmark = pytest.mark.filterwarnings("ignore:Not adjusted for")


def duel(winner, loser):
    """Each seat is `player`, then any of `key=value`; `n=3` is the number `length`."""
    seats = []
    for place, text in enumerate((winner, loser), 1):
        player, *pairs = text.split()
        seat = {"player": player, "place": place, **dict(pair.split("=") for pair in pairs)}
        if "n" in seat:
            seat["stats"] = {"length": float(seat.pop("n"))}
        seats.append(seat)
    return {"seats": seats}


def contest(first, second, wins, losses):
    """Players a and b each take both parts, and the `first` part has this record each time."""
    pairs = [(f"{x} {first}", f"{y} {second}") for x, y in permutations("ab")]
    return [g for x, y in pairs for g in [duel(x, y)] * wins + [duel(y, x)] * losses]


def with_field(games, key, value):
    return [g | {"seats": [s | {key: value(s)} for s in g["seats"]]} for g in games]


def squads(first, second, wins, losses):
    """Five players take every place in turn. A side is its label, its size and its fields."""
    games = []
    for order in permutations("abcde", first[1] + second[1]):
        for place in [1] * wins + [2] * losses:
            ours = side(first[0], " ".join(order[: first[1]]), place, **first[2])
            games.append(
                game(ours, side(second[0], " ".join(order[first[1] :]), 3 - place, **second[2]))
            )
    return games


HOME = contest("seat=home", "seat=away", 24, 6)
EVEN = contest("seat=home", "seat=away", 10, 10)
HINT = contest("seat=home", "seat=away", 30, 19)  # 60 wins in 98: p is about 0.03
FIXED = [duel("a seat=home", "b seat=away"), duel("b seat=away", "a seat=home")] * 6
MIRRORED = with_field(HOME, "faction", lambda seat: f"{seat['seat']}-kit")
# The faction mirrors the seat, but for a guest who always brings its own.
VISIT = ("c seat=home faction=own", "a seat=away faction=away-kit")
GUEST = MIRRORED + [duel(*pair) for pair in permutations(VISIT)]
COLOURS = contest("faction=red", "faction=blue", 24, 6)
CROSSED = [
    own
    for first, second, wins, losses in [("red", "blue", 27, 3), ("blue", "red", 15, 15)]
    for own in contest(f"seat=home faction={first}", f"seat=away faction={second}", wins, losses)
]
LENGTH = {"adjust_for": ["stats.length"]}

CLEAR, HINTED, CHANCE = "The effect is clear.", "This is only a hint", "could be due to chance"
REDUNDANT, CONFOUNDED = "It never differs between", "It goes with who plays"
VERDICTS = (CLEAR, HINTED, CHANCE, REDUNDANT, CONFOUNDED)
ADJUSTED, UNADJUSTED = "The ratings adjust for it.", "The ratings do not adjust for it."
SAME_ROLES_ON_EACH_SIDE = [
    game(
        side("t1", a, 1, role="x"),
        side("t1", b, 1, role="y"),
        side("t2", c, 2, role="x"),
        side("t2", d, 2, role="y"),
    )
    for a, b, c, d in permutations("abcd")
]

# The games, the settings, each attribute's verdict, and what else the page says.
CASES = {
    "clear": (
        HOME,
        {},
        {"seat": CLEAR},
        ["a clear effect of seat.", UNADJUSTED, "adjust_for: [seat]", "points more than “away”"],
    ),
    "adjusted": (HOME, {"adjust_for": ["seat"]}, {"seat": CLEAR}, [ADJUSTED]),
    "by Elo": (
        HOME,
        {"adjust_for": ["seat"], "rating": "elo"},
        {"seat": CLEAR},
        ["Elo, which adjusts for no effect.", ADJUSTED],
    ),
    "two clear": (CROSSED, {}, {"seat": CLEAR, "faction": CLEAR}, ["of seat and faction."]),
    "none": (EVEN, {}, {"seat": CHANCE}, ["no clear effect of seat.", UNADJUSTED]),
    "hint": (HINT, {}, {"seat": HINTED}, ["hint at an effect of seat"]),
    "players": (FIXED, {}, {"seat": CONFOUNDED}, ["cannot measure an effect of seat."]),
    "mirror": (MIRRORED, {}, {"seat": CLEAR, "faction": REDUNDANT}, []),
    "mirror of one among two": (
        with_field(CROSSED, "role", lambda seat: seat["faction"]),
        {},
        {"seat": CLEAR, "faction": CLEAR, "role": REDUNDANT},
        [],
    ),
    "mirror but for a guest": (GUEST, {}, {"seat": CLEAR, "faction": CONFOUNDED}, []),
    "one value mirrors": (
        with_field(EVEN, "faction", lambda seat: seat["seat"]) + COLOURS,
        {},
        {"seat": CHANCE, "faction": CLEAR},
        ["cannot measure an effect for away, home."],
    ),
    "unopposed": (
        contest("faction=red", "faction=red", 2, 2) + contest("faction=blue", "faction=blue", 2, 2),
        {},
        {"faction": REDUNDANT},
        ["cannot measure an effect of faction."],
    ),
    "one value unopposed": (
        COLOURS + contest("faction=grey", "faction=grey", 2, 2),
        {},
        {"faction": CLEAR},
        ["cannot measure an effect for grey."],
    ),
    "many values of one player each": (
        COLOURS + [duel(f"p{n} faction=f{n}", "a faction=red") for n in range(23)],
        {},
        {"faction": CLEAR},
        ["and 3 more."],
    ),
    "groups": (
        COLOURS + contest("faction=north", "faction=south", 28, 2),
        {},
        {"faction": CLEAR},
        ["in the same group", "points more than “south”", "red Group 1", "north Group 2"],
    ),
    "number": (
        contest("n=500", "n=100", 24, 6),
        LENGTH,
        {"length": CLEAR},
        ["a clear effect of length.", ADJUSTED, "Each extra 100 +"],
    ),
    "number and seat": (
        HOME + contest("n=3", "n=1", 24, 6),
        LENGTH,
        {"length": CLEAR, "seat": CLEAR},
        ["adjust_for: [stats.length, seat]"],
    ),
    "number, no effect": (
        [*contest("n=3", "n=1", 9, 9), duel("a n=3", "b")],
        LENGTH,
        {"length": CHANCE},
        ["no effect in 1 game"],
    ),
    "number, hint": (contest("n=3", "n=1", 30, 19), LENGTH, {"length": HINTED}, []),
    "number, level": (contest("n=3", "n=3", 2, 2), LENGTH, {"length": REDUNDANT}, []),
    "number of a player": (
        [duel("a n=3", "b n=1"), duel("b n=1", "a n=3")] * 3,
        LENGTH,
        {"length": CONFOUNDED},
        [],
    ),
    "number of a seat": (
        contest("seat=home n=3", "seat=away n=1", 9, 9),
        {"adjust_for": ["seat", "stats.length"]},
        {"seat": CHANCE, "length": CONFOUNDED},
        [],
    ),
    "sides": (
        squads(("wolves", 1, {}), ("village", 2, {}), 3, 1),
        {"adjust_for": ["team"]},
        {"side": CLEAR},
        ["“wolves” is worth about", "A side has the mean of its seats’ effects."],
    ),
    "sizes": (
        matches(200, 8, [(2, 3), (3, 2)]),
        {},
        {"side size": CLEAR},
        ["“Side of 3” is worth about"],
    ),
    "sizes in groups": (
        matches(200, 12, [(1, 2), (2, 1), (4, 5), (5, 4)]),
        {},
        {"side size": CLEAR},
        ["same group", "Side of 5 Group 2"],
    ),
    "roles that every side has": (SAME_ROLES_ON_EACH_SIDE, {}, {"role": REDUNDANT}, []),
    "a role on both sides": (
        squads(("t1", 2, {"role": "x"}), ("t2", 2, {"role": "y"}), 1, 1)[::7]
        + squads(("t1", 2, {"role": "z"}), ("t2", 2, {"role": "z"}), 1, 1)[::7],
        {},
        {"role": CHANCE},
        ["cannot measure an effect for z."],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_attribute_gets_its_verdict_and_no_other(tmp_path, case):
    games, settings, verdicts, phrases = CASES[case]
    games = [own | {"id": f"g{number}"} for number, own in enumerate(games)]
    text = Page(build(tmp_path, games, game_pages=0, **settings) / "balance").text
    sections = text.split(" By ")[1:]
    for name, verdict in verdicts.items():
        (section,) = (one for one in sections if re.match(f"{name} Th", one))
        assert [words for words in VERDICTS if words in section] == [verdict], section
        assert verdict == CLEAR or "is worth about" not in section
    assert [words for words in phrases if words not in text] == [], text


def test_the_stated_gap_is_between_values_that_the_games_compare(tmp_path):
    """North is the best of all and blue the worst, but they never meet."""
    winds = [("north", "east", 27, 3), ("north", "south", 27, 3), ("east", "south", 15, 15)]
    games = contest("faction=red", "faction=blue", 26, 4)
    games += [
        g for a, b, *record in winds for g in contest(f"faction={a}", f"faction={b}", *record)
    ]
    games = [own | {"id": f"g{number}"} for number, own in enumerate(games)]
    effects = placings.rate(games).balance[0].effects
    order = sorted(effects, key=lambda value: effects[value].effect)
    assert (order[0], order[-1]) == ("blue", "north")
    text = Page(build(tmp_path, games, game_pages=0) / "balance").text
    found = re.search(r"“north” is worth about \d+ points more than “(east|south)”.*? (\d+)%", text)
    assert int(found[2]) == pytest.approx(90, abs=2)


@pytest.mark.statistical
def test_verdicts_agree_with_the_ranges_and_false_alarms_stay_rare():
    draw, clear, hints = random.Random(3), 0, 0
    for _ in range(150):
        games = []
        for _ in range(40):
            seats = zip(draw.sample("abcdef", 4), draw.sample("1234", 4), strict=True)
            games.append(
                {
                    "seats": [
                        {"player": p, "seat": s, "place": n} for n, (p, s) in enumerate(seats, 1)
                    ]
                }
            )
        (balance,) = placings.rate(games, bootstrap=0).balance
        off_zero = any(own.low > 0 or own.high < 0 for own in balance.effects.values())
        assert off_zero or not balance.clear
        clear, hints = clear + balance.clear, hints + (off_zero and not balance.clear)
    assert clear <= 4 < hints


def test_a_mirrored_effect_is_warned_of():
    with pytest.warns(UserWarning, match=r"for faction: .* the other effects cover it\.$"):
        placings.rate(MIRRORED, adjust_for=["seat", "faction"], bootstrap=0)
