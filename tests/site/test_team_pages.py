"""Team arenas' pages and JSON, against plain counts over the published games."""

import csv
import json
import re
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean
from xml.etree import ElementTree

import pytest

import placings
from tests.site.built import Page, build, finish, read_json, simulated
from tests.site.teams import build_mixed, build_werewolf, game, matches, side
from tests.site.test_published_files import broken_links


@pytest.fixture(scope="module")
def wolves(tmp_path_factory):
    return build_werewolf(tmp_path_factory.mktemp("wolves"))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return build_mixed(tmp_path_factory.mktemp("mixed"))


def rated(site):
    games = map(json.loads, (site / "api/games.jsonl").read_text().splitlines())
    return [own for own in games if "excluded" not in own]


def sides_of(record):
    sides = defaultdict(list)
    for seat in record["seats"]:
        sides[seat["team"]].append(seat)
    return sides


def feed(site, part):
    entries = ElementTree.parse(site / "feed.xml").iterfind(".//{*}entry")
    return [entry.find(f"{{*}}{part}").text for entry in entries]


@pytest.mark.parametrize("arena", ["wolves", "mixed"])
def test_a_team_site_is_whole(request, arena):
    site = request.getfixturevalue(arena)
    assert list(broken_links(site)) == []
    for file in site.rglob("*.html"):
        assert not re.search(r"\b(None|nan|inf|per_unit|stats\.)", Page(file).text), file


def test_a_games_json_has_its_sides_with_their_ratings_and_chances(mixed):
    board = read_json(mixed / "api/ratings.json")
    rating, effects = {p["player"]: p["rating"] for p in board["players"]}, board["effects"]
    for record in rated(mixed)[-29:]:
        view, sides = read_json(mixed / f"api/games/{record['id']}.json"), sides_of(record)
        assert {own["team"] for own in view["sides"]} == sides.keys()
        assert [own["place"] for own in view["sides"]] == sorted(
            seats[0]["place"] for seats in sides.values()
        )
        uneven, expected = len(set(map(len, sides.values()))) > 1, {}
        for team, seats in sides.items():
            extras = [effects.get("team", {}).get(team)]
            extras += [effects.get("size", {}).get(str(len(seats)))] * uneven
            own = mean(rating[seat["player"]] for seat in seats)
            expected[team] = own + sum(extra["effect"] for extra in extras if extra)
        others = [game for game in rated(mixed) if game["id"] != record["id"]]
        chances = dict(zip(sides, placings.rate(others, bootstrap=0).predict(record), strict=True))
        for own in view["sides"]:
            team, surprise = own["team"], view["surprise"]
            assert [record["seats"][n] for n in own["seats"]] == sides[team]
            assert own["players"] == [seat["player"] for seat in sides[team]]
            assert own["score"] == sides[team][0]["score"]
            for n in own["seats"]:
                assert surprise["ratings"][n] == pytest.approx(expected[team], abs=0.25)
                assert surprise["chances"][n] == pytest.approx(chances[team], abs=0.02)
        places = [seats[0]["place"] for seats in sides.values()]
        assert view["surprise"]["pairs"] == sum(a != b for a, b in combinations(places, 2))


@pytest.mark.parametrize(
    ("winners", "losers", "headline", "summary"),
    [
        (("wolves", "a b"), ("village", "c d e"), "The wolves win", "wolves (a & b) beat village"),
        (("village", "a b c"), ("wolves", "d"), "The village wins", "village (a, b & c) beat"),
        (("red", "ash elm"), ("blue", "c d"), "ash & elm win", "red (ash & elm) beat blue (c & d)"),
        (("Ajax", "a b c"), ("Lions", "d e f"), "Ajax wins", "Ajax (a, b & c) beat Lions"),
        (("winners", "a b c"), ("losers", "d e f"), "a, b & c win", "a, b & c beat d, e & f"),
        (("1", "a b c d"), ("2", "e f"), "a, b & 2 others win", "a, b, c & d beat e & f"),
        (("a+b", "a b"), ("c", "c"), "a & b win", "a & b beat c"),
        (("team1", "a a"), ("team2", "b c"), "a wins", "a beat b & c"),
    ],
)
def test_a_side_goes_by_a_label_that_says_something(tmp_path, winners, losers, headline, summary):
    site = build(tmp_path, [game(side(*losers, 2), side(*winners, 1), id="g")])
    page = Page(site / "games/g")
    assert re.search(f"id g {re.escape(headline)}\\.", page.text)
    assert feed(site, "title") == [f"g: {headline}"]
    assert feed(site, "summary")[0].startswith(summary)
    assert any(content.startswith(summary) for content in page.values("content"))


def test_a_game_page_has_each_sides_total_its_roles_and_who_quit(tmp_path):
    red = side("red", "ash elm", 1, role="striker")
    blue = side("blue", "oak yew", 2)
    for seat, score in zip(red + blue, (4, 3, 5, 1), strict=True):
        seat["score"] = score
    red[1]["dropped_turn"] = 3
    site = build(tmp_path, [game(blue, red, id="g", turns=10)], teams=True)
    text = Page(site / "games/g").text
    assert re.search(r"Red Won Score 7 .* ash striker 4 .* elm Quit on turn 3 striker 3 ", text)
    assert re.search(r"Blue Lost Score 6 .* oak 5 .* yew 1 ", text)
    assert "forfeit" not in text.lower()
    assert "red ash & elm 7 – 6 blue oak & yew" in Page(site / "games").text
    assert "side’s is the sum" in Page(site / "method/sides").text


def test_a_draw_a_forfeit_and_a_game_with_one_side(tmp_path):
    games = [
        game(side("1", "a b", 1), side("2", "c d", 1), id="level"),
        game(side("1", "a b", 1), side("2", "c d", 2, dropped_turn=2), id="left", turns=8),
        game(side("1", "a b c", 1), id="together"),
    ]
    site = build(tmp_path, games)
    assert "A draw. Every side tied." in Page(site / "games/level").text
    assert "a & b win by forfeit." in Page(site / "games/left").text
    assert "not rated. All its players were on one side." in Page(site / "games/together").text
    assert feed(site, "summary") == [
        "a, b & c",
        "a & b beat c & d, by forfeit",
        "a & b drew with c & d",
    ]
    assert {"ties", "forfeits"} <= set(Page(site / "method/results").values("id"))


def test_a_list_counts_the_players_and_sides_that_it_leaves_out(tmp_path):
    squads = [side(str(n), f"a{n} b{n}", n) for n in range(1, 26)]
    elevens = [side(t, " ".join(f"{t}{n}" for n in range(11)), p) for t, p in (("x", 1), ("y", 2))]
    text = Page(build(tmp_path, [game(*squads), game(*elevens)]) / "games").text
    assert "1 a1 & b1 2 a2 & b2 3 a3 & b3 4 a4 & b4 +21 more" in text
    assert "x0, x1, x2, x3 +7" in text


def test_a_card_has_its_partners_sides_and_roles(wolves):
    together, seats = Counter(), Counter()
    for record in rated(wolves):
        for team, own in sides_of(record).items():
            names, won = {seat["player"] for seat in own}, own[0]["won"]
            together.update((name, won) for name in names if "owl" in names)
            for seat in (seat for seat in own if seat["player"] == "owl"):
                seats.update([(team, won), (seat["role"], won)])
    text = Page(wolves / "players/owl").text
    partners = text[text.index("Partners") : text.index("Head to head")]
    for name in ("fox", "hare", "wren"):
        wins, games = together[name, True], together[name, True] + together[name, False]
        assert f"{name} {games} {wins} {wins / games:.0%}" in partners
    for value in ("wolves", "village", "seer"):
        wins, held = seats[value, True], seats[value, True] + seats[value, False]
        assert f"{value} {held} {wins} {wins / held:.0%}" in text
    assert "Won–lost" in text
    assert "Mean place" not in text


def test_a_player_on_both_sides_is_not_told_that_it_won(tmp_path):
    site = build(tmp_path, [game(side("1", "a b", 1), side("2", "a c", 2))], columns="elo")
    assert re.search(r"a & b beat a & c Both · Elo 0\.0", Page(site / "players/a").text)
    assert re.search(r"a & c Lost · Elo −12\.0", Page(site / "players/c").text)


def test_strengths_has_every_figure_and_marks_only_ranges_that_are_apart(wolves):
    players = read_json(wolves / "api/ratings.json")["players"]
    text, apart = Page(wolves / "strengths").text, []
    for player in players:
        village, wolf = (player["by"]["team"][value] for value in ("village", "wolves"))
        marks = ["", ""]
        if wolf["low"] > village["high"] or village["low"] > wolf["high"]:
            apart.append(player["player"])
            marks = ["clearly weaker ", "clearly stronger "]
            marks = marks if wolf["rating"] > village["rating"] else marks[::-1]
        cells = [
            f"{own['rating']:.0f} {mark}{own['low']:.0f} to {own['high']:.0f} {own['games']} games"
            for own, mark in zip((village, wolf), marks, strict=True)
        ]
        assert f"{player['player']} {player['rating']:.0f} {' '.join(cells)}" in text
        card = Page(wolves / "players" / player["slug"]).text
        assert f"wolves {wolf['rating']:.0f} {wolf['low']:.0f} {wolf['high']:.0f}" in card
    assert "fox" in apart
    assert len(apart) < len(players)
    assert "seer" in Page(wolves / "strengths/role").text


def test_strengths_claims_no_difference_where_there_is_none(mixed):
    text = Page(mixed / "strengths").text
    assert "No player’s ratings differ clearly by map." in text
    assert "▲" not in text
    assert "clearly stronger" not in text


def test_ratings_by_value_stay_out_of_the_csv_and_beside_costs(tmp_path):
    games = matches(30, 6, [(2, 2)], labels=["red", "blue"])
    for seat in (seat for own in games for seat in own["seats"]):
        seat["cost"] = 1 + int(seat["player"][1])
    site = build(tmp_path, games, ratings_by=["team"])
    assert "Rating against cost" in Page(site).text
    with (site / "api/ratings.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file))[-3:] == ["last_played", "version", "mean_place"]


def test_balance_gives_a_round_amount_of_a_number(wolves):
    effect = read_json(wolves / "api/ratings.json")["effects"]["stats.words"]["per_unit"]["effect"]
    text = Page(wolves / "balance").text
    units, worth = re.search(r"Each extra ([\d,]+) \+(\d+)", text).groups()
    assert int(worth) == round(effect * int(units.replace(",", ""))) >= 10
    assert "By role The games cannot measure this effect. It never differs" in text


def test_balance_gives_the_odds_of_a_larger_side(tmp_path):
    site = build(tmp_path, matches(200, 8, [(2, 3), (3, 2)]))
    sizes = read_json(site / "api/ratings.json")["effects"]["size"]
    gap = sizes["3"]["effect"] - sizes["2"]["effect"]
    text = Page(site / "balance").text
    assert f"“Side of 3” is worth about {gap:.0f} points more than “Side of 2”." in text
    chance = placings.rate(site / "api/games.jsonl").predict([["p0"] * 3, ["p0"] * 2])[0]
    assert f"above the second {chance:.0%} of the time" in text


@pytest.mark.parametrize(
    ("length", "finding"),
    [
        (lambda seat, number: 5, "It never differs between the seats of a game"),
        (lambda seat, number: int(seat["player"][1]), "It goes with who plays"),
        (lambda seat, number: number * (7 + seat["place"]) % 11 / 1e5, "Each unit is worth"),
    ],
)
@pytest.mark.filterwarnings("ignore:Not adjusted for stats.length")
def test_a_number_in_an_arena_of_single_players(tmp_path, length, finding):
    games = simulated(40, 4, 2)
    for number, own in enumerate(games):
        for seat in own["seats"]:
            seat["stats"] = {"length": length(seat, number)}
    site = build(tmp_path, games, adjust_for=["stats.length"])
    assert finding in Page(site / "balance").text
    assert "each unit adds the same points" in Page(site / "method/effects").text


def test_a_neutral_game_says_so(tmp_path):
    games = matches(40, 8, [(2, 2)], labels=["home", "away"])
    site = build(
        tmp_path, [own | {"neutral": n < 7} for n, own in enumerate(games)], adjust_for=["team"]
    )
    assert "A neutral game has no effect" in Page(site / "method/effects").text
    assert "This game was neutral" in Page(site / "games/g6").text
    assert "neutral" not in Page(site / "games/g7").text


def test_weights_and_counts_are_explained_where_they_are_used(tmp_path):
    games = [finish("a", "b", weight=0.5), finish("a", "b", weight=3), finish("b", "a", count=4)]
    for name, played, sections in [
        ("both", games, {"weights", "totals"}),
        ("one", games[:1], {"weights"}),
    ]:
        ids = Page(build(tmp_path / name, played) / "method/results").values("id")
        assert {"weights", "totals"} & set(ids) == sections


def test_an_arena_of_single_players_hears_nothing_of_sides(full):
    assert not (full / "strengths").exists()
    assert not (full / "method/sides").exists()
    for address in ("", "players/p0", "games", "games/g109", "compare", "method", "method/elo"):
        assert not re.search(
            r"(?i)\b(sides?|partners?|strengths page)\b", Page(full / address).text
        )
    sides = read_json(full / "api/games/forfeit.json")["sides"]
    assert [own["players"] for own in sides] == [["p0"], ["p1"], ["p2"]]


def test_a_team_landing_page_is_under_100_kb_at_50_players(tmp_path):
    names = [f"vendor/a-typical-model-name-{n}" for n in range(50)]
    games = matches(120, names, [(5,) * 5])
    for seat in (seat for own in games for seat in own["seats"]):
        seat["cost"] = 1 + len(seat["player"]) % 3 + int(seat["player"][-1])
    site = build(tmp_path, games, game_pages=6, ratings_by=["team"])
    assets = [link for link in Page(site).values("href", "src") if link.endswith((".css", ".js"))]
    assert sum((site / path).stat().st_size for path in ["index.html", *assets]) < 100_000
