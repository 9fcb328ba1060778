"""Publishing from start to end, on a host that behaves as GitHub Pages does."""

import re
import shutil
import socket
import time
from urllib.parse import urldefrag, urljoin

import pytest
import requests

from tests.arenas import ROOT, games, lines, run
from tests.folders import contents, fill
from tests.pages_host import CACHE_SECONDS

pytest_plugins = ["tests.pages_host"]

NEW = {"deploy.txt": b"id", "api/ratings.json": b"ratings", "api/games.jsonl": b"games"}
LINKS = r"""(?:href|src|data-replay)="([^"]*)"|"og:\w+" content="(http[^"]*)|<loc>([^<]*)"""
STYLE_LINKS = r"""url\(["']?([^"')]*)"""


@pytest.fixture
def pages(pages_host, monkeypatch):
    """Sleeping moves the host's clock, and takes no time."""
    monkeypatch.setattr(time, "sleep", pages_host.wait)
    monkeypatch.setattr(time, "monotonic", pages_host.now)
    return pages_host


@pytest.fixture
def publish(tmp_path, pages):
    """Build in a fresh folder as the workflows do, and deploy if that passes."""

    def publish(count, *options):
        shutil.rmtree(tmp_path / "_site", ignore_errors=True)
        fill(tmp_path, {"placings.yml": "bootstrap: 20", "games.jsonl": lines(games(count))})
        addresses, epoch = ["--url", pages.url, "--previous", pages.url], 1_800_000_000 + count
        built = run(tmp_path, "build", *addresses, *options, env={"SOURCE_DATE_EPOCH": str(epoch)})
        if built.exit_code == 0:
            pages.deploy(tmp_path / "_site")
        return built

    return publish


def crawl(home, *starts):
    """The answer to every address on the host that can be reached from `starts`."""
    answers, waiting = {}, list(starts)
    while waiting:
        if (url := waiting.pop()) in answers or not url.startswith(urljoin(home, "/")):
            continue
        answer = answers[url] = requests.get(url, allow_redirects=False)
        if re.search("html|css|xml", answer.headers.get("Content-Type", "")):
            links = map("".join, re.findall(f"{LINKS}|{STYLE_LINKS}", answer.text))
            waiting += [urldefrag(urljoin(url, link)).url for link in links]
    return answers


def test_the_host_behaves_as_pages_does(publish, pages, tmp_path):
    publish(12)
    card = requests.get(f"{pages.url}/players/atlas")
    assert (card.url, card.history[0].status_code) == (f"{pages.url}/players/atlas/", 301)
    assert card.headers["Content-Encoding"] == "gzip"
    download = requests.get(f"{pages.url}/api/games.jsonl")
    assert download.headers["Content-Type"] == "application/octet-stream"
    assert (tmp_path / "_site/.placings-site.json").exists()
    for path in ("Players/atlas/", "a/b/c/d", ".placings-site.json"):
        missing = requests.get(f"{pages.url}/{path}")
        assert (missing.status_code, missing.content) == (404, pages.files["404.html"])
    for outside in (f"{pages.origin}/index.html", f"{pages.url.lower()}/"):
        assert "Site not found" in requests.get(outside).text
    pages.files = {}
    pages.wait(CACHE_SECONDS - 1)
    assert requests.get(f"{card.url}?fresh").content == card.content
    pages.wait(1)
    assert requests.get(card.url).status_code == 404


def test_from_the_first_deploy_to_a_lost_game(publish, pages, tmp_path):
    for count in (12, 15):
        assert publish(count).exit_code == 0
        assert run(tmp_path, "live", pages.url, "_site").exit_code == 0
        assert f"{count} rated games" in run(tmp_path, "verify", pages.url).stdout
    lost = publish(14)
    assert lost.exit_code == 1
    assert "game 'g15'" in lost.stderr
    assert publish(14, "--allow-shrink").exit_code == 0
    pages.wait()
    for address in (f"{pages.url}/", f"{pages.url}/index.html"):
        assert "14 rated games" in run(tmp_path, "verify", address).stdout


@pytest.mark.parametrize(
    "stale",
    [
        "ratings.json",
        "games.jsonl",
        "standings.json",
        "ratings.csv",
        "players/atlas.json",
    ],
)
def test_verify_takes_a_stale_file_for_what_it_is(publish, pages, tmp_path, stale):
    publish(12)
    old = pages.files
    pages.wait()
    publish(15)
    new, pages.files = pages.files, old
    pages.wait()
    requests.get(f"{pages.url}/api/{stale}")
    pages.files = new
    mixed = run(tmp_path, "verify", pages.url)
    assert mixed.exit_code == 1
    assert "try again" in mixed.stderr
    assert ("ratings.json" if stale == "games.jsonl" else stale) in mixed.stderr
    pages.wait()
    assert run(tmp_path, "verify", pages.url).exit_code == 0


@pytest.mark.large
def test_every_link_and_asset_is_served(pages, tmp_path):
    arena = shutil.copytree(ROOT / "examples/tanks", tmp_path / "examples/tanks").parents[1]
    shutil.copy(ROOT / "placings.yml", arena)
    with (arena / "placings.yml").open("a", encoding="utf-8") as settings:
        settings.write("\nboards: [{name: Late Season, since: 2026-12-01}]\ncss: Own.CSS\n")
    fill(arena, {"Own.CSS": "a{background:url(Tile.svg)}", "templates/static/Tile.svg": "<svg/>"})
    assert run(arena, "build", "--url", pages.url, "--bootstrap", "20").exit_code == 0
    pages.deploy(arena / "_site")
    home, lost = f"{pages.url}/", f"{pages.url}/no/such/page/"
    answers = crawl(home, home, f"{home}sitemap.xml", lost)
    assert {url: a.status_code for url, a in answers.items() if a.status_code != 200} == {lost: 404}
    reached = {re.sub(r"/$", "/index.html", url).removeprefix(home) for url in answers}
    unreached = set(contents(arena / "_site")) - reached
    # Scripts and other programs fetch the API's files by name, and the archive's with its reader.
    by_name = re.compile(r"api/|archive/|assets/archive-")
    assert {path for path in unreached if not by_name.search(path)} == {
        "404.html",
        ".placings-site.json",
    }


@pytest.fixture
def live(tmp_path):
    fill(tmp_path / "_site", NEW)
    return lambda url, *options: run(tmp_path, "live", url, "_site", *options)


@pytest.mark.parametrize("path", NEW)
@pytest.mark.parametrize("cached", [{}, dict.fromkeys(NEW, b"old")], ids=["404", "old site"])
def test_the_live_check_outlasts_the_cache(pages, live, cached, path):
    pages.files = cached
    requests.get(f"{pages.url}/{path}")
    pages.files = NEW
    result = live(pages.url)
    assert (result.exit_code, result.stderr) == (0, "The live site is the new one.\n")
    assert pages.now() == CACHE_SECONDS


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (NEW | {"deploy.txt": b"old"}, "its deploy.txt is not this build's"),
        ({"404.html": NEW["deploy.txt"]}, "the server answers 404 for deploy.txt"),
    ],
)
def test_the_live_check_says_what_it_found(pages, live, files, found):
    pages.files = files
    result = live(pages.url)
    assert result.exit_code == 1
    assert f"not the new one after 660 seconds: {found}" in result.stderr


def test_the_live_check_fails_on_a_dead_server_or_bad_arguments(pages, live, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://me:s3cr3t@127.0.0.1:{deaf.getsockname()[1]}/"
        for result, message in [
            (live(address, "--wait", "0"), "cannot be reached"),
            (live("_site"), "not an http(s) address"),
            (run(tmp_path, "live", pages.url, "typo"), "not found"),
        ]:
            assert result.exit_code == 1
            assert message in result.stderr
            assert "s3cr3t" not in result.stderr


def test_the_live_check_outlasts_an_outage_and_follows_a_site_that_moved(pages, host, live):
    def moved(request):
        request.send_response(301)
        request.send_header("Location", pages.url + request.path)
        request.end_headers()

    pages.files = NEW
    host.script.extend([lambda request: request.send_error(503), moved, moved, moved])
    assert live(host.url).stderr == "The live site is the new one.\n"


def test_a_site_behind_a_login_is_reported_as_unchecked(pages, host, live):
    pages.private = True
    host.script.append(lambda request: request.send_error(401))
    for result in map(live, [pages.url, host.url]):
        assert result.exit_code == 0
        assert "the deploy was not checked" in result.stderr
        assert "is the new one" not in result.stderr
    assert pages.now() == 0
