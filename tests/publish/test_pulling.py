"""A whole build against a server that misbehaves."""

import gzip
import socket
import time

import pytest

from tests.arenas import games, lines, run
from tests.folders import contents, fill

ENV = {"URL_TOKEN": "url-s3cr3t-1", "HEADER_TOKEN": "header-s3cr3t-2", "PLACINGS_TIMEOUT": "0.5"}
SETTINGS = """
bootstrap: 0
game_pages: 1
games: %s/games.jsonl?token=${URL_TOKEN}
headers: {Authorization: "Bearer ${HEADER_TOKEN}"}
"""
NEWER = lines(games(9)).encode()


def answer(status, body=b"", length=None, **headers):
    def send(request):
        request.send_response(status)
        for name, value in {"Content-Length": length or len(body), **headers}.items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return send


def stall(request):
    """Says nothing until the client gives up."""
    request.rfile.read(1)


def stall_midway(request):
    answer(200, NEWER[:200], len(NEWER))(request)
    stall(request)


def echo(template):
    def send(request):
        seen = f"{request.path} {request.headers['Authorization']}"
        answer(200, (template % seen).encode())(request)

    return send


def build(arena):
    result = run(arena, "build", "--summary", "summary.md", env=ENV)
    written = b"".join(contents(arena).values())
    assert b"s3cr3t" not in result.output.encode() + written
    return result


@pytest.fixture
def arena(tmp_path, host, monkeypatch):
    """A site of six games, whose source now has nine."""
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    host.script.append(answer(200, lines(games(6)).encode()))
    assert build(fill(tmp_path, {"placings.yml": SETTINGS % host.url})).exit_code == 0
    path, headers = host.requests[0]
    assert ENV["URL_TOKEN"] in path
    assert headers["Authorization"] == f"Bearer {ENV['HEADER_TOKEN']}"
    fill(host.folder, {"games.jsonl": NEWER, "moved.jsonl": NEWER})
    return tmp_path


@pytest.mark.parametrize(
    "script",
    [
        [answer(503), answer(429, Retry_After=0)],
        [answer(302, Location="/moved.jsonl")],
        [stall],
        [answer(200, lines(games(7)).encode(), Link="<moved.jsonl>; rel=next")],
        [answer(200, NEWER[:200], len(NEWER))],
        [answer(200, gzip.compress(NEWER), Content_Encoding="gzip")],
    ],
    ids=["busy", "redirect", "stall", "paged", "cut short", "gzip"],
)
def test_the_build_gets_past(arena, host, script):
    host.script.extend(script)
    result = build(arena)
    assert result.exit_code == 0, result.stderr
    assert "Read 9 games" in result.stderr


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (answer(503), "answered 503"),
        (answer(401), "answered 401"),
        (answer(302, Location=f"/again?token={ENV['URL_TOKEN']}"), "too many redirects"),
        (stall, "no answer"),
        (stall_midway, "no answer"),
        (answer(200, lines(games(7)).encode(), len(NEWER)), "cut off"),
        (answer(200, NEWER[:-20]), "line 9"),
        (answer(200, gzip.compress(NEWER)[:-12], Content_Encoding="gzip"), "cut"),
        (answer(200, lines(games(5)).encode()), "Missing: game 'g6'"),
        (answer(200), "lacks 6 games of the 6"),
        (echo("<!DOCTYPE html><html><body>No access to %s</body></html>"), "web page"),
        (echo('{"error": "bad credentials: %s"}'), "games.jsonl"),
        (echo("Denied: %s"), "games.jsonl"),
        (answer(200, NEWER, X_Total_Count=12), "only a part of the games"),
        (answer(200, NEWER, Link=f"<?token={ENV['URL_TOKEN']}>; rel=next"), "links back"),
    ],
)
def test_the_build_fails_clearly_and_keeps_the_old_site(arena, host, fault, said):
    before = contents(arena)
    host.script.extend([fault] * 20)
    result = build(arena)
    assert result.exit_code == 1
    assert said in result.stderr
    assert "Fix: " in result.stderr
    after = contents(arena)
    assert b"Fix" in after.pop("summary.md").removeprefix(before.pop("summary.md"))
    assert after == before


def test_a_server_that_is_down(arena):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = build(fill(arena, {"placings.yml": SETTINGS % url}))
    assert result.exit_code == 1
    assert f"{url}/games.jsonl: cannot reach the server" in result.stderr
