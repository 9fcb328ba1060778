"""What a site, a harvest and `init` hold back. Every secret here is invented."""

import json
import shlex

import pytest

import placings
from placings.settings import read_settings
from tests.arenas import games, lines, refused, run, shell
from tests.folders import contents, fill
from tests.harvest.yards import Yard, match, paid_match
from tests.programs import program

SETTINGS = "bootstrap: 0\n"
TOKEN = "xyzzy/t0ken+1"
LABELS = {
    "mode": "ranked",
    "prompt_version": "v2",
    "prompt": 7,
    "max_tokens": 4000,
    "session": 3,
    "secret_role": "Merlin",
    "map_key": "dust2",
    "first_token": 0.2,
    "error": "timeout",
    "engine": "12.0.1.2",
    "build": "0.9.1.2",
    "patch": "v10.0.1.2",
    "runner": "ollama://llama3:70b",
    "clock": "10:00:08",
    "model": "~vendor/Llama3Point1Instruct70BFinetunedV2Chess",
    "replay": "https://example.org/r?gameid=65a1b2c3d4e5f60718293a4b&map=Highlands2v2Remastered",
    "has_api_key": True,
    "commit": "4f9c2b7d0e1a3c5b6d8f9a0b1c2d3e4f5a6b7c8d",
    "opening": "Sicilian Defense: Najdorf Variation, 6. Bg5",
    "judge": "xai-grok-4-fast-reasoning",
    "score": "1/2-1/2",
    "day": "1/10/2026",
    "log": "https://example.org/logs?game=12",
}
PRIVATE = {
    "api_key": "xyzzy",
    "OPENAI_API_KEY_2": "xyzzy",
    "openaikey": "xyzzy",
    "auth_header": "xyzzy",
    "telephone": "xyzzy",
    "prompt_text": "Be xyzzy.",
    "run": "xyzzy7Kq2Lm9Xw4Rt8Vb1Nc6Zd3Fg5Hj0",
    "accessToken": 987654321,
    "system_prompt": "xyzzy",
    "notes": "xyzzy was late",
    "Email Address": "xyzzy",
    "by": "Ann <xyzzy@example.org>",
    "provider": "sk-proj-xyzzy0123456789",
    "config": "model=a password=xyzzy",
    "plan": "xyzzy " * 20,
    "lines": "one\nxyzzy",
    "cwd": "/home/xyzzy",
    "command": r"run C:\Users\xyzzy\bot.exe",
    "database": "postgres://me:xyzzy@db/arena",
    "xyzzy@example.org": True,
}


def leaky():
    records = games(4)
    records[0]["tags"] = LABELS | PRIVATE
    records[1]["void"] = 'Traceback (most recent call last):\n  File "/srv/xyzzy/run.py"'
    records[2] |= {"void": "provider outage", "map": r"C:\Users\xyzzy\maps\Ford.map"}
    records[3]["url"] = (
        "https://me:xyzzy@example.org/g?token=xyzzy&session_id=xyzzy0a1b2c3d4e5f&game=4&X-Amz-Signature=xyzzy#t2"
    )
    usage = {"input_tokens": 10**6, "output_tokens": 0}
    records[3]["seats"][0] |= {"model": "/home/xyzzy/models/small.gguf", "usage": usage}
    return records


def has_secret(folder, said=""):
    everything = said.encode() + b"".join(contents(folder).values())
    return b"xyzzy" in everything or b"987654321" in everything


def published(site):
    return list(map(json.loads, (site / "api/games.jsonl").read_text("utf-8").splitlines()))


def assert_labels_only(records):
    assert records[0]["tags"] == LABELS
    assert [game.get("void") for game in records] == [None, True, "provider outage", None]
    assert records[2]["map"] == "Ford.map"
    assert records[3]["url"] == "https://example.org/g?game=4#t2"
    assert records[3]["seats"][0]["model"] == "small.gguf"


def test_a_site_has_labels_only_and_says_what_it_held_back(tmp_path):
    prices = json.dumps({"/home/xyzzy/models/small.gguf": {"input": 2, "output": 1}})
    fill(
        tmp_path, {"placings.yml": SETTINGS, "games.jsonl": lines(leaky()), "pricing.json": prices}
    )
    result = run(tmp_path, "build", "--strict")
    assert all(name in result.stderr for name in ("tags.api_key", "'void'", "'model'", "'url'"))
    assert not has_secret(tmp_path / "_site", result.output)
    assert_labels_only(records := published(tmp_path / "_site"))
    assert records[3]["seats"][0]["cost"] == 2
    assert run(tmp_path, "verify", "_site").exit_code == 0


@pytest.mark.parametrize(
    "settings",
    [
        "publish: [tags.notes]",
        "fields: {tags.notes: memo}",
        "boards: [{name: Late, where: {notes: xyzzy was late}}]",
    ],
)
def test_the_settings_can_name_what_is_published(tmp_path, settings):
    fill(tmp_path, {"placings.yml": SETTINGS + settings, "games.jsonl": lines(leaky())})
    assert run(tmp_path, "build").exit_code == 0
    assert published(tmp_path / "_site")[0]["tags"] == LABELS | {"notes": PRIVATE["notes"]}


def test_a_harvest_stores_labels_only_until_more_is_named(tmp_path):
    (yard := Yard(tmp_path)).matches(*leaky())
    said = yard.harvest().stderr
    assert "tags.system_prompt" in said
    assert not has_secret(yard.arena, said)
    assert_labels_only(yard.games())
    yard.prices({"/home/xyzzy/models/small.gguf": {"input": 2, "output": 1}})
    yard.settings("publish: [tags.notes]")
    yard.harvest()
    assert yard.games()[0]["tags"] == LABELS | {"notes": PRIVATE["notes"]}
    assert yard.games()[3]["seats"][0]["cost"] == 2
    yard.settings("")
    assert "anyone who can read this repository" in yard.harvest().stderr
    assert not has_secret(yard.build())


@pytest.mark.parametrize(
    "source",
    [
        "games: HOST/g.jsonl?t=${T}",
        "games: HOST/g.jsonl\nheaders: {X-Arena: '${T}'}",
        "games: ${WHOLE}",
    ],
)
def test_what_came_from_the_environment_reaches_no_output(tmp_path, host, source):
    records = games(5)
    records[0]["url"] = "https://example.org/g/1?t=xyzzy%2Ft0ken%2B1&view=map"
    records[1]["url"] = f"https://example.org/{TOKEN}/2"
    records[2] |= {"id": f"g-{TOKEN}", "tags": {"from": f"pull {TOKEN}"}, TOKEN: 1}
    records[3] |= {"void": f"rejected {TOKEN}"}
    records[4]["seats"][0] |= {"player": f"bot {TOKEN}", "stats": {TOKEN: 1}}
    fill(host.folder, {"g.jsonl": lines(records)})
    settings = SETTINGS + "publish: [url, void, tags.from]\n" + source.replace("HOST", host.url)
    env = {"T": TOKEN, "WHOLE": f"{host.url}/g.jsonl?token={TOKEN}"}
    fill(tmp_path, {"placings.yml": settings})
    for command in (["build", "--summary", "summary.md"], ["check"], ["rate", "--json"]):
        result = run(tmp_path, *command, env=env)
        assert result.exit_code == 0
        assert "Removed a secret" in result.stderr
        assert not has_secret(tmp_path, result.output)
    links = [game.get("url") for game in published(tmp_path / "_site")]
    assert links[:2] == ["https://example.org/g/1?view=map", None]


FORM = "Timestamp,Email Address,Winner,Loser\n2026-10-01,xyzzy@example.org,ann,bob\n"


def committed(folder, said):
    """What git takes when the operator follows the steps."""
    add = shlex.split(said[said.index("git add --") :].splitlines()[0])
    shell(folder, program("git"), "init", "-q")
    shell(folder, *add)
    return shell(folder, "git", "diff", "--cached")


@pytest.mark.parametrize("file", ["forms.csv", "arena/forms.csv", "arena/games.jsonl"])
def test_init_commits_only_what_the_site_would_publish(tmp_path, file):
    arena, content = tmp_path / "arena", FORM if file.endswith("csv") else lines(leaky())
    fill(tmp_path, {file: content, "arena/.env": "KEY=xyzzy"})
    said = run(tmp_path, "init", "arena", "--games", file).stderr
    assert "would not publish" in said
    assert "xyzzy" not in committed(arena, said)
    (arena / ".env").unlink()
    shell(arena, "git", "add", ".")
    assert "xyzzy" not in shell(arena, "git", "diff", "--cached")
    assert read_settings(arena / "placings.yml").games in shell(arena, "git", "ls-files")
    assert run(arena, "build").exit_code == 0
    assert len(published(arena / "_site")) == (1 if file.endswith("csv") else 4)
    assert (tmp_path / file).read_text() == content


@pytest.mark.parametrize(
    "files",
    [
        {"g.csv": "who,mail\nann,xyzzy@example.org\n"},
        {"g.csv": FORM, "placings.yml": "games: g.csv"},
    ],
    ids=["unreadable", "named by the settings"],
)
def test_init_leaves_out_games_that_it_cannot_clear(tmp_path, files):
    options = [] if "placings.yml" in files else ["--games", "g.csv"]
    said = run(fill(tmp_path, files), "init", *options).stderr
    assert "left out of the commit" in said
    assert "xyzzy" not in committed(tmp_path, said)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"owner": "xyzzy@example.org", "games": games(2)}),
        "winner,loser,\nann,bob,xyzzy@example.org\n",
        "# Ask xyzzy for the key\n" + lines(games(2)),
        lines([games(1)[0] | {"url": "ftp://me:xyzzy@example.org/1"}]),
    ],
    ids=["envelope", "unnamed column", "comment", "link"],
)
def test_init_leaves_out_the_text_around_the_games(tmp_path, content):
    run(fill(tmp_path, {"results": content}), "init", "arena", "--games", "results")
    assert not has_secret(tmp_path / "arena")
    assert run(tmp_path / "arena", "check").exit_code == 0


def test_init_commits_no_comment_on_a_move(tmp_path):
    pgn = '[White "ann"]\n[Black "bob"]\n[Result "1-0"]\n\n1. e4 {xyzzy} 1-0\n'
    files = {"results": pgn, "arena/.gitignore": "# The operator's own, which is kept\n"}
    said = run(fill(tmp_path, files), "init", "arena", "--games", "results").stderr
    assert "xyzzy" not in committed(tmp_path / "arena", said)


def test_init_copies_a_table_that_is_all_published(tmp_path):
    table = "Date,Winner,Loser\n2026-10-01,Annabel,Robert\n"
    run(fill(tmp_path, {"results.csv": table}), "init", "arena", "--games", "results.csv")
    assert (tmp_path / "arena/results.csv").read_text() == table


def test_a_key_in_the_path_of_a_secret_address_is_not_published(tmp_path, host):
    key = "3f2b9c1e-8a7d-4e3f-9b0c-987654321abc"
    records = [game | {"url": f"https://example.org/{key}/{game['id']}"} for game in games(2)]
    fill(host.folder, {f"{key}/g.jsonl": lines(records)})
    fill(tmp_path, {"placings.yml": SETTINGS + "games: ${U}"})
    assert run(tmp_path, "build", env={"U": f"{host.url}/{key}/g.jsonl"}).exit_code == 0
    assert not has_secret(tmp_path)


def test_two_paths_with_one_name_keep_their_own_prices(tmp_path):
    (yard := Yard(tmp_path)).matches(*(paid_match(n, f"/runs/{n}/model.gguf") for n in "ab"))
    for price in (1, 2):
        rates = {"a": price, "b": 10 * price}
        yard.prices({f"/runs/{n}/model.gguf": {"input": p, "output": 0} for n, p in rates.items()})
        yard.harvest("--reprice")
        assert [game["seats"][0]["cost"] for game in yard.games()] == [price, 10 * price]
        assert len(yard.json("pricing.json")) == 2


def test_init_keeps_harmless_query_values(tmp_path):
    url = "https://h.test/g?season2&cup=WinterChampionship2026&sort_key=date&limit=500&tqx=out:csv&download&id=1aB3dE5fG7hI9jK1mN3pQ5r"
    run(tmp_path, "init", "--games", f"{url}&k=9f8e7d6c5b4a39281706")
    assert read_settings(tmp_path / "placings.yml").games == f"{url}&k=${{GAMES_K}}"


LOCAL = [
    "10.0.0.8",
    "gpu at 172.20.1.4.",
    "100.101.102.103",
    "fd12:3456::1",
    "localhost:8000",
    "http://localhost:8000/v1",
    "http://192.168.1.9/games/4",
    "http://[::1]:8080/v1",
    "https://gpu-box/v1",
    "https://me@arena.corp.internal/4",
]


DISGUISED = ["::ffff:10.9.9.9", "addr:fd00::99", "http://127.1:8016/", "http://192.168.001.077/x"]
LOCAL += [*DISGUISED, "https://example.org/?u=http%3A%2F%2F10.3.3.3%2F"]


def test_local_addresses_are_held_back_wherever_they_stand(tmp_path):
    records = games(len(LOCAL))
    for game, address in zip(records, LOCAL, strict=True):
        game["tags"], game["seats"][0]["model"] = {"server": address}, address
        game |= {"url": address} if address.startswith("http") else {}
    site = placings.build(tmp_path, games=records, bootstrap=0).out
    for game in published(site):
        assert game.keys().isdisjoint(["tags", "url"]) and "model" not in game["seats"][0]
    site = placings.build(tmp_path, games=records, bootstrap=0, publish="url").out
    assert published(site)[5]["url"] == LOCAL[5]


def test_stats_are_held_back_by_their_names_as_tags_are(tmp_path):
    records = games(2)
    fair = {"tokens": 5551234567, "keys": 3, "damage": 12_000}
    records[0]["seats"][0]["stats"] = fair | {"phone": 5559876543, "xyzzy@example.org": 1}
    records[1]["seats"][0]["stats"] = {"phone": 0}
    fill(tmp_path, {"placings.yml": SETTINGS, "games.jsonl": lines(records)})
    said = run(tmp_path, "build").output
    assert "stats.phone" in said and not has_secret(tmp_path / "_site", said)
    assert b"9876543" not in b"".join(contents(tmp_path / "_site").values())
    assert [game["seats"][0].get("stats") for game in published(tmp_path / "_site")] == [fair, None]
    assert run(tmp_path, "verify", "_site").exit_code == 0
    run(fill(tmp_path, {"placings.yml": SETTINGS + "publish: [stats.phone]"}), "build")
    assert published(tmp_path / "_site")[0]["seats"][0]["stats"]["phone"] == 5559876543


SIGN_UPS = "winner,loser\nelm,oak\nash@xyzzy.org,elm\n"


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("player_pattern: '(.+)@.*'", "ash"),
        ("aliases: {Ash: [ash@xyzzy.org]}", "Ash"),
        ("publish: [player]", "ash@xyzzy.org"),
    ],
)
def test_a_name_that_is_an_email_address_stops_until_it_is_settled(tmp_path, answer, name):
    fill(tmp_path, {"placings.yml": "games: form.csv\n", "form.csv": SIGN_UPS})
    said = refused(tmp_path)
    assert "line 3" in said and answer.partition(":")[0] in said and "xyzzy" not in said
    assert (
        run(fill(tmp_path, {"placings.yml": f"games: form.csv\n{answer}"}), "build").exit_code == 0
    )
    assert published(tmp_path / "_site")[1]["seats"][0]["player"] == name
    assert has_secret(tmp_path / "_site") == ("xyzzy" in name)
    assert run(tmp_path, "verify", "_site").exit_code == 0


def test_init_keeps_such_a_file_out_of_git_and_a_harvest_stores_none(tmp_path):
    said = run(
        fill(tmp_path / "club", {"form.csv": SIGN_UPS}), "init", "--games", "form.csv"
    ).stderr
    assert "/form.csv" in (tmp_path / "club/.gitignore").read_text()
    assert "form.csv" not in said.partition("git add --")[2]
    yard = Yard(tmp_path)
    yard.matches(match("m1", "ash@xyzzy.org", "elm"))
    assert run(yard.arena, "harvest", yard.engine).exit_code == 1
    assert not has_secret(yard.arena)


def test_the_settings_let_out_no_address_that_the_games_have_lost(tmp_path):
    fill(tmp_path, {"form.csv": SIGN_UPS})
    named = "games: form.csv\naliases: {Ash: [ash@xyzzy.org]}\n"
    fill(tmp_path, {"placings.yml": f"{named}anchor: ash@xyzzy.org\nretired: [ash@xyzzy.org]"})
    assert run(tmp_path, "build").exit_code == 0
    assert not has_secret(tmp_path / "_site")
    assert run(tmp_path, "verify", "_site").exit_code == 0
    fill(tmp_path, {"placings.yml": f"{named}retired: [elm@xyzzy.org]"})
    assert "retired" in refused(tmp_path)


def test_a_local_address_is_published_neither_as_a_name_nor_as_a_key_of_usage(tmp_path):
    records = games(2)
    records[0]["seats"][0]["usage"] = {"prompt_tokens": 5, "hosts": {"10.8.8.10": {"tokens": 5}}}
    assert "10.8.8.10" not in str(published(placings.build(tmp_path, games=records).out))
    records[0]["seats"][0]["player"] = "http://10.0.0.8:8000/agent"
    with pytest.raises(placings.PlacingsError, match="player"):
        placings.build(tmp_path, games=records)
