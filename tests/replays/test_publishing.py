"""What of a transcript reaches a site or a repository, and what the limits cut."""

import gzip
import json
from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

import placings
from tests.arenas import lines, run, shell
from tests.folders import contents, fill
from tests.site.built import Page
from tests.transcripts import KEY, STEPS, arena, built, duel, replay, steps_of

TEXT_OF = {
    "did": "b2-again",
    "board": "O..",
    "said": "a-whisper",
    "thought": "The centre is",
    "saw": "prompt-of-ash",
}


def holding(folder, text):
    files = contents(folder)
    files |= {name: gzip.decompress(files[name]) for name in files if name.endswith(".gz")}
    return [name for name, content in files.items() if text.encode() in content]


@pytest.mark.parametrize(
    ("settings", "parts"),
    [("", []), ("transcripts: all", TEXT_OF)]
    + [(f"transcripts: [{part}]", [part]) for part in TEXT_OF],
)
def test_only_the_chosen_parts_are_published(tmp_path, settings, parts):
    result = run(arena(tmp_path, duel(), settings=settings), "build")
    for part, text in TEXT_OF.items():
        files = ["api/replays/g.steps.json.gz", "games/g/index.html"] if part in parts else []
        assert sorted(holding(tmp_path / "_site", text)) == files
    assert ("`transcripts" in result.stderr) == (parts != TEXT_OF)
    assert run(tmp_path, "verify", "_site").exit_code == 0


LEAKS = [
    dict.fromkeys(("saw", "thought", "said", "did", "error", "board"), f"before {KEY} after"),
    {"board": {"svg": f"<svg><!-- {KEY} --></svg>"}, "turn": KEY},
    {"did": {"command": f"echo\n{KEY}"}, "said": f"Bearer%20{KEY} \\x1b[31m{KEY}"},
    {"said": "Get https://me:hunter2secret@example.org/a"},
]


def test_keys_are_neither_published_nor_recorded(tmp_path):
    site = built(arena(tmp_path / "built", duel(LEAKS)))
    placings.record(tmp_path / "recorded/games.jsonl", duel(LEAKS))
    for folder in (site, tmp_path / "recorded"):
        assert holding(folder, "before *** after")
        assert holding(folder, KEY[3:]) == holding(folder, "hunter2") == []


def test_a_secret_of_the_pull_is_removed(tmp_path, host):
    fill(host.folder, {"g.jsonl": lines([duel([{"said": "It was plain-words-here, yes."}])])})
    settings = f'games: {host.url}/g.jsonl\nheaders: {{X-Key: "${{PASS}}"}}\ntranscripts: all'
    run(fill(tmp_path, {"placings.yml": settings}), "build", env={"PASS": "plain-words-here"})
    assert holding(tmp_path / "_site", "It was")
    assert holding(tmp_path / "_site", "plain-words-here") == []


def test_record_keeps_the_games_file_small(tmp_path):
    games = tmp_path / "recorded/games.jsonl"
    assert [placings.record(games, duel()) for _ in range(2)] == [True, False]
    (stored,) = holding(games.parent, "a-whisper")
    assert stored == json.loads(games.read_bytes())["transcript"]
    sites = [built(games.parent, transcripts="all"), built(arena(tmp_path / "inline", duel()))]
    for name in ("api/replays/g.steps.json.gz", "api/games.jsonl"):
        assert (sites[0] / name).read_bytes() == (sites[1] / name).read_bytes()


def test_a_harvest_leaves_recorded_transcripts_alone(yard):
    placings.record(yard.arena / "own.jsonl", duel())
    yard.stocked().harvest()
    assert holding(yard.arena / "replays", "a-whisper")


@pytest.mark.parametrize("is_recorded", [False, True])
def test_init_commits_no_transcript_and_stores_no_key(tmp_path, is_recorded):
    folder, game = tmp_path / "arena", duel([*STEPS, *LEAKS])
    if is_recorded:
        placings.record(folder / "games.jsonl", game)
        printed = run(folder, "init").output
    else:
        fill(tmp_path, {"mine.jsonl": lines([game])})
        printed = run(tmp_path, "init", "arena", "--games", "mine.jsonl").output
    (add,) = [line.split() for line in printed.splitlines() if "git add --" in line]
    shell(folder, "git", "init")
    shell(folder, *add)
    staged = shell(folder, "git", "diff", "--cached")
    assert "ash" in staged
    assert "a-whisper" not in staged
    assert holding(folder, KEY) == []
    assert holding(built(folder, transcripts="all"), "a-whisper")


def test_init_holds_back_a_transcript_of_short_words(tmp_path):
    fill(tmp_path, {"mine.jsonl": lines([duel([{"by": 0, "thought": "I am the wolf"}])])})
    run(tmp_path, "init", "arena", "--games", "mine.jsonl")
    assert [name.split("/")[0] for name in holding(tmp_path / "arena", "wolf")] == ["replays"]


def test_markdown_takes_nothing_out_of_a_models_text(tmp_path):
    texts = ["[vote]: ash", "2*3*4 is 24"]
    site = built(arena(tmp_path, duel([{"said": text} for text in texts])))
    assert all(text in Page(site / "games/g").text for text in texts)


def test_an_image_is_published_without_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "the artist"
    Image.new("RGB", (2048, 1024), "red").save(tmp_path / "b.png", exif=exif)
    (step,) = steps_of(tmp_path, [{"board": {"image": "b.png"}}])
    image = Image.open(BytesIO(b64decode(step["board"]["image"].partition(",")[2])))
    assert (image.size, image.getpixel((9, 9))[:3]) == ((1024, 512), (255, 0, 0))
    assert not image.getexif()


@pytest.mark.parametrize("name", ["../outside.html", "link.html", ".hidden.html", "placings.yml"])
def test_a_viewer_must_be_a_page_of_the_arena(tmp_path, name):
    fill(tmp_path, {"outside.html": "not-yours"})
    files = {".hidden.html": "not-yours"}
    settings = "transcripts: all # not-yours"
    folder = arena(tmp_path / "arena", duel(replay=name), files=files, settings=settings)
    (folder / "link.html").symlink_to(tmp_path / "outside.html")
    assert name in run(folder, "build").stderr
    assert holding(folder / "_site", "not-yours") == []


def test_a_viewer_is_held_back_unless_everything_is_published(tmp_path):
    arena(tmp_path, duel(replay="v.html"), files={"v.html": "the-viewer"})
    assert holding(built(tmp_path), "the-viewer") == ["api/replays/g.json"]
    assert holding(built(tmp_path, transcripts=["did", "board"]), "the-viewer") == []


def test_the_page_says_what_the_limits_cut(tmp_path):
    long = {"thought": f"start {'word ' * 20_000}end"}
    site = built(arena(tmp_path, duel([long] + [{"did": "x"}] * 5_500)))
    steps = replay(site)["steps"]
    thought = steps[0]["thought"]
    assert (len(steps), thought[:5], thought[-3:]) == (5_000, "start", "end")
    assert 50_000 <= len(thought) < 50_010
    assert "5,501" in Page(site / "games/g").text


def test_a_game_of_many_long_texts_or_pictures_fits_its_limits(tmp_path):
    svg = f"<svg>{'<g/>' * 25_000}</svg>"
    steps = steps_of(tmp_path, [{"thought": "word " * 8_000, "board": {"svg": svg}}] * 100)
    assert {len(step["thought"]) // 100 for step in steps} == {300}
    assert ["board" in step for step in steps] == [False, True] * 50


def test_verify_finds_an_altered_step(tmp_path):
    page = built(arena(tmp_path, duel())) / "games/g/index.html"
    page.write_text(page.read_text("utf-8").replace("a-whisper", "a shout"), "utf-8")
    result = run(tmp_path, "verify", "_site")
    assert result.exit_code == 1
    assert "games/g" in result.output
