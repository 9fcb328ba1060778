"""The manual against the code."""

import json
import re
import tomllib
from importlib import import_module

import msgspec
import pytest
import yaml
from msgspec import inspect

from placings.settings import Settings, read_settings, with_overrides
from tests.arenas import ROOT
from tests.docs import commands
from tests.folders import fill
from tests.transcripts import arena, built, replay

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def defaults_in(markdown):
    """From table rows of the form | `name` | `default` | meaning |."""
    return dict(re.findall(r"(?m)^\| `([\w.-]+)` \| (?:`(.*?)` )?\| .* \|$", markdown))


def setting_names(kind, prefix=""):
    if isinstance(kind, inspect.UnionType):
        return [name for option in kind.types for name in setting_names(option, prefix)]
    if isinstance(kind, inspect.ListType):
        return setting_names(kind.item_type, prefix)
    fields = [(prefix + field.name, field.type) for field in getattr(kind, "fields", ())]
    return [name for own, inner in fields for name in (own, *setting_names(inner, f"{own}."))]


def test_the_command_reference_is_current():
    assert text("docs/commands.md") == commands.page(), "Run: python -m tests.docs.commands"


def test_every_setting_is_listed_with_its_default(tmp_path):
    listed = defaults_in(text("docs/settings.md"))
    assert sorted(listed) == sorted(setting_names(inspect.type_info(Settings)))
    for name, default in listed.items():
        outer, _, inner = name.partition(".")
        value = getattr(Settings(), outer)
        if default:
            given = {outer: {inner: default} if inner else default}
            assert with_overrides(Settings(), given) == Settings(), name
        else:
            value = getattr(value, inner, None) if inner else value
            assert value in (None, "", [], {}) or isinstance(value, msgspec.Struct), name
    example = re.search(r"```yaml\n(.*?)```", text("docs/settings.md"), re.DOTALL)[1]
    assert read_settings(fill(tmp_path, {"s.yml": example}) / "s.yml").anchor == "baseline"


def test_the_actions_inputs_are_listed():
    inputs = yaml.safe_load(text("action.yml"))["inputs"]
    manual = text("docs/publishing.md")
    assert defaults_in(manual) == {name: spec["default"] for name, spec in inputs.items()}
    assert all(spec["description"] in manual for spec in inputs.values())


@pytest.mark.parametrize(
    ("row", "constant"),
    [
        ("Games", "support.limits.GAMES"),
        ("Players", "support.limits.PLAYERS"),
        ("Versions, over all players", "support.limits.VERSIONS"),
        ("Values of an attribute in `ratings_by`", "support.limits.RATINGS_BY_VALUES"),
        ("`drift`", "support.limits.DRIFT"),
        ("Seats in a game", "support.limits.SEATS_PER_GAME"),
        ("Pairs of seats, over all games", "support.limits.SEAT_PAIRS"),
        ("Values of `seat`, `faction` or `role` to adjust for", "support.limits.EFFECT_VALUES"),
        ("`bootstrap` refits", "support.limits.BOOTSTRAP"),
        ("Games that `next` plans", "support.limits.TABLES"),
        ("Bytes in a site", "support.limits.SITE_BYTES"),
    ],
)
def test_the_limits_are_listed(row, constant):
    module, _, name = constant.rpartition(".")
    limit = getattr(import_module(f"placings.{module}"), name)
    assert f"| {row} | {limit:,} |" in text("docs/limits.md")


def test_the_transcript_in_the_manual_is_published(tmp_path):
    settings, game = re.findall(r"(?s)```(?:yaml|json)\n(.*?)```", text("docs/transcripts.md"))
    site = built(arena(tmp_path, json.loads(game), settings=settings))
    assert [step.get("did") for step in replay(site, "g1")["steps"]] == [None, "b2", "b2"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = text("README.md")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    (command,) = re.findall(r"(?m)^.*pytest$", readme)
    assert f"'{command}'" in text(".ci/run")


def test_ci_runs_the_tests_that_plain_pytest_leaves_out():
    options = tomllib.loads(text("pyproject.toml"))["tool"]["pytest"]["ini_options"]["addopts"]
    assert options[options.index("-m") + 1] == "not slow"
    assert "check .venv/bin/pytest -m slow" in text(".ci/run").splitlines()
