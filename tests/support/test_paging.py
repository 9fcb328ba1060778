"""Paged APIs, against one file of the same simulated games."""

import gzip
import json

import pytest

import placings
from placings.support import limits
from tests.arenas import games, lines
from tests.folders import fill
from tests.support.answers import TOKEN, answer, failure

GAMES = games(9)
ORDERS = [[seat["player"] for seat in game["seats"]] for game in GAMES]
ROWS = [f"{g['id']},{s['player']},{s['place']}\n" for g in GAMES for s in g["seats"]]
HEADER = "game,player,place\n"


def linked(host, *bodies, **headers):
    """Serves pages that are joined by `Link`."""
    for number, body in enumerate(bodies, 1):
        link = {"Link": f'<?page={number + 1}>; rel="next"'} if number < len(bodies) else {}
        host.script.append(answer(200, body, **link, **headers))


def pulled(host, **settings):
    return list(placings.load(host.url, **settings))


def loaded(records):
    return list(placings.load(records))


@pytest.mark.parametrize(
    "envelope",
    [
        lambda link: {"next": link, "count": 9},
        lambda link: {"links": {"next": link}, "meta": {"total": 9, "last_page": 3}},
        lambda link: {"paging": {"cursors": {"after": "x"}, "next": link}},
        lambda link: {"_links": {"next": link and {"href": link}}},
        lambda link: {"links": [{"rel": "next", "href": link}] if link else []},
        lambda link: {"meta": {"pagination": {"next_page_url": link}}},
        lambda link: {"@odata.nextLink": link},
        lambda link: {"has_more": bool(link), "next": link or "/poll", "next_cursor": "x"},
    ],
)
@pytest.mark.parametrize("form", ["{}/games?page=", "/games?page=", "?page="])
def test_a_link_in_the_body_is_followed(host, envelope, form):
    links = [f"{form.format(host.url)}{number}" for number in (2, 3)] + [None]
    for start, link in zip((0, 4, 8), links, strict=True):
        host.script.append(answer(200, {"data": GAMES[start : start + 4], **envelope(link)}))
    assert list(placings.load(f"{host.url}/games")) == loaded(GAMES)
    assert [path for path, _ in host.requests] == ["/games", "/games?page=2", "/games?page=3"]


@pytest.mark.parametrize("rel", ['rel="next"', "rel=next", 'title="a, <b>"; REL="last Next"'])
def test_a_link_header_is_followed(host, rel):
    first = answer(200, GAMES[:5], Link=f'</0>; rel="prev", </2?a=1,2;b>; {rel}')
    host.script += [first, answer(200, GAMES[5:], Link='</3>; rel="next-archive"')]
    assert pulled(host) == loaded(GAMES)
    assert host.requests[1][0] == "/2?a=1,2;b"


DATED = [game | {"finished_at": f"2026-03-{20 - n}"} for n, game in enumerate(GAMES)]
SEATS = [{"game": game["id"], **seat} for game in GAMES for seat in game["seats"]]
PGN = [f'[White "p{n}"]\n[Black "ash"]\n[Result "1-0"]\n\n1. e4 1-0\n' for n in range(9)]
TIED = [["ash", "elm"], ["oak", "yew"]]
NOTES = ["date;winner;loser;note\r\n", '2/3/2026;ash;élm;"a\r\nb"\r\n', "13/3/2026;élm;ash;c\r\n"]


@pytest.mark.parametrize(
    ("pages", "file"),
    [
        ([DATED[:4], DATED[4:8], DATED[8:]], lines(DATED)),
        ([SEATS[:10], SEATS[10:]], lines(SEATS)),
        ([lines(GAMES[:8]).strip(), gzip.compress(lines(GAMES[8:]).encode())], lines(GAMES)),
        ([lines(ORDERS), lines([TIED])], lines([*ORDERS, TIED])),
        ([ORDERS[:1], []], json.dumps(ORDERS[:1])),
        ([[], GAMES, []], lines(GAMES)),
        ([HEADER + "".join(ROWS[:10]).strip(), HEADER + "".join(ROWS[10:]), HEADER], None),
        (["League\n\n" + HEADER + "".join(part) for part in (ROWS[:10], ROWS[10:])], None),
        ([HEADER + "".join(ROWS[:10]), "".join(ROWS[10:])], None),
        ([f"\ufeff{NOTES[0]}{row}" for row in NOTES[1:]], "".join(NOTES)),
        (["\n".join(PGN[:4]), "\n".join(PGN[4:])], "\n".join(PGN)),
    ],
    ids=[
        *("newest first", "a game across pages", "lines", "a page of one order", "one game"),
        *("empty pages", "csv", "titles", "one header", "a later page settles dates", "pgn"),
    ],
)
def test_pages_give_what_one_file_does(host, tmp_path, pages, file):
    linked(host, *pages)
    whole = fill(tmp_path, {"all": (file or HEADER + "".join(ROWS)).encode()}) / "all"
    assert pulled(host) == loaded(whole)
    assert len(host.requests) == len(pages)


@pytest.mark.parametrize(
    "last",
    [
        answer(200, {"games": [], "next": None}),
        answer(200, {"games": [], "next": "/2"}),
        answer(200, {"games": None, "next": None}),
        answer(200, {}),
        answer(204, b""),
    ],
)
def test_an_empty_last_page(host, last):
    host.script += [answer(200, {"games": GAMES, "next": "/2"}), last]
    assert pulled(host) == loaded(GAMES)
    assert len(host.requests) == 2


def test_credentials_go_to_every_page(host, monkeypatch):
    monkeypatch.setenv("CLUB", "c1")
    links = [f"{host.url}/?after=4", "/?after=8&api_key=newer"]
    host.script += [answer(200, {"games": GAMES[:4], "next": links[0]})]
    host.script += [answer(200, {"games": GAMES[4:8], "next": links[1]}), answer(200, {})]
    url = host.url.replace("//", "//me:mine@") + "/?page_token=0&api_key=a%2Bb&c=${CLUB}&n=4"
    placings.load(url, headers={"X-Key": "${TOKEN}"})
    paths = ["/?after=4&api_key=a%2Bb&c=c1", "/?after=8&api_key=newer&c=c1"]
    assert [path for path, _ in host.requests[1:]] == paths
    sent = [(seen["X-Key"], seen["Authorization"]) for _, seen in host.requests]
    assert sent == [(TOKEN, "Basic bWU6bWluZQ==")] * 3


def test_pages_behind_a_redirect_to_another_host_get_no_credentials(host):
    host.script.append(answer(302, Location=host.url.replace("127.0.0.1", "localhost")))
    linked(host, GAMES[:4], GAMES[4:])
    assert len(placings.load(host.url + "/?key=${TOKEN}", headers={"X-Key": "${TOKEN}"})) == 9
    assert all(TOKEN not in f"{path}{seen}" for path, seen in host.requests[1:])


SIGNS = [
    ({"has_more": True}, "has_more"),
    ({"pageInfo": {"hasNextPage": True, "endCursor": "x"}}, "pageInfo.hasNextPage"),
    ({"last": False}, "last"),
    ({"next_cursor": TOKEN, "count": 9}, "next_cursor"),
    ({"nextPageToken": TOKEN}, "nextPageToken"),
    ({"next": TOKEN}, "next"),
    ({"next_page": 2}, "next_page"),
    ({"paging": {"next": {"after": TOKEN}}}, "paging.next"),
    ({"offset": "itr1/rec2"}, "offset"),
    ({"total": 10}, "total"),
    ({"count": "10"}, "count"),
    ({"total_games": 10}, "total_games"),
    ({"meta": {"totalCount": 10}}, "meta.totalCount"),
    ({"page": 1, "pages": 2}, "pages"),
    ({"page": 2, "total_pages": 2}, "total_pages"),
    ({"offset": 0, "limit": 9}, "limit"),
    ({"offset": 0, "limit": 9, "count": 9}, "limit"),
    ({"startAt": 0, "maxResults": 9}, "maxResults"),
    ({"page": 1, "size": 9}, "size"),
    ({"more_available": True}, "more_available"),
    ({"total_matches": 10}, "total_matches"),
]


@pytest.mark.parametrize(("fields", "named"), SIGNS)
def test_any_other_sign_of_more_stops(host, tmp_path, fields, named):
    page = {"games": GAMES, **fields}
    host.script.append(answer(200, page))
    for source in (host.url, fill(tmp_path, {"1.json": json.dumps(page)}) / "1.json", page):
        message = str(failure(source))
        assert f"only a part of the games: `{named}`" in message
        assert TOKEN not in message


@pytest.mark.parametrize(
    ("status", "header", "value"),
    [
        (200, "X-Total-Count", 28),
        (200, "X-WP-TotalPages", 2),
        (200, "X-Next-Page", 2),
        (200, "Content-Range", "0-26/28"),
        (206, "Content-Range", "items 1-27/28"),
        (200, "Content-Range", "0-999/*"),
        (206, "Content-Range", "bytes 0-99/500"),
    ],
)
@pytest.mark.parametrize("body", [SEATS, HEADER + "".join(ROWS)], ids=["json", "csv"])
def test_a_sign_in_a_header_stops(host, status, header, value, body):
    host.script.append(answer(status, body, **{header: value}))
    assert f"only a part of the games: `{header}`" in str(failure(host.url))


@pytest.mark.parametrize(
    "fields",
    [
        {"next": None, "count": 9, "has_more": False, "total": 9, "next_page": 0},
        {"has_more": False, "next_cursor": "x"},
        {"page": 1, "pages": 1, "limit": 9},
        {"total": 9, "cursor": "x"},
        {"next": "2026-04-01", "offset": "+01:00", "after": "round-3", "limit": 9},
        {"next": "Spring final", "last": "2026-03-01", "pages": 12, "count": True},
        {"next": {"home": "ash", "away": "elm", "url": "/fixtures/10"}},
        {"players": {"count": 40, "next": "/players?page=2"}, "total_moves": 900},
        {"games": [game | {"next": "/g", "total": 99, "has_more": True} for game in GAMES]},
    ],
)
def test_a_whole_answer_may_look_paged(host, tmp_path, fields):
    page = {"games": GAMES, **fields}
    host.script.append(answer(200, page, X_Total_Count=9, X_Next_Page="", Content_Range="0-8/*"))
    assert pulled(host, ignore=list(fields.keys() - {"games"})) == loaded(GAMES)
    assert loaded(fill(tmp_path, {"all.json": json.dumps(page)})) == loaded(GAMES)


def test_a_saved_page_needs_the_others(tmp_path):
    pages = [{"games": GAMES[n : n + 3], "total": 9, "next": f"/{n}" * (n < 6)} for n in (0, 3, 6)]
    for number in (0, 2):
        fill(tmp_path, {f"{number}.json": json.dumps(pages[number])})
        assert "0.json: is only a part of the games" in str(failure(tmp_path))
    assert loaded(fill(tmp_path, {"1.json": json.dumps(pages[1])})) == loaded(GAMES)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (answer(404), "(page 2): the server answered 404"),
        (answer(200, {"error": f"bad {TOKEN}"}), "(page 2): holds no list of games"),
        (answer(200, ""), "(page 2): is empty"),
        (answer(200, "<html>Sign in</html>"), "(page 2): is a web page"),
        (answer(200, "a,b\n1,2\n"), "(page 2): is not JSON"),
        (answer(200, '{"games": [{"id": '), "(page 2), line 1: incomplete JSON"),
        (answer(200, {"games": GAMES[4:8]}), "`total` is 9, against 8 items"),
        (answer(200, {"games": GAMES[3:8]}), "`total` is 9, against 8 items"),
        (answer(200, {"games": GAMES[4:], "has_more": True}), "`has_more`"),
        (answer(200, {"games": GAMES[4:], "next": "/"}), "links back"),
        (answer(200, {"games": GAMES[4:], "next": f"//localhost/{TOKEN}"}), "another host"),
        (answer(200, {"games": GAMES[4:], "next": "http://127.0.0.1:x/"}), "not a valid address"),
    ],
)
def test_a_bad_later_page_stops(host, second, message):
    host.script += [answer(200, {"games": GAMES[:4], "total": 9, "next": "/2"}), second]
    said = str(failure(host.url + "/?key=${TOKEN}"))
    assert message in said
    assert TOKEN not in said


def datasette(start, size):
    more = start + size < len(GAMES)
    links = {"next": str(start + size), "next_url": f"/games.json?_next={start + size}"}
    page = {
        "ok": True,
        "rows": GAMES[start : start + size],
        "truncated": False,
        "query_ms": start + 0.5,
    }
    return answer(200, page | (links if more else dict.fromkeys(links)))


@pytest.mark.parametrize("size", [4, 100])
def test_truncated_false_does_not_mean_that_no_page_follows(host, size):
    host.script += [datasette(start, size) for start in range(0, 9, size)]
    assert pulled(host) == loaded(GAMES)


@pytest.mark.parametrize(
    "page",
    [
        lambda items, link: (
            {"@odata.context": "$metadata", "value": items}
            | ({"@odata.nextLink": link} if link else {})
        ),
        lambda items, link: {
            "content": items,
            "last": not link,
            "sort": {"sorted": True},
            "next": link,
        },
        lambda items, link: {
            "_embedded": {"matchList": items},
            "_links": {"self": {"href": "/"}} | ({"next": {"href": link}} if link else {}),
        },
    ],
    ids=["OData", "Spring", "HAL"],
)
def test_the_lists_of_common_frameworks_are_found(host, page):
    host.script += [answer(200, page(GAMES[:5], "/2")), answer(200, page(GAMES[5:], None))]
    assert pulled(host) == loaded(GAMES)


def test_a_game_that_has_a_list_named_content_is_one_game():
    game = {"players": ["ash", "elm"], "winner": "ash", "content": [{"turn": 1, "score": 3}]}
    assert len(loaded(game)) == 1


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"after": TOKEN}, "after"),
        ({"continue": TOKEN, "count": 9}, "continue"),
        ({"next": {"page": 2, "limit": 9}}, "next"),
        ({"meta": {"bookmark": TOKEN, "total": 9}}, "meta.bookmark"),
        ({"warning": "some shards failed"}, "warning"),
        ({"done": False}, "done"),
        ({"links": {"last": "/games?page=2"}}, "links.last"),
        ({"next": None, "errors": ["a shard timed out"]}, "errors"),
    ],
)
def test_a_field_that_cannot_be_accounted_for_stops_until_it_is_ignored(host, fields, named):
    host.script += [answer(200, {"games": GAMES, **fields})] * 2
    said = str(failure(host.url))
    assert f"ignore: [{named}]" in said and TOKEN not in said
    assert pulled(host, ignore=named) == loaded(GAMES)


def test_an_object_of_nothing_but_games_needs_no_setting(host):
    by_id = {game["id"]: {"seats": game["seats"]} for game in GAMES}
    host.script += [answer(200, by_id), answer(200, {"games": GAMES, "errors": []})]
    assert pulled(host) == pulled(host) == loaded(GAMES)


@pytest.mark.parametrize(
    "second",
    [
        {"games": [], "status": "ok", "error": "timed out"},
        {"games": [], "status": "error"},
        {"games": GAMES[4:6], "status": "ok", "errors": ["a shard failed"]},
        {"games": GAMES[4:6], "status": "ok", "errors": ["a shard failed"], "next": "/3"},
    ],
)
def test_a_later_page_that_may_report_a_failure_stops(host, second):
    first = {"games": GAMES[:4], "status": "ok", "next": "/2"}
    host.script += [answer(200, page) for page in (first, second, {"games": GAMES[6:]})]
    assert "only a part of the games" in str(failure(host.url))


@pytest.mark.parametrize(
    ("setting", "fields", "asked"),
    [
        ("?after={after}", lambda n: {"after": n and f"c {n}"}, "/g?season=2&after=c%208"),
        (
            "?page={next.page}",
            lambda n: {"next": n and {"page": n, "limit": 4}},
            "/g?season=2&page=8",
        ),
        (
            "?c={next_cursor}",
            lambda n: {"next_cursor": n or "x", "has_more": bool(n)},
            "/g?season=2&c=8",
        ),
        ("?from={bookmark}", lambda n: {"bookmark": n} if n else {}, "/g?season=2&from=8"),
        ("{nav.forward}", lambda n: {"nav": {"forward": n and f"/g/{n}"}}, "/g/8"),
    ],
)
def test_next_page_names_the_way_on(host, setting, fields, asked):
    for start, following in ((0, 4), (4, 8), (8, None)):
        host.script.append(answer(200, {"games": GAMES[start : start + 4], **fields(following)}))
    assert list(placings.load(f"{host.url}/g?season=2", next_page=setting)) == loaded(GAMES)
    assert [path for path, _ in host.requests][2:] == [asked]


def test_a_mistyped_next_page_loses_no_games(host):
    host.script.append(answer(200, {"games": GAMES[:4], "after": "c4"}))
    assert "'after'" in str(failure(host.url, next_page="?after={atfer}"))


def test_csv_pages_must_have_the_same_columns(host):
    linked(host, "winner,loser\nash,elm\n", "loser,winner\nelm,ash\n")
    assert "(page 2): does not have the first page's columns" in str(failure(host.url))


@pytest.mark.parametrize("body", [[], ORDERS])
def test_pages_without_end(host, body):
    linked(host, ORDERS, *[body] * 50)
    assert "the pages do not end" in str(failure(host.url))


def test_the_byte_limit_is_over_all_pages(host, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", len(json.dumps(GAMES[:5])))
    linked(host, GAMES[:4], GAMES[4:8], GAMES[8:])
    assert "past the limit" in str(failure(host.url))
    assert len(host.requests) == 2


def live(host, states, total=True):
    """An API that pages by offset, and has the next of `states` at each request."""

    def send(request):
        items = states.pop(0) if len(states) > 1 else states[0]
        start = int(request.path.strip("/") or 0)
        page = {"data": items[start : start + 4], "total": len(items) if total else None}
        answer(200, page | {"next": f"/{start + 4}" if start + 4 < len(items) else None})(request)

    host.script.extend([send] * 40)


@pytest.mark.parametrize(
    ("states", "total", "expected"),
    [
        ([GAMES[2:], GAMES[1:], GAMES], True, GAMES[2:]),
        ([GAMES[:7], GAMES], True, GAMES),
        ([GAMES, GAMES[1:]], True, GAMES[1:]),
        ([ORDERS[1:], ORDERS], True, ORDERS),
        ([ORDERS[2:], ORDERS], False, ORDERS),
        ([SEATS[3:], SEATS], False, SEATS),
        ([[ORDERS[0]] * 6], False, [ORDERS[0]] * 6),
    ],
    ids=["new first", "new last", "deleted", "no ids", "no total", "seat rows", "rematches"],
)
def test_pages_that_shift_give_the_games_of_one_moment(host, states, total, expected):
    live(host, states, total)
    assert pulled(host) == loaded(expected)


def test_pages_that_keep_shifting(host):
    live(host, [games(30)[n:] for n in range(25)])
    assert "keep changing" in str(failure(host.url))


def test_pages_that_always_overlap(host):
    linked(host, ORDERS[:5], ORDERS[4:], X_Total_Count=9)
    host.script.append(host.script[0])
    assert pulled(host) == loaded(ORDERS)


def test_an_empty_page_that_is_no_longer_ok_stops(host):
    first = {"ok": True, "games": GAMES, "next": "?page=2"}
    host.script += [answer(200, first), answer(200, {"ok": False, "games": []})]
    assert "'ok'" in str(failure(host.url))


def test_an_empty_page_may_lead_on_and_a_later_one_may_link_back(host):
    for number, part in enumerate([GAMES[:5], [], GAMES[5:]]):
        links = {"prev": {"href": f"?page={number - 1}"}} if number else {}
        links |= {"next": {"href": f"?page={number + 1}"}} if number < 2 else {}
        page = {"_embedded": {"games": part}, "_links": links, "page": {"number": number}}
        host.script.append(answer(200, page))
    assert pulled(host) == loaded(GAMES)
