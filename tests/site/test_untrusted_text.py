"""Names, tags and profiles are untrusted text, and stay text."""

import csv
from xml.etree import ElementTree

import pytest

from tests.site.built import AWKWARD_NAMES, Page, build, finish, read_json, simulated
from tests.site.careers import build_awkward_versions
from tests.site.teams import MARKDOWN, build_awkward_teams

SCRIPT = AWKWARD_NAMES[0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    games = simulated(24, AWKWARD_NAMES, details=True)
    for game, name in zip(games, AWKWARD_NAMES, strict=False):
        game |= {"id": name, "map": name, "tags": {name: name}}
        game["seats"][0] |= {"faction": name, "model": name, "stats": {name: 1}}
    games.append(finish("a;=1+1", "not XML \uffff", void=False))
    games.append(finish(*AWKWARD_NAMES[:2], void=SCRIPT))
    games.append(finish(AWKWARD_NAMES[-1], *AWKWARD_NAMES[:3]))
    return build(tmp_path_factory.mktemp("names"), games, title=SCRIPT, noun=SCRIPT, anchor=SCRIPT)


def test_each_name_has_a_card_of_its_own(site):
    slugs = {p["player"]: p["slug"] for p in read_json(site / "api/ratings.json")["players"]}
    assert len({slugs[name].lower() for name in AWKWARD_NAMES}) == len(AWKWARD_NAMES)
    for name in AWKWARD_NAMES:
        assert name in Page(site / "players" / slugs[name]).text
        assert f"players/{slugs[name]}/" in Page(site).values("href")
        assert (site / "players" / slugs[name] / "preview.png").is_file()


def test_no_name_becomes_markup_or_a_link(site):
    for file in site.rglob("*.html"):
        assert "<script>alert" not in file.read_text("utf-8").lower(), file
        links = Page(file).values("href", "src")
        assert not [link for link in links if link.startswith(("http", "javascript"))], file


@pytest.mark.parametrize("name", [AWKWARD_NAMES[-1], "{{7*7}}"])
def test_names_in_method_pages_pass_through_neither_markdown_nor_jinja(tmp_path, name):
    site = build(tmp_path, [finish(name, "b")], anchor=name)
    assert f"Anchor {name}, fixed" in Page(site / "method").text


def test_the_feed_stays_well_formed(site):
    titles = [e.text for e in ElementTree.parse(site / "feed.xml").iterfind(".//{*}title")]
    assert titles[0] == SCRIPT


@pytest.mark.parametrize("delimiter", ",;")
def test_the_csv_holds_no_formula(site, delimiter):
    with (site / "api/ratings.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert any("1+1" in cell for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


@pytest.fixture(scope="module")
def team_site(tmp_path_factory):
    return build_awkward_teams(tmp_path_factory.mktemp("labels"))


def test_no_label_of_a_side_role_number_or_tag_becomes_markup_or_a_link(team_site):
    test_no_name_becomes_markup_or_a_link(team_site)


def test_such_labels_are_shown_as_they_were_given(team_site):
    for address in ("games", "games/g0", "balance", "strengths"):
        text = Page(team_site / address).text
        assert SCRIPT in text, address
        assert AWKWARD_NAMES[-1] in text, address
    assert MARKDOWN in Page(team_site / "method/effects").text.partition("it looks at")[2]
    assert MARKDOWN in Page(team_site / "method").text.partition("Adjusted for")[2]
    assert f"Ratings by side, role and {MARKDOWN}" in Page(team_site / "method/strengths").text
    feed = ElementTree.parse(team_site / "feed.xml")
    assert all(SCRIPT in summary.text for summary in feed.iterfind(".//{*}summary"))


def test_a_tags_name_cannot_lead_out_of_the_strengths_folder(team_site):
    assert len(list(team_site.glob("strengths/*/index.html"))) == 2


def test_a_versions_label_stays_text(tmp_path):
    site = build_awkward_versions(tmp_path)
    test_no_name_becomes_markup_or_a_link(site)
    for delimiter in ",;":
        test_the_csv_holds_no_formula(site, delimiter)
    rows = read_json(site / "api/ratings.json")["players"]
    slug = next(row["slug"] for row in rows if row["version"] == AWKWARD_NAMES[-1])
    text = Page(site / "players" / slug).text
    assert all(label in text for label in AWKWARD_NAMES)
    assert AWKWARD_NAMES[-1] in "".join(ElementTree.parse(site / "feed.xml").getroot().itertext())


def card_with(tmp_path, profile, files=None):
    site = build(tmp_path, [finish("a", "b")], {"players/a.md": profile, **(files or {})})
    return site, Page(site / "players/a")


def test_a_profile_runs_nothing_and_loads_nothing(tmp_path):
    _, page = card_with(
        tmp_path,
        "---\nlink: javascript:alert(1)\navatar: https://elsewhere.invalid/a.png\n---\n"
        "<img src=x onerror=alert(1)> {{7*7}}\n\n![pixel](https://elsewhere.invalid/p.png)\n\n"
        "[one](javascript:alert(1)) [two](//elsewhere.invalid) [three](https://example.org/)",
    )
    assert "<img src=x onerror=alert(1)> {{7*7}}" in page.text
    assert not page.values("onerror")
    outward = [link for link in page.values("href", "src") if ":" in link or "//" in link]
    assert outward == ["https://example.org/"]


@pytest.mark.parametrize("text", ["[" * 50_000, ">" * 5_000, "- " * 5_000 + "x"], ids="[>-")
def test_markdown_that_is_too_tangled_is_shown_as_it_is(tmp_path, text):
    assert text[:20].strip() in card_with(tmp_path, text)[1].text


@pytest.mark.parametrize(
    ("avatar", "shown"), [("a.png", True), ("../b.png", False), ("a.svg", False)]
)
def test_an_avatar_is_a_picture_inside_the_players_folder(tmp_path, avatar, shown):
    pictures = dict.fromkeys(["players/a.png", "b.png", "players/a.svg"], b"picture")
    site, page = card_with(tmp_path, f"---\navatar: {avatar}\n---\n", pictures)
    assert bool(list(site.glob("assets/avatar-*"))) == shown
    assert any("avatar-" in source for source in page.values("src")) == shown
