"""Own pages' tabs, pictures and links, and what is said when a logo or a link is bad."""

import pytest

from placings.errors import PlacingsError
from tests.arenas import run
from tests.folders import contents, fill
from tests.platforms import posix
from tests.site.built import Page, build, finish
from tests.site.pictures import png, svg

GAMES = [finish("a", "b")]
RULES = "---\nnav: Rules\n---\n# Our rules\n"
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_a_page_with_a_tab_leaves_the_methods_list(tmp_path):
    files = {"content/rules.md": RULES.replace("\n", "\r\n"), "content/old.md": "---\nOld\n---\n"}
    site = build(tmp_path, GAMES, files)
    assert "Method Data Rules" in Page(site / "players/a").text
    assert "Our rules" not in Page(site / "method").text
    assert "nav:" not in Page(site / "method/rules").text
    assert "old" in Page(site / "method/old").values("id")


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (f"{RULES}{{{{ nonsense }}}}", r"rules\.md, line 5"),
        ("---\nnav: true\n---\n", r"rules\.md, line 2.*expected a label"),
        ("---\nnav: Rules\ntitle: Ours\n---\n", r"rules\.md, line 3.*title"),
    ],
)
def test_mistakes_have_their_line(tmp_path, page, message):
    with pytest.raises(PlacingsError, match=message):
        build(tmp_path, GAMES, {"content/rules.md": page})


def test_only_the_pictures_that_a_page_shows_are_published(tmp_path):
    pictures = {f"content/{name}.svg": svg(name) for name in ("red", "tan", "blue", "gold", "pink")}
    page = (
        "![a](./red.svg) <picture><source srcset='tan.svg 2x, red.svg'></picture>\n\n"
        '<!-- <img src="blue.svg"> -->\n\n`<img src="gold.svg">` {{ "<img src=pink.svg>" }}\n\n'
        "[Board]({{ base }}) ![b]({{ base }}board.svg) [Elo](../elo/#top) [Out](https://a.invalid)"
    )
    site = build(
        tmp_path, GAMES, {"content/a.md": page, "content/_b.md": "![](blue.svg)", **pictures}
    )
    published = set(contents(site).values())
    assert [p for p, data in pictures.items() if data.encode() in published] == [*pictures][:2]
    (source,) = Page(site / "method/a").values("srcset")
    assert (site / "method/a" / source.split()[0]).read_text() == svg("tan")


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ("[a](example.org/rules)", "start it with https://"),
        ("[a](www.example.org)", "start it with https://"),
        ("![a](example.org/a.png)", "start it with https://"),
        ("[a](ada@example.org)", "start it with mailto:"),
        ("![a](map.png)", r"a\.md links to 'map\.png'.*Put the picture in"),
        ("![a](../art/secret.svg)", "Put the picture in"),
        ("![a]({{ root }}assets/map.png)", "is not in the site"),
        ("![a](secret.png)", r"Left out 'secret\.png'.*is damaged, or is not"),
        ("[a](secret.txt)", "templates/static/"),
        ("[a](b.md)", "by its address"),
    ],
)
def test_a_link_to_nothing_is_a_warning(tmp_path, markdown, message):
    files = {"content/secret.png": "a secret", "content/secret.txt": "a secret"}
    files |= {"content/a.md": markdown, "art/secret.svg": svg("a secret")}
    with pytest.warns(UserWarning, match=message):
        site = build(tmp_path, GAMES, files)
    assert not any(b"a secret" in data for data in contents(site).values())


@posix
@pytest.mark.parametrize("name", ["link.svg", "folder/secret.svg"])
def test_a_picture_is_not_fetched_from_outside_the_arena(tmp_path, name):
    arena = fill(tmp_path / "arena", {"content/a.md": f"![a]({name})"})
    fill(tmp_path, {"outside/secret.svg": svg("a secret")})
    (arena / "content/link.svg").symlink_to(tmp_path / "outside/secret.svg")
    (arena / "content/folder").symlink_to(tmp_path / "outside")
    with pytest.warns(UserWarning, match="links to outside"):
        site = build(arena, GAMES)
    assert not any(b"a secret" in data for data in contents(site).values())


@pytest.mark.parametrize("setting", ["logo", "logo_dark"])
@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.png", "words", "is not an SVG, PNG"),
        ("a.png", png("red")[:50], "is damaged"),
        ("a.svg", png("red"), "is not valid SVG"),
        ("a.svg", "<svg/>", "lacks xmlns"),
    ],
    ids=["text", "cut off", "misnamed", "no namespace"],
)
def test_a_logo_that_would_not_show_is_left_out(tmp_path, setting, name, data, message):
    with pytest.warns(UserWarning, match=f"`{setting}` '{name}': it .*{message}"):
        site = build(tmp_path, GAMES, {name: data}, **{setting: name})
    assert not list(site.glob("assets/a-*"))


def test_what_is_dropped_from_a_profile_is_noted(tmp_path, caplog):
    caplog.set_level("INFO")
    about = "[x](www.example.org) [y](https://example.org/y) ![z](z.png)"
    build(tmp_path, GAMES, {"players/a.md": f"---\nlink: example.org/a\n---\n{about}"})
    assert "'example.org/a', 'www.example.org' from the profile of 'a': start a" in caplog.text
    assert "'z.png' from the profile of 'a'" in caplog.text


def test_a_site_with_pictures_and_logos_verifies(tmp_path):
    files = {"content/a.md": "![a](a.png)", "content/a.png": png("red"), "a.svg": svg("red")}
    files |= {"players/a.md": "---\navatar: a.png\n---", "players/a.png": png("blue")}
    build(tmp_path, GAMES, files, logo="a.svg", logo_dark="a.svg", simulated=True)
    result = run(tmp_path, "verify", "_site")
    assert (result.exit_code, " pages and " in result.stdout) == (0, True)


def test_a_site_with_a_tab_of_its_own_verifies(tmp_path):
    build(tmp_path, GAMES, {"content/rules.md": RULES})
    assert run(tmp_path, "verify", "_site").exit_code == 0
