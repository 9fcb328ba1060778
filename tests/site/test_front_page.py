"""Each sentence of the front page, on an arena where it is true, and not where it is false."""

import re
from itertools import combinations

import pytest

import placings
from tests.site.built import Page, build, finish, read_json, simulated
from tests.site.careers import build_checkpoints, build_drifting, build_versioned
from tests.site.teams import matches

OVER = [{"name": "Old", "until": "2021-01-01"}]


def record(winner, loser, wins, losses=0, **fields):
    return [finish(winner, loser, **fields)] * wins + [finish(loser, winner, **fields)] * losses


def on(day, games):
    return [game | {"finished_at": day} for game in games]


def priced(games, **costs):
    def seat(own):
        return own | ({"cost": costs[own["player"]]} if own["player"] in costs else {})

    return [game | {"seats": list(map(seat, game["seats"]))} for game in games]


def front(folder, games, address="", files=None, **settings):
    games = [game | {"id": f"g{number}"} for number, game in enumerate(games)]
    return Page(build(folder, games, files, **{"game_pages": 0, **settings}) / address).text


LADDER = record("a", "b", 40, 4) + record("b", "c", 40, 4)
LEVEL = [game for pair in combinations("abcd", 2) for game in record(*pair, 3, 3)]
DRAW = {"seats": [{"player": name, "place": 1} for name in "ab"]}
ROUNDS = {"seats": [{"player": p, "score": n, "round_wins": n} for n, p in enumerate("abc")]}
SEATED = [
    {
        "seats": [
            {"player": one, "seat": "home", "won": won},
            {"player": other, "seat": "away", "won": not won},
        ]
    }
    for won in [True] * 25 + [False] * 4
    for one, other in ("ab", "ba")
]
# The games, the settings, what the page says, and what it must not.
ARENAS = {
    "empty": (
        [],
        {"description": "Duels"},
        ["No games yet. Duels. The board appears here"],
        [],
    ),
    "one void": (
        record("a", "b", 1, void=True),
        {},
        ["No game is rated.", "The archive of 1 game"],
        [],
    ),
    "one game": (
        record("a", "b", 1),
        {},
        [
            "No player is ranked. 1 rated game between 2 players.",
            "not ranked until they have played 5 games",
            "Few games.",
        ],
        [],
    ),
    "one-sided": (
        record("a", "b", 1000),
        {},
        [
            "a leads, and is clear of every other ranked player.",
            "150 points gives about a 70% chance",
            "Form is the last five results",
            "Last games listed The archive of 1,000 games",
        ],
        ["Few games."],
    ),
    "short and one-sided": (
        record("a", "b", 20),
        {},
        ["clear of every other ranked player"],
        ["Few games."],
    ),
    "one beats all": (
        [game for loser in "bcdef" for game in record("a", loser, 150)],
        {},
        ["Small figures beside a rank are its plausible range."],
        ["Few games."],
    ),
    "newcomers beside a settled order": (
        record("a", "b", 200) + [finish("a", name) for name in "cde"],
        {},
        [
            "a leads, and is clear of every other ranked player.",
            "Rated, but not ranked until they have played 5 games,",
        ],
        ["Few games."],
    ),
    "level for long": (
        record("a", "b", 200, 200),
        {},
        ["2 players share the lead."],
        ["Few games."],
    ),
    "level, briefly": (record("a", "b", 14, 14), {}, ["Few games."], []),
    "all level": (LEVEL, {}, ["4 players share the lead."], []),
    "one rival": (record("a", "b", 6, 4), {}, ["a leads, but is not clear of b."], []),
    "two rivals": (
        record("a", "b", 4, 3) + record("a", "c", 5, 3),
        {},
        ["a leads, but is not clear of b and 1 other."],
        [],
    ),
    "more rivals": ([*LEVEL, finish("a", "b")], {}, ["not clear of c and 2 others."], []),
    "one ranked": (
        [finish("a", name) for name in "bcdef"],
        {},
        ["a is the only ranked player."],
        [],
    ),
    "all retired": (
        record("a", "b", 9),
        {"retired": ["a", "b"]},
        ["No player is ranked.", "Inactive Rated, but not ranked", "a Retired"],
        ["Few games."],
    ),
    "gone": (
        on("2020-01-01", record("a", "b", 9)) + on("2026-01-02", record("b", "c", 9)),
        {},
        [
            "18 rated games between 3 players, 1 Jan 2020 to 2 Jan 2026.",
            "1 Jan 2020 a ",
            "Latest games",
        ],
        [],
    ),
    "partly dated": (
        on("2020-01-01", record("a", "b", 1)) + record("a", "b", 8),
        {},
        ["9 rated games between 2 players."],
        [],
    ),
    "the anchor on an island": (
        [finish("base", "x"), *record("a", "b", 60, 40)],
        {"anchor": "base"},
        [
            "No player is ranked.",
            "No chain of games joins these players to the rest.",
        ],
        [],
    ),
    "anchored": (LADDER, {"anchor": "b"}, ["line is the anchor’s rating, 1500."], []),
    "unanchored": (
        [*LADDER, finish("base", "a", void=True)],
        {"anchor": "base"},
        ["base has no rated game here, so these ratings are centred on 1500"],
        [],
    ),
    "teams": (
        matches(20, 6, [(2, 2)]),
        {},
        ["rating is the mean of its members’."],
        [],
    ),
    "rounds": ([ROUNDS], {}, ["marks the winner."], []),
    "adjusted": (SEATED, {"adjust_for": "seat"}, ["Ratings adjust for seat."], ["do not adjust"]),
    "unadjusted": (SEATED, {}, ["Ratings do not adjust for seat, though the effect is clear."], []),
    "adjusted, by Elo": (
        SEATED,
        {"adjust_for": "seat", "rating": "elo"},
        ["adjusts for no effect."],
        ["Ratings adjust"],
    ),
    "by Elo, against the refit": (
        record("a", "b", 300, 30),
        {"rating": "elo", "anchor": "a"},
        [
            "b leads on Elo,",
            "Ranks follow sequential Elo, which has no range",
            "The bold vertical line is the starting Elo, 1000.",
        ],
        ["clear of", "is the anchor"],
    ),
    "by Elo, barely": (
        record("a", "b", 1),
        {"rating": "elo", "elo": {"k": 0.4}, "provisional_below": 1},
        ["a leads on Elo, ahead of b."],
        [],
    ),
    "by Elo, level": ([DRAW] * 5, {"rating": "elo"}, ["2 players share the lead."], []),
    "dearer is better": (
        priced(LADDER, a=2, b=1),
        {},
        [
            "each player on it is above every ranked one that is known to be cheaper.",
            "This shows 2 of the 3 ranked players. Bars are 95% ranges.",
        ],
        [],
    ),
    "a newcomer is cheapest": (
        priced([*LADDER, finish("new", "a")], a=1, b=2, c=3, new=0.1),
        {},
        ["This shows 3 of the 3 ranked players."],
        [],
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("arena", ARENAS)
def test_the_page_says_what_is_true_of_the_arena(tmp_path, arena):
    games, settings, true, false = ARENAS[arena]
    text = front(tmp_path, games, **settings)
    assert [words for words in true if words not in text] == [], text
    assert [words for words in false if words in text] == []


@pytest.mark.parametrize(
    ("games", "headline"),
    [
        (record("a", "b", 1), "No player is ranked."),
        (record("a", "b", 4, 3), "a leads, but is not clear of b. Old: 7 rated games"),
    ],
)
def test_a_season_that_is_over_promises_nothing(tmp_path, games, headline):
    games = on("2020-06-01", games) + on("2021-06-01", record("a", "b", 1))
    text = front(tmp_path, games, "boards/old", boards=OVER)
    assert headline in text
    assert not re.search(r"\byet\b|will appear", text)


@pytest.mark.parametrize("count", [14, 29])
def test_the_notice_of_few_games_goes_by_the_rank_ranges(tmp_path, count):
    site = build(tmp_path, simulated(count, 8), game_pages=0)
    ranked = [p for p in read_json(site / "api/ratings.json")["players"] if p["rank"]]
    clear, pairs = sum(p["rank_low"] - 1 for p in ranked), len(list(combinations(ranked, 2)))
    assert ("Few games." in Page(site).text) == (clear < 2 / 3 * pairs)


@pytest.mark.large
def test_a_large_board_with_few_games_says_so(tmp_path):
    site = build(tmp_path, simulated(700, 420), game_pages=0, provisional_below=1, bootstrap=0)
    assert "Few games." in Page(site).text
    assert_within_100_kb(site)


def test_the_sentences_about_change(tmp_path):
    drifting = build_drifting(tmp_path / "drifting")
    last = read_json(drifting / "api/ratings.json")["players"][0]["last_played"][:4]
    assert re.search(rf"Strengths change, and these are for \d+ \w+ {last}\.", Page(drifting).text)
    assert "Each rating is of the newest version." in Page(build_versioned(tmp_path / "v")).text
    site = build_checkpoints(tmp_path / "alone", 8, 60)
    first, *_, newest = read_json(next(site.glob("api/players/*")))["versions"]
    text = Page(site).text
    assert f"has moved {newest['rating'] - first['rating']:+.0f} points since its first" in text
    assert "between 8 versions." in text
    assert f"95% range of {newest['low'] - first['high']:+.0f} to" in text.replace("−", "-")
    assert "Few games." not in text


def test_the_board_says_what_time_its_ratings_are_for(tmp_path):
    games = on("2025-01-01", LADDER) + on("2025-06-01", LADDER)
    assert "all the games" in front(tmp_path, games)
    assert "these are for 1 Jun 2025." in front(tmp_path, games, drift=50)


def test_a_long_value_chart_says_how_many_it_shows(tmp_path):
    games = simulated(150, 30)
    for seat in (seat for game in games for seat in game["seats"]):
        seat |= {"model": "m", "usage": {"input_tokens": 1000, "output_tokens": 10}}
    text = front(tmp_path, games, files={"pricing.json": '{"m": {"input": 1, "output": 2}}'})
    assert "This shows 20 of the 30 ranked players." in text


def assert_within_100_kb(site):
    assets = [link for link in Page(site).values("href", "src") if link.endswith((".css", ".js"))]
    assert sum((site / path).stat().st_size for path in ["index.html", *assets]) <= 100_000


@pytest.mark.parametrize("rating", ["plackett-luce", "elo"])
def test_a_long_board_runs_on_over_pages_of_forty_rows(tmp_path, rating):
    site = build(tmp_path, simulated(400, 90), rating=rating, game_pages=0)
    names = ("index.html", "page-2.html", "page-3.html")
    pages = [(site / name).read_text("utf-8") for name in names]
    assert [page.count('class="who"') for page in pages] == [40, 40, 10]
    listed = re.findall(r'class="who" href="players/(.*?)/"', "".join(pages))
    assert listed == [player["slug"] for player in read_json(site / "api/ratings.json")["players"]]


@pytest.mark.large
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("file", ["football/results.csv", "nfl/nfl_games.csv"])
def test_real_front_pages_are_within_100_kb(tmp_path, real_data, file):
    placings.build(tmp_path, tmp_path / "site", games=real_data / file, game_pages=6)
    assert_within_100_kb(tmp_path / "site")
