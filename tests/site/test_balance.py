"""Each sentence of the Balance page, on an arena built so that it is true."""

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
DRAW = {"seats": [{"player": p, "seat": s, "place": 1} for p, s in ("ax", "bx")]}
TIE = {"seats": [{"player": p, "place": min(n, 2)} for n, p in enumerate("abc", 1)]}

CASES = {
    "clear": (
        HOME,
        {},
        [
            "Seat makes a clear difference.",
            "the rating points that each seat adds to whoever has it",
            "The ratings do not adjust for this, though the effect is clear",
            "adjust_for: [seat]",
            "points more than “away”. Between equally strong players and with all else equal",
            "The effects average zero. A hollow point marks a range that includes zero.",
            "Played",
        ],
        ["chance.", "group", "Elo, which"],
    ),
    "adjusted": (
        HOME,
        {"adjust_for": ["seat"]},
        ["The ratings adjust for these effects."],
        ["do not adjust"],
    ),
    "by Elo": (
        HOME,
        {"adjust_for": ["seat"], "rating": "elo"},
        [
            "Ranks on this board follow Elo, which adjusts for no effect.",
            "The refit ratings adjust for these effects.",
        ],
        [],
    ),
    "two clear": (CROSSED, {}, ["Seat and faction both make a clear difference."], []),
    "three clear": (
        HOME + COLOURS + contest("role=x", "role=y", 24, 6),
        {},
        ["Seat, faction and role all make a clear difference."],
        [],
    ),
    "none": (
        EVEN,
        {},
        [
            "The games show no clear seat effect.",
            "The ratings do not adjust for these effects. Every range includes zero",
        ],
        ["hint", "is worth about"],
    ),
    "hint": (
        HINT,
        {},
        [
            "The games hint at an effect of seat, but do not settle it.",
            "Zero is outside 2 of the 2 ranges",
        ],
        ["no clear", "Every range", "is worth about"],
    ),
    "draws": ([*HOME, DRAW], {}, ["of the time, with a draw as half."], []),
    "ties": ([*HOME, TIE], {}, ["of the time, leaving out shared places."], []),
    "neutral": (
        [HOME[0] | {"neutral": True}, *HOME],
        {},
        ["1 rated game was neutral, and has no seat effect."],
        [],
    ),
    "players": (
        FIXED,
        {},
        [
            "Seat cannot be told apart from who plays.",
            "The players have not changed seat enough",
            "Rotating the seat between games",
        ],
        [],
    ),
    "mirror": (
        MIRRORED,
        {},
        [
            "Faction has no effect of its own to measure. It goes with seat in these games",
        ],
        ["have not changed", "who plays"],
    ),
    "mirror of one among two": (
        with_field(CROSSED, "role", lambda seat: seat["faction"]),
        {},
        [
            "It goes with faction in these games, so whatever it is worth is counted in "
            "the effect of faction."
        ],
        [],
    ),
    "mirror but for a guest": (
        GUEST,
        {},
        [
            "The games cannot measure an effect of faction.",
            "for own: the games cannot separate it from who played.",
            "for away-kit: the games cannot separate it from the effect of seat.",
            "for home-kit: the games cannot separate it from who played and the effect of seat,",
        ],
        ["have not changed"],
    ),
    "one value mirrors": (
        with_field(EVEN, "faction", lambda seat: seat["seat"]) + COLOURS,
        {},
        ["for away, home: the games cannot separate them from the effect of seat."],
        ["who played"],
    ),
    "unopposed": (
        contest("faction=red", "faction=red", 2, 2) + contest("faction=blue", "faction=blue", 2, 2),
        {},
        [
            "The games cannot show an effect of faction.",
            "No game sets one faction against another.",
        ],
        ["have not changed"],
    ),
    "one value unopposed": (
        COLOURS + contest("faction=grey", "faction=grey", 2, 2),
        {},
        ["for grey: no game sets it against another faction."],
        ["who played"],
    ),
    "many values of one player each": (
        COLOURS + [duel(f"p{n} faction=f{n}", "a faction=red") for n in range(23)],
        {},
        ["and 3 more: the games cannot separate them from who played."],
        [],
    ),
    "groups": (
        COLOURS + contest("faction=north", "faction=south", 28, 2),
        {},
        [
            "only if they are in the same group",
            "points more than “south”",
            "The effects average zero in each group.",
            "red Group 1",
            "north Group 2",
        ],
        [],
    ),
    "number": (
        contest("n=500", "n=100", 24, 6),
        LENGTH,
        [
            "The games show a clear effect of length.",
            "the rating points that a higher number adds",
            "The ratings adjust for this effect. An extra 100 of “length” is worth an estimated +",
            "for each unit. Only the difference between the seats of a game counts.",
        ],
        ["chance", "only some seats"],
    ),
    "number and seat": (
        HOME + contest("n=3", "n=1", 24, 6),
        LENGTH,
        [
            "The games show clear effects of length and seat.",
            "For a number, it is the points that each extra unit adds.",
            "adjust_for: [stats.length, seat]",
        ],
        [],
    ),
    "number, no effect": (
        [*contest("n=3", "n=1", 9, 9), duel("a n=3", "b")],
        LENGTH,
        ["It could be due to chance.", "It has no effect in 1 game where only some seats have it."],
        [],
    ),
    "number, hint": (
        contest("n=3", "n=1", 30, 19),
        LENGTH,
        [
            "hint at an effect of length",
            "Its range leaves out zero, but it falls short",
        ],
        ["due to chance"],
    ),
    "number, level": (
        contest("n=3", "n=3", 2, 2),
        LENGTH,
        ["never differs between the seats of a game, so"],
        [],
    ),
    "number, level where complete": (
        [*contest("n=3", "n=3", 2, 2), duel("a n=9", "b")],
        LENGTH,
        ["of a game in which every seat has it, so"],
        [],
    ),
    "number of a player": (
        [duel("a n=3", "b n=1"), duel("b n=1", "a n=3")] * 3,
        LENGTH,
        [
            "Length cannot be told apart from who plays.",
            "cannot tell “length” apart from who plays:",
        ],
        [],
    ),
    "number of a seat": (
        contest("seat=home n=3", "seat=away n=1", 9, 9),
        {"adjust_for": ["seat", "stats.length"]},
        ["Once who plays and the effect of seat are allowed for"],
        ["apart from who plays"],
    ),
    "sides": (
        squads(("wolves", 1, {}), ("village", 2, {}), 3, 1),
        {"adjust_for": ["team"]},
        [
            "Playing as “wolves” is worth about",
            "the first should beat the second",
            "this one effect serves for both side and size",
            "Seats",
        ],
        [],
    ),
    "size goes with faction, not with side": (
        squads(("home", 1, {"faction": "solo"}), ("away", 2, {"faction": "duo"}), 3, 1)
        + squads(("away", 1, {"faction": "solo"}), ("home", 2, {"faction": "duo"}), 3, 1),
        {"adjust_for": ["faction"]},
        [
            "serves for both faction and size",
            "on a side of 2, one seat’s effect is divided by 2, and one",
        ],
        ["both side and size"],
    ),
    "sizes": (
        matches(200, 8, [(2, 3), (3, 2)]),
        {},
        [
            "A side of 3 is worth about",
            "Size counts only in games whose sides differ in size.",
        ],
        ["serves for both"],
    ),
    "sizes in groups": (
        matches(200, 12, [(1, 2), (2, 1), (4, 5), (5, 4)]),
        {},
        ["same group", "Side of 5 Group 2"],
        [],
    ),
    "roles that every side has": (
        [
            game(
                *(
                    [
                        {"player": p, "team": t, "place": n, "role": r}
                        for p, r in zip(ps, "xy", strict=True)
                    ]
                    for n, (t, ps) in enumerate([("t1", order[:2]), ("t2", order[2:])], 1)
                )
            )
            for order in permutations("abcd")
        ],
        {},
        ["Role has no effect of its own to measure. The mix on each side varies too little."],
        [],
    ),
    "a role on both sides": (
        squads(("t1", 2, {"role": "x"}), ("t2", 2, {"role": "y"}), 1, 1)[::7]
        + squads(("t1", 2, {"role": "z"}), ("t2", 2, {"role": "z"}), 1, 1)[::7],
        {},
        ["for z: the mix on each side varies too little to single it out."],
        [],
    ),
    "number in teams": (
        with_field(matches(60, 8, [(2, 2)]), "stats", lambda seat: {"length": seat["score"]}),
        LENGTH,
        ["between the sides of a game counts, and a side has the mean of its seats’ numbers."],
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_page_says_what_is_true_and_not_what_is_false(tmp_path, case):
    games, settings, true, false = CASES[case]
    games = [own | {"id": f"g{number}"} for number, own in enumerate(games)]
    text = Page(build(tmp_path, games, game_pages=0, **settings) / "balance").text
    assert [words for words in true if words not in text] == [], text
    assert [words for words in false if words in text] == [], text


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


def test_the_warning_names_the_effect_that_is_mirrored():
    with pytest.warns(UserWarning, match=r"for faction: it is confounded with the seat\.$"):
        placings.rate(MIRRORED, adjust_for=["seat", "faction"], bootstrap=0)
