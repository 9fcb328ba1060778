"""Pages say what is true of their arena, and leave out what it does not use."""

import re

import pytest

import placings
from tests.site.built import Page, build, finish, read_json, simulated


def test_a_plain_arena_has_no_sections_for_what_it_lacks(tmp_path):
    site = build(tmp_path, simulated(40))
    pages = [site, site / "players/p0", site / "games/g0", *site.glob("method/*")]
    text = " ".join(Page(page).text for page in pages).lower()
    for word in ("$", "faction", "forfeit", "harvest", "simulated", "a draw", "profile"):
        assert word not in text
    assert not (site / "balance").exists()


def test_unranked_players_stand_apart(full):
    ranked, rest = Page(full).text.split("Provisional")
    provisional, unlinked = rest.split("Latest games")[0].split("Unlinked")
    assert "newcomer" not in ranked
    assert "4 more games newcomer" in provisional
    assert "far" in unlinked
    assert not (full / "players/ghost").exists()


def test_excluded_games_and_forfeits_are_explained(full):
    assert "The arena declared it void: engine crash." in Page(full / "games/broken").text
    assert "ghost" in Page(full / "games/broken").text
    assert "115 games, 114 rated." in Page(full / "games").text
    assert "counts for 25% of" in Page(full / "games/forfeit").text
    assert "Forfeit on turn 25" in Page(full / "games/forfeit").text


def test_only_the_newest_games_have_pages_but_all_are_listed(full):
    assert len(list(full.glob("games/*/index.html"))) == 20
    assert not (full / "games/g0").exists()
    assert " g0 " in Page(full / "games/page-2.html").text


def test_a_card_shows_the_profile_and_why_the_rating_moved(full):
    text = Page(full / "players/p0").text
    for part in (
        "Hold the centre.",
        "Patient.",
        "Scout first",
        "Flanking",
        "Fewer rushes 1 Feb 2026",
    ):
        assert part in text
    card = read_json(full / "api/players/p0.json")
    change, rows = card["movement"]["change"], card["movement"]["rows"]
    account = text.partition("Why the rating moved")[2].replace("−", "-")
    figures = [f"{row['points']:+.1f}" for row in rows]
    figures = [f"{change['before']:.1f}", *figures, f"{change['others']:+.1f}"]
    figures.append(f"{card['standing']['rating']:.1f}")
    assert len(rows) == 5 and re.search(".*".join(map(re.escape, figures)), account)


def test_method_pages_use_the_arenas_settings(tmp_path):
    settings = {
        "noun": "bot",
        "prior": "auto",
        "bootstrap": 70,
        "anchor": "p1",
        "anchor_rating": 900,
    }
    site = build(tmp_path, simulated(40), elo={"start": 1200, "k": 30}, **settings)
    prior = read_json(site / "api/ratings.json")["run"]["settings"]["prior"]
    assert f"Prior {prior:g}, estimated at each refit" in Page(site / "method").text
    assert "each bot" in Page(site / "method").text
    assert "Anchor p1, fixed at 900" in Page(site / "method").text
    assert "70 times" in Page(site / "method/ranges").text
    assert "starts at 1200" in Page(site / "method/elo").text


def test_an_elo_board_ranks_by_elo(tmp_path):
    site = build(tmp_path, [finish("a", "b")] * 20 + [finish("b", "a")] * 12, rating="elo")
    assert "b leads on Elo, ahead of a." in Page(site).text
    assert "ranked by sequential Elo" in Page(site / "method").text


def seated(home, away, home_wins):
    places = (1, 2) if home_wins else (2, 1)
    seats = zip((home, away), ("home", "away"), places, strict=True)
    return {
        "seats": [{"player": name, "seat": seat, "place": place} for name, seat, place in seats]
    }


def test_balance_reports_a_clear_effect_and_whether_it_is_adjusted_for(tmp_path):
    games = [seated(*pair, n % 5 > 0) for n in range(30) for pair in ("ab", "ba")]
    text = Page(build(tmp_path / "plain", games) / "balance").text
    assert "a clear effect of seat." in text
    assert "The ratings do not adjust for it" in text
    site = build(tmp_path / "adjusted", games, adjust_for=["seat"])
    effect = read_json(site / "api/ratings.json")["effects"]["seat"]["home"]["effect"]
    assert f"home +{effect:.0f}" in Page(site / "balance").text
    assert "Adjusted for Seat" in Page(site / "method").text


def test_balance_says_when_seat_and_player_are_confounded(tmp_path):
    site = build(tmp_path, [seated("a", "b", n % 3) for n in range(12)])
    assert "cannot measure an effect of seat." in Page(site / "balance").text


def test_calibration_withholds_a_verdict_from_a_small_arena(tmp_path):
    assert "too few games to tell" in Page(build(tmp_path, simulated(8)) / "calibration").text


def test_calibration_does_not_vouch_for_gaps_that_it_could_not_judge(tmp_path):
    games = (
        [finish("a", "b")] * 40 + [finish("b", "a")] * 8 + [finish("a", "c"), finish("c", "a")] * 5
    )
    assert "Where there are enough games" in Page(build(tmp_path, games) / "calibration").text


def test_an_effect_that_is_not_adjusted_for_is_owned_up_to_on_the_board(tmp_path):
    games = [seated(*pair, n % 5 > 0) for n in range(30) for pair in ("ab", "ba")]
    for number, game in enumerate(games):
        for side, seat in enumerate(game["seats"]):
            seat["faction"] = "xy"[(number // 2 + side) % 2]
    site = build(tmp_path, games, adjust_for=["faction"])
    assert "Ratings do not adjust for seat, though the effect is clear." in Page(site).text
    assert "adjust_for: [faction, seat]" in Page(site / "balance").text


def duel(**fields):
    """Each field has a's value, then b's."""
    seats = [{key: pair[n] for key, pair in fields.items()} for n in (0, 1)]
    return {"seats": [{"player": name, **seat} for name, seat in zip("ab", seats, strict=True)]}


def test_duels_are_listed_as_score_lines(tmp_path):
    games = [duel(score=(1, 3)), duel(score=(2, 2)), duel(place=(1, 2)), duel(place=(1, 1))]
    text = Page(build(tmp_path, games) / "players/a").text.replace(" ", "")
    for line in ("b 3 – 1 a Lost", "a 2 – 2 b Drew", "a beat b Won", "a drew with b Drew"):
        assert line.replace(" ", "") in text
    assert "FormLDWD" in text


def test_first_place_without_the_title_is_not_called_a_loss(tmp_path):
    text = Page(build(tmp_path, [duel(score=(9, 1), round_wins=(1, 1))]) / "players/a").text
    assert "Form 1 as listed" in text
    assert "First places and wins are counted differently" in text


def test_a_change_is_coloured_by_its_direction(full):
    html = "".join(path.read_text("utf-8") for path in full.glob("[pg]*/*/index.html"))
    tones = set(re.findall(r'<b class="(up|down|still)">(.)', html))
    assert tones == {("up", "+"), ("down", "−"), ("still", "0")}


@pytest.mark.parametrize(
    ("noun", "nouns"),
    [("person", "people"), ("batsman", "batsmen"), ("human", "humans"), ("army", "armies")],
)
def test_the_arenas_noun_gets_its_plural(tmp_path, noun, nouns):
    assert f"between 2 {nouns}." in Page(build(tmp_path, [finish("a", "b")], noun=noun)).text


def test_a_provisional_player_with_enough_games_is_told_what_it_lacks(tmp_path):
    def rivalry(one, other, count):
        return [finish(one, other), finish(other, one)] * count

    games = [*rivalry("a", "b", 10), *rivalry("x", "y", 4), finish("x", "a"), finish("new", "a")]
    site = build(tmp_path, games, game_pages=0)
    board = Page(site).text
    assert "until they have played 5 games, and as many link them to the main group." in board
    assert all(f"linking games {name}" in board for name in "xy")
    assert "4 more games new" in board
    assert "takes 5 games, and as many that link this player" in Page(site / "players/y").text
    assert "takes 5 games" in Page(site / "players/new").text


def test_the_method_gives_the_games_that_it_takes(tmp_path):
    games = [finish("a", "b")] * 30 + [finish("b", "a")] * 20
    needed = placings.rate(games).games_to_separate
    text = Page(build(tmp_path, games, game_pages=0) / "method/ranges").text
    assert f"each needs about {needed} games" in text


def test_a_board_states_a_rule_that_leaves_games_out(tmp_path):
    boards = [{"name": "Away", "where": {"map": {"not": "Delta"}}}]
    site = build(tmp_path, [finish("a", "b", map="Ridge")], boards=boards)
    assert "“map” is not Delta." in Page(site / "boards/away/method/results").text
