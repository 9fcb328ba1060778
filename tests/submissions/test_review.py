"""The summary that a pull request's reviewer reads."""

import re

from tests.arenas import lines, run
from tests.folders import fill

SETTINGS = (
    "bootstrap: 0\nboards: [{name: Spring, until: 2026-06-01}, {name: Next, since: 2026-06-01}]"
)


def game(game_id, day, *players):
    seats = [{"player": player, "place": place} for place, player in enumerate(players, 1)]
    return {"id": game_id, "finished_at": day and f"2026-{day}", "seats": seats}


OLD = [
    game("g1", "03-01", "alice", "bob"),
    game("g2", "07-01", "bob", "carol"),
    game("g3", "07-05", "alice", "carol"),
]


def summary(folder, old, new, *options, settings=SETTINGS):
    """Each section's lines by its heading, with no markup."""
    run(fill(folder, {"placings.yml": settings, "games.jsonl": lines(old)}), "build")
    run(fill(folder, {"games.jsonl": lines(new)}), "build", "--summary", "s.md", *options)
    _, *parts = re.split(
        r"(?m)^#+ (.*)", re.sub("</?code>", "", (folder / "s.md").read_text("utf-8"))
    )
    return {
        head: text.strip().splitlines() for head, text in zip(parts[::2], parts[1::2], strict=True)
    }


def test_a_reversed_result_a_misspelt_name_and_a_double_are_shown(tmp_path):
    reversed_result = game("g1", "03-01", "bob", "alice")
    added = [game("g4", "07-06", "Alice", "carol"), game("g5", "08-01", "alcie", "bob")]
    found = summary(tmp_path, OLD, [reversed_result, *OLD[1:], *added])
    was, now = found["1 game changed"]
    assert "alice > bob" in was
    assert "bob > alice" in now
    assert len(found["2 games added"]) == 2
    season, name, double = found["Check these"]
    assert "Spring" in season
    assert re.search("alcie.*alice", name)
    assert re.search("g4.*g3", double)


def test_an_ordinary_game_needs_no_checking(tmp_path):
    found = summary(tmp_path, OLD, [*OLD, game("g4", "07-08", "alice", "carol")])
    assert list(found) == ["Leaderboard", "1 game added", "Rank changes"]


def test_with_no_dates_a_double_is_the_next_line(tmp_path):
    old = [["alice", "bob"], ["bob", "carol"]]
    found = summary(tmp_path, old, [*old, ["alice", "bob"], ["alice", "bob"]], settings="")
    assert len(found["Check these"]) == 1


def test_a_removed_game_is_shown_whether_or_not_the_build_stops(tmp_path):
    assert "g2" in summary(tmp_path / "a", OLD, OLD[::2], "--allow-shrink")["1 game removed"][0]
    assert "g2" in "".join(summary(tmp_path / "b", OLD, OLD[::2])["The build stopped"])
