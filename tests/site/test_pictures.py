"""The board's pictures, badges and previews."""

from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.site.built import Page, build, finish, read_json, simulated
from tests.site.pictures import png


def texts(file):
    return [node.text for node in ElementTree.parse(file).iterfind(".//{*}text")]


def pixels(file, box=None):
    with Image.open(file) as image:
        return image.convert("RGB").crop(box)


@pytest.mark.parametrize(("rating", "key"), [("plackett-luce", "rating"), ("elo", "elo")])
def test_the_board_and_the_badges_show_the_headline_figure(tmp_path, rating, key):
    site = build(tmp_path, simulated(80, 12), rating=rating, game_pages=0, simulated=True)
    players = read_json(site / "api/ratings.json")["players"]
    rows = [text for p in players[:10] for text in (str(p["rank"]), p["player"], f"{p[key]:.0f}")]
    for name in ("board.svg", "board-dark.svg"):
        title, notice, *shown, counts, legend = texts(site / name)
        assert (title, notice, shown) == ("Leaderboard", "Simulated games", rows)
        assert "Top 10 of 12" in counts
        assert (legend == "Elo") == (rating == "elo")
    for player in players:
        assert texts(site / f"api/badges/{player['slug']}.svg") == [
            "Leaderboard (simulated)",
            f"#{player['rank']} · {player[key]:.0f}",
        ]


def test_an_elo_arenas_pictures_owe_nothing_to_the_refit(tmp_path):
    one, other = (
        build(tmp_path / str(prior), simulated(30), rating="elo", prior=prior) for prior in (1, 9)
    )
    for name in ("board.svg", "board.png", "preview.png", "players/p0/preview.png"):
        assert (one / name).read_bytes() == (other / name).read_bytes()


@pytest.mark.parametrize("games", [[], simulated(20)])
def test_the_pngs_are_light_and_dark(tmp_path, games):
    site = build(tmp_path, games)
    light, dark = (pixels(site / name).convert("L") for name in ("board.png", "board-dark.png"))
    assert light.getpixel((0, 0)) > 240 > 30 > light.getextrema()[0]
    assert dark.getpixel((0, 0)) < 30 < 220 < dark.getextrema()[1]
    assert "Simulated games" not in texts(site / "board.svg")


def test_long_names_stay_distinct_wherever_they_differ(tmp_path):
    start, end = "vendor/" + "a-long-family-name-" * 4, "-instruct" * 8
    names = [f"{start}{n}{end}-{size}" for n in ("3.5", "3.7") for size in ("16k", "32k")]
    level = {"seats": [{"player": name, "place": 1} for name in names]}
    avatars = {
        f"players/{n}.md": f"---\nname: {name}\navatar: a.png\n---" for n, name in enumerate(names)
    }
    site = build(tmp_path, [level] * 5, avatars | {"players/a.png": png("red")})
    shown = [text for text in texts(site / "board.svg") if "…" in text]
    assert [("3.7" in text, text[-3:]) for text in shown] == [("3.7" in n, n[-3:]) for n in names]
    rows = [pixels(site / "board.png", (130, y, 590, y + 60)) for y in range(140, 460, 80)]
    cards = [pixels(file, (250, 170, 1130, 270)) for file in site.glob("players/*/preview.png")]
    assert [len({image.tobytes() for image in images}) for images in (rows, cards)] == [4, 4]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_preview_has_the_avatar_unless_it_is_damaged(tmp_path, caplog, kind):
    caplog.set_level("INFO")
    files = {f"players/{name}.md": f"---\navatar: {name}.png\n---" for name in "ab"}
    picture = png("#20c040", (300, 200), kind)
    files |= {"players/a.png": picture, "players/b.png": picture[: len(picture) // 3]}
    site = build(tmp_path, [finish("a", "b")], files)
    a, b = (pixels(site / f"players/{name}/preview.png").getpixel((140, 240)) for name in "ab")
    assert a == pytest.approx((32, 192, 64), abs=4) != b
    assert "Left the avatar of 'b' out of its preview" in caplog.text


def test_untrusted_text_is_text_in_a_picture_and_absent_from_a_snippet(tmp_path):
    name, title = "]](x) <b>&amp;", "<i>\x07](x)\uffff"
    url = 'https://arena.invalid/a)"b/'
    site = build(tmp_path, [finish(name, "b")] * 5, title=title, url=url)
    assert {name, "<i> ](x) "} <= set(texts(site / "board.svg"))
    slug = read_json(site / "api/ratings.json")["players"][0]["slug"]
    assert texts(site / f"api/badges/{slug}.svg")[0] == "<i> ](x) "
    home = "https://arena.invalid/a%29%22b/"
    snippet = f"[![Rating]({home}api/badges/{slug}.svg)]({home}players/{slug}/)"
    assert snippet in Page(site / "players" / slug).text
    assert f'<img src="{home}board.svg" alt="Leaderboard">' in Page(site / "share").text
