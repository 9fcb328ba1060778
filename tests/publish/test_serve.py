import socket
import sys
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from tests.arenas import games, lines, run, serving
from tests.folders import contents, fill

SETTINGS = "title: First\nbootstrap: 0\nurl: https://example.org/my-arena/\n"


@pytest.fixture
def arena(tmp_path):
    return fill(tmp_path, {"placings.yml": SETTINGS, "games.jsonl": lines(games(6))})


def test_only_the_site_is_served_and_only_to_this_machine(arena):
    before = contents(arena)
    with serving(arena) as built:
        url = built()
        root = url.removesuffix("my-arena/")
        assert root == f"http://127.0.0.1:{urlsplit(url).port}/"
        assert requests.get(root).url == requests.get(url[:-1]).url == url
        assert requests.get(f"{url}players/atlas").url == f"{url}players/atlas/"
        assert requests.get(f"{url}api/ratings.json").json()["run"]["games"] == 6
        for path in ("placings.yml", "%2e%2e%2fplacings.yml", "../api/ratings.json"):
            assert requests.get(url + path).status_code == 404
        assert requests.get(url, headers={"Host": "example.org"}).status_code == 403
    assert contents(arena) == before


def test_it_starts_on_a_broken_arena_and_follows_new_inputs(arena):
    with serving(fill(arena, {"games.jsonl": "{broken"})) as built:
        assert "games.jsonl, line 1" in requests.get(built()).text
        fill(arena, {"more/a.jsonl": lines(games(3)), "placings.yml": f"{SETTINGS}games: more"})
        url = built()
        assert requests.get(f"{url}api/ratings.json").json()["run"]["games"] == 3
        fill(arena, {"more/b.jsonl": lines(games(5)[3:])})
        assert requests.get(f"{built()}api/ratings.json").json()["run"]["games"] == 5
        fill(arena, {"content/story.md": "# Our story\n"})
        assert "Our story" in requests.get(f"{built()}method/story/").text


def test_it_follows_a_pattern_into_new_folders(arena):
    files = {"placings.yml": f"{SETTINGS}games: runs/*/g.jsonl", "runs/a/g.jsonl": lines(games(3))}
    with serving(fill(arena, files)) as built:
        built()
        fill(arena, {".draft/g.jsonl": lines(games(5)[3:])})
        (arena / ".draft").rename(arena / "runs/b")
        assert requests.get(f"{built()}api/ratings.json").json()["run"]["games"] == 5
        fill(arena, {"runs/b/g.jsonl": lines(games(6)[3:])})
        assert requests.get(f"{built()}api/ratings.json").json()["run"]["games"] == 6
        fill(arena, {".draft/a/g.jsonl": lines(games(3)), ".draft/b/g.jsonl": lines(games(4)[3:])})
        (arena / "runs").rename(arena / ".old")
        (arena / ".draft").rename(arena / "runs")
        assert requests.get(f"{built()}api/ratings.json").json()["run"]["games"] == 4


def test_it_watches_the_table_of_profiles(arena):
    files = {
        "placings.yml": f"{SETTINGS}profiles: facts.csv",
        "facts.csv": "player,name\natlas,One",
    }
    with serving(fill(arena, files)) as built:
        assert "<bdi>One</bdi>" in requests.get(f"{built()}players/atlas/").text
        fill(arena, {"facts.csv": "player,name\natlas,Second"})
        assert "<bdi>Second</bdi>" in requests.get(f"{built()}players/atlas/").text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"content/story.md": "# Story\n{{ run.games | day }}"}, "story.md, line 2"),
        ({"placings.yml": f'{SETTINGS}logo: "a\\0b"'}, "The build failed"),
        ({"placings.yml": f'{SETTINGS}games: "a\\0b/*"'}, "The build failed"),
    ],
)
def test_it_survives_a_failed_rebuild(arena, files, message):
    def save(files):
        """Whole, so that each save starts one rebuild."""
        for path in files:
            (fill(arena, {".draft": files[path]}) / ".draft").replace(arena / path)

    with serving(fill(arena, {"content/story.md": "# Story"})) as built:
        url = built()
        save(files)
        assert built() == url
        page = requests.get(url).text
        assert message in page
        assert "atlas" in page
        save(dict.fromkeys(files, SETTINGS))
        assert built() == url
        assert "build-error" not in requests.get(url).text


def test_it_survives_a_fault_in_a_library(arena):
    faulty = (
        "import pyromark\n"
        "def panic(*arguments, **options): raise BaseException('panicked')\n"
        "pyromark.html = panic\n"
        "from placings.cli import main; main()"
    )
    with serving(arena, placings=[sys.executable, "-c", faulty]) as built:
        assert "BaseException: panicked" in requests.get(built()).text


def test_the_page_reloads_and_shows_errors_over_the_last_good_site(browser, arena):
    with serving(arena) as built, browser.new_context() as context:
        page = context.new_page()
        page.goto(built())
        fill(arena, {"placings.yml": f"{SETTINGS}anchor: <b>nobody</b>"})
        error = page.locator("#build-error")
        expect(error).to_contain_text("'<b>nobody</b>' is in no game", timeout=30_000)
        expect(error).to_have_css("position", "fixed")
        expect(page.locator("body")).to_contain_text("atlas")
        fill(arena, {"placings.yml": SETTINGS.replace("First", "Second")})
        expect(page.locator("body")).to_contain_text("Second", timeout=30_000)
        expect(error).to_have_count(0)


def test_a_port_in_use_is_an_error(arena):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(arena, "serve", "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "--port" in result.stderr


def test_a_page_that_a_failing_rebuild_never_draws_is_the_last_good_one(arena):
    slow_fault = "{% for _ in range(10**7) %}{% endfor %}{{ nope }}"
    with serving(arena) as built:
        url = built()
        token = f"{url.partition('/my-arena')[0]}/__placings__/build.txt"
        first = requests.get(token).text
        fill(arena, {"templates/game.html": slow_fault})
        while requests.get(token).text == first:
            pass
        page = requests.get(f"{url}games/g1/")
        assert (page.status_code, "nope" in page.text) == (200, True)
