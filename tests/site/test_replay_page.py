"""A replay on its game's page."""

import pytest

from tests.site.built import Page
from tests.transcripts import arena, built, duel


@pytest.mark.parametrize(
    ("events", "steps", "has_chart"),
    [
        ([], 0, False),
        ([{"type": "message", "seat": "bob", "text": "gg"}], 1, False),
        ([{"type": "turn", "turn": 1}, {"type": "kill", "seat": 0, "target_seat": 1}], 1, False),
        ([{"type": "turn", "turn": turn, "scores": [turn, -0.5]} for turn in (1, 2)], 2, True),
    ],
)
def test_a_page_shows_only_what_a_bare_replay_holds(yard, events, steps, has_chart):
    yard.stocked().settings("harvest: {publish: all}")
    yard.replay(
        "m1", [{"type": "match_start", "seats": ["ann", "bob"]}, *events, {"type": "match_end"}]
    )
    yard.harvest()
    page = Page(yard.build() / "games/m1")
    assert sum(name.startswith("step-") for name in page.values("id")) == steps
    assert ("playback" in page.values("id")) == bool(steps)
    assert bool(page.values("data-first")) == has_chart


def test_a_game_with_no_transcript_loads_nothing_of_the_viewer(tmp_path):
    site = built(arena(tmp_path, duel(), duel(None, "bare")))
    for game, loads in [("g", True), ("bare", False)]:
        links = Page(site / "games" / game).values("src", "href")
        assert any("playback" in link or "replay." in link for link in links) == loads


def test_a_history_gets_a_chart(tmp_path):
    game = duel(None)
    game["seats"][0]["history"] = [1, 5, 400]
    game["seats"][1]["history"] = [2, 3, 4]
    page = Page(built(arena(tmp_path, game)) / "games/g")
    assert "history" in page.values("id")
    assert "400" in page.text
