"""What cards and game pages say, against plain counts over the published games."""

import json
import re
from collections import Counter
from itertools import product
from statistics import mean

import pytest

import placings
from tests.site.built import Page, build, finish, read_json, simulated


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """Ties, draws, void games, and players in several seats."""
    games = simulated(60, 5, details=True)
    for game in games[::5]:
        game["seats"][1]["place"] = game["seats"][2]["place"]
    for game in games[1::7]:
        game["seats"][0]["player"] = game["seats"][3]["player"]
    for game in games[2::11]:
        game["seats"] = [{**seat, "place": 1} for seat in game["seats"]]
    for game in games[3::13]:
        game["void"] = True
    site = build(tmp_path_factory.mktemp("messy"), games)
    published = map(json.loads, (site / "api/games.jsonl").read_text().splitlines())
    rating = {p["player"]: p["rating"] for p in read_json(site / "api/ratings.json")["players"]}
    return site, [game for game in published if "excluded" not in game], rating


def seats_of(game, player):
    return [seat for seat in game["seats"] if seat["player"] == player]


def is_draw(game):
    return all(seat["place"] == 1 for seat in game["seats"])


def test_head_to_head_counts_every_pair_of_seats(messy):
    site, games, rating = messy
    board = placings.rate(site / "api/games.jsonl")
    for player in rating:
        meetings = read_json(site / f"api/players/{player}.json")["opponents"]
        assert {meeting["opponent"] for meeting in meetings} == set(rating) - {player}
        for meeting in meetings:
            count = Counter()
            for game in games:
                for a, b in product(seats_of(game, player), seats_of(game, meeting["opponent"])):
                    order = "above" if a["place"] < b["place"] else "below"
                    level = "drawn" if is_draw(game) else "tied"
                    count[level if a["place"] == b["place"] else order] += 1
            assert (
                Counter({key: meeting[key] for key in ("above", "below", "drawn", "tied")}) == count
            )
            actual = (count["above"] + count["drawn"] / 2) / (count.total() - count["tied"])
            expected = board.predict([player, meeting["opponent"]])[0]
            assert meeting["actual"] == pytest.approx(actual, abs=1e-4)
            assert meeting["expected"] == pytest.approx(expected, abs=1e-3)


def test_places_and_form_take_the_best_seat_of_each_game(messy):
    site, games, rating = messy
    for player in rating:
        card = read_json(site / f"api/players/{player}.json")
        own = [game for game in games if seats_of(game, player)]
        best = {g["id"]: min(seat["place"] for seat in seats_of(g, player)) for g in own}
        assert card["places"] == Counter(str(best[g["id"]]) for g in own if not is_draw(g))
        assert card["draws"] == sum(map(is_draw, own))
        assert [(r["game"], r["place"]) for r in card["recent"]] == list(best.items())[::-1][:30]
        seat = seats_of(own[-1], player)[0]
        assert card["recent"][0]["elo_change"] == round(seat["elo_after"] - seat["elo_before"], 1)


def test_results_by_faction_and_map(messy):
    site, games, _ = messy
    card = read_json(site / "api/players/p2.json")
    seats = [{**game, **seat} for game in games for seat in seats_of(game, "p2")]
    for field, splits in (("faction", card["factions"]), ("map", card["maps"])):
        assert sum(split["seats"] for split in splits) == len(seats)
        assert sum(split["wins"] for split in splits) == card["standing"]["wins"]
        for split in splits:
            places = [seat["place"] for seat in seats if seat[field] == split["value"]]
            assert split["seats"] == len(places)
            assert split["mean_place"] == pytest.approx(mean(places), abs=0.006)


def test_a_games_surprise_follows_from_the_other_games(messy):
    site, games, rating = messy
    for game in games:
        surprise = read_json(site / f"api/games/{game['id']}.json")["surprise"]
        others = placings.rate([other for other in games if other is not game], bootstrap=0)
        chances = others.predict([seat["player"] for seat in game["seats"]])
        assert surprise["chances"] == pytest.approx(chances, abs=0.01)
        pairs = [
            rating[a["player"]] < rating[b["player"]]
            for a, b in product(game["seats"], repeat=2)
            if a["place"] < b["place"] and a["player"] != b["player"]
        ]
        assert (surprise["pairs"], surprise["reversed"]) == (len(pairs), sum(pairs))


def test_an_upset_is_called_one(tmp_path):
    site = build(
        tmp_path, [finish("a", "b", id=f"g{n}") for n in range(9)] + [finish("b", "a", id="x")]
    )
    assert "b wins in an upset." in Page(site / "games/x").text
    assert "a wins." in Page(site / "games/g0").text


def test_the_finding_agrees_with_the_rank_range(tmp_path):
    close = [finish("a", "b", "c")] * 11 + [finish("b", "a", "c")] * 9
    site = build(tmp_path / "close", close)
    assert read_json(site / "api/ratings.json")["players"][0]["rank_high"] == 2
    assert "a leads, but is not clear of b." in Page(site).text
    site = build(tmp_path / "clear", close + [finish("a", "b", "c")] * 60)
    assert "a leads, and is clear of every other ranked player." in Page(site).text


def test_the_frontier_leaves_out_the_dear_and_weak(tmp_path):
    games = [finish("best", "dear", "cheap") for _ in range(8)]
    for game in games:
        for seat, cost in zip(game["seats"], (2, 9, 0.004), strict=True):
            seat["cost"] = cost
    site = build(tmp_path, games)
    on_frontier = r'<circle class="point" [^>]*><title>(\w+): \d+, (\S+)</title>'
    found = re.findall(on_frontier, (site / "index.html").read_text("utf-8"))
    assert found == [("best", "$2.00"), ("cheap", "$0.004")]
    assert "Cost per win —" in Page(site / "players/dear").text
