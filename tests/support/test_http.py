"""Pulling games from a loopback server that misbehaves."""

import gzip
import logging
import shutil
import socket
import ssl
import sys
import threading
import time
from base64 import b64encode
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import openpyxl
import pytest
from uv import find_uv_bin

import placings
from placings.support import http, limits
from tests.arenas import ROOT, shell
from tests.folders import fill
from tests.support.answers import BODY, TOKEN, answer, failure


def stall(request):
    """Says nothing until the client gives up."""
    request.rfile.read(1)


def test_passing_failures_are_retried(host):
    host.script += [answer(503), answer(429), answer(Content_Length=999), answer()]
    assert len(placings.load(host.url)) == 2
    assert len(host.requests) == 4


@pytest.mark.parametrize("status", [429, 500, 503])
def test_retry_after_is_obeyed_within_reason(host, waits, monkeypatch, status):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    asked = [7, formatdate(1_800_000_012, usegmt=True), 9999]
    host.script += [*(answer(status, Retry_After=when) for when in asked), answer()]
    placings.load(host.url)
    assert waits == [7, 12, 30]


def test_a_403_is_tried_again_only_if_it_says_when(host, waits):
    host.script += [answer(403, Retry_After=7), answer(), answer(403)]
    assert (len(placings.load(host.url)), waits) == (2, [7])
    assert "403" in str(failure(host.url)) and len(host.requests) == 3


def test_an_unreadable_retry_after_counts_as_none(host, waits):
    host.script += [answer(503, Retry_After="soon")] * 3 + [answer()]
    assert len(placings.load(host.url)) == 2
    assert waits == [1, 2]


def test_a_retry_logs_no_token(host, caplog):
    host.script += [lambda request: None, answer(503), answer()]
    with caplog.at_level(logging.INFO):
        placings.load(host.url + "/?key=${TOKEN}")
    assert len(host.requests) == 3
    assert TOKEN not in caplog.text


def test_gzip(host):
    host.script += [answer(body=gzip.compress(BODY), Content_Encoding="gzip")]
    host.script += [answer(body=gzip.compress(BODY))]
    assert http.fetch(host.url) == BODY
    assert len(placings.load(host.url)) == 2


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (answer(503), "answered 503 (tried 4 times)", 4),
        (answer(403), "answered 403", 1),
        (answer(206), "206 Partial Content", 1),
        (answer(Content_Length=999), "cut off", 4),
        (answer(body=b"5\r\n[[1,2\r\n", Transfer_Encoding="chunked"), "cut off", 4),
        (answer(body=gzip.compress(BODY)[:-9], Content_Encoding="gzip"), "cut off", 1),
        (answer(Content_Length=limits.BYTES + 1), "past the limit", 1),
        (answer(body=b"\n<html><body>Sign in</body></html>"), "is a web page", 1),
        (answer(body=f'"unknown token {TOKEN}"'.encode()), "unknown token ***", 1),
        (answer(302, Location=f"/again?key={TOKEN}"), "too many redirects", 11),
        (answer(302, Location=f"file:///{TOKEN}"), "not a valid http(s) address", 1),
    ],
)
def test_a_failure_is_clear_and_shows_no_token(host, reply, message, requests):
    host.script += [reply] * 20
    url = host.url.replace("//", f"//me:{TOKEN}@") + "/${TOKEN}/games.jsonl?key=" + TOKEN
    error = failure(url, headers={"X-Key": "${TOKEN}"})
    assert str(error).startswith(host.url + "/${TOKEN}/games.jsonl")
    assert message in str(error)
    assert TOKEN not in str(error)
    assert error.__cause__ is None
    assert len(host.requests) == requests


def test_a_stall(host, monkeypatch):
    monkeypatch.setenv("PLACINGS_TIMEOUT", "0.05")
    stall_in_body = answer(Content_Length=999)
    host.script += [stall] * 2
    host.script += [lambda request: (stall_in_body(request), stall(request))] * 2
    assert "no answer for 0.05 seconds (tried 4 times)" in str(failure(host.url))


def test_no_server_and_no_file(host):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        error = failure(f"http://127.0.0.1:{unheard.getsockname()[1]}/?key={TOKEN}")
    assert "cannot reach the server" in str(error)
    assert TOKEN not in str(error)
    assert isinstance(failure(f"{host.url}/missing.csv"), http.NotFound)


def test_tokens_are_sent_but_not_kept_or_forwarded(host):
    elsewhere = host.url.replace("127.0.0.1", "localhost")
    host.script += [answer(301, Location="/moved"), answer(302, Location=elsewhere), answer()]
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Key": "${TOKEN}"}
    games = placings.load(host.url + "/${TOKEN}?key=${TOKEN}", headers=headers)
    assert games.files == [host.url + "/${TOKEN}"]
    assert host.requests[0][0] == f"/{TOKEN}?key={TOKEN}"
    sent = [(seen["Authorization"], seen["X-Key"]) for _, seen in host.requests]
    assert sent == [(f"Bearer {TOKEN}", TOKEN)] * 2 + [(None, None)]


def test_variables(host, monkeypatch):
    host.script += [answer(), answer()]
    monkeypatch.setenv("WHOLE", f"{host.url}/{TOKEN}")
    assert placings.load("${WHOLE}").files == ["${WHOLE}"]
    http.fetch(host.url + "/${TOKEN}")
    assert TOKEN not in host.requests[1][0]
    assert "variable UNSET_ONE is not set" in str(failure(host.url + "/${UNSET_ONE}"))
    monkeypatch.setenv("TOKEN", f"a\n{TOKEN}")
    assert TOKEN not in str(failure(host.url, headers={"X-Key": "${TOKEN}"}))


def basic(login):
    return f"Basic {b64encode(login.encode()).decode()}"


@pytest.mark.parametrize(
    ("login", "headers", "sent"),
    [
        ("", {"authorization": "Bearer ${TOKEN}"}, f"Bearer {TOKEN}"),
        ("me:mine@", {}, basic("me:mine")),
        ("", {}, basic("home:kept")),
    ],
)
def test_netrc_serves_when_nothing_else_does(host, tmp_path, monkeypatch, login, headers, sent):
    netrc = "machine 127.0.0.1 login home password kept\nmachine localhost login away password own"
    monkeypatch.setenv("NETRC", str(fill(tmp_path, {"netrc": netrc}) / "netrc"))
    elsewhere = host.url.replace("127.0.0.1", "localhost")
    host.script += [answer(302, Location="/moved"), answer(302, Location=elsewhere), answer()]
    placings.load(host.url.replace("//", f"//{login}"), headers=headers)
    assert [seen["Authorization"] for _, seen in host.requests] == [sent, sent, basic("away:own")]


def test_a_cookie_header_follows_a_redirect_on_its_host(host):
    host.script += [answer(302, Location="/moved"), answer()]
    placings.load(host.url, headers={"Cookie": "id=${TOKEN}"})
    assert [seen["Cookie"] for _, seen in host.requests] == [f"id={TOKEN}"] * 2


def test_each_hop_takes_its_proxy_from_the_environment(host, monkeypatch):
    monkeypatch.setenv("http_proxy", host.url.replace("//", "//me:mine@"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    proxied = host.url.replace("127.0.0.1", "localhost") + "/games"
    host.script += [answer(302, Location=f"{host.url}/direct"), answer()]
    placings.load(proxied, headers={"Authorization": "Bearer ${TOKEN}"})
    sent = [(path, seen["Proxy-Authorization"]) for path, seen in host.requests]
    assert sent == [(proxied, basic("me:mine")), ("/direct", None)]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_https_takes_its_authorities_from_the_environment_and_stays(host, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    shell(tmp_path, *command.split(), "-addext", "subjectAltName=IP:127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    script = [answer(), answer(302, Location=host.url), answer(Link=f"<{host.url}>; rel=next")]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            script.pop(0)(self)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"https://127.0.0.1:{server.server_port}"
        try:
            assert "the secure connection failed" in str(failure(url))
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert"))
            assert len(placings.load(url, headers={"Authorization": "Bearer ${TOKEN}"})) == 2
            assert "redirects from https to http" in str(failure(url))
            assert "next page goes from https to http" in str(failure(url))
        finally:
            server.shutdown()
    assert host.requests == []


@pytest.mark.parametrize(
    "path", ["book.xlsx#Season 2", "book.xlsx?download=true#Season%202", "export#Season 2"]
)
def test_the_sheet_after_a_url(host, path):
    book, file = openpyxl.Workbook(), BytesIO()
    for title, game in {"Season 1": ["ash", "elm"], "Season 2": ["oak", "yew"]}.items():
        sheet = book.create_sheet(title)
        sheet.append(["winner", "loser"])
        sheet.append(game)
    book.save(file)
    host.script += [answer(body=file.getvalue())] * 2 + [answer()]
    (game,) = placings.load(f"{host.url}/{path}")
    assert [seat.player for seat in game.seats] == ["oak", "yew"]
    assert "no such sheet" in str(failure(f"{host.url}/book.xlsx#Season 3"))
    assert placings.load(f"{host.url}/games.jsonl#L2").files == [f"{host.url}/games.jsonl"]


@pytest.mark.packaging
def test_pulling_after_installing_beside_an_old_urllib3(host, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # Only the package's own requirement may be what raises urllib3.
    pins = (ROOT / "constraints.txt").read_text().splitlines(keepends=True)
    (tmp_path / "pins.txt").write_text("".join(p for p in pins if not p.startswith("urllib3")))
    monkeypatch.setenv("UV_CONSTRAINT", "pins.txt")
    uv = find_uv_bin()
    shell(tmp_path, uv, "venv", "--python", sys.executable, "venv")
    for package in ("urllib3==1.26.20", ROOT):
        shell(tmp_path, uv, "pip", "install", "--python", "venv", package)
    host.script += [answer(503, Retry_After=0), answer()]
    assert "ash" in shell(tmp_path, tmp_path / "venv/bin/placings", "rate", host.url)
