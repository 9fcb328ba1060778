"""Each guide, followed from its own code blocks. Local servers stand for GitHub and Google."""

import json
import os
import re
import shlex
import shutil
import sys

import pytest
import requests

from tests.arenas import ROOT, run, serving, shell
from tests.folders import contents, fill
from tests.github_api import form, serving_github
from tests.platforms import posix
from tests.transcripts import replay

pytestmark = posix

BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```", re.DOTALL)
FILE = re.compile(r"\b(as|to) `(\w+\.\w+)`")


class Reader:
    """Someone who follows a guide, and has done its first step by having placings installed."""

    def __init__(self, guide, home, **placeholders):
        text = (ROOT / f"docs/guide-{guide}.md").read_text(encoding="utf-8")
        for name, value in placeholders.items():
            text = text.replace(name, str(value))
        install, *self.steps = re.split(r"(?m)^## \d\. ", text)[1:]
        assert install.startswith("Install")
        self.folder, self.exports, self.pages = home, "", {}

    def step(self, title, visit=()):
        """Do the next step. Gives what it printed, and the blocks that are only for reading."""
        step, printed, shown = self.steps.pop(0), "", []
        assert step.startswith(title)
        for lead, language, code in BLOCK.findall(step):
            if code == "placings serve\n":
                self._browse(visit)
            elif language == "sh":
                printed += self._type(code)
            elif file := FILE.search(lead):
                with (self.folder / file[2]).open("w" if file[1] == "as" else "a") as opened:
                    opened.write(code)
            else:
                shown.append(code)
        return printed, shown

    def _type(self, code):
        printed = shell(self.folder, "bash", "-ec", self.exports + code)
        self.exports += "".join(re.findall(r"(?m)^export .*\n", code))
        self.folder = self.folder.joinpath(*re.findall(r"(?m)^cd (.*)", code))
        return printed

    def _browse(self, paths):
        command = ["bash", "-c", f'{self.exports}exec placings "$@"', "-"]
        with serving(self.folder, placings=command) as built:
            url = built()
            self.pages = {path: requests.get(url + path) for path in paths}
        assert all(page.ok for page in self.pages.values())


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder, with this Python and its placings on PATH, and a git that knows its user."""
    python = f"#!/bin/sh\nexec {shlex.quote(sys.executable)}"
    fill(tmp_path, {"bin/python": f'{python} "$@"', "bin/placings": f'{python} -m placings "$@"'})
    for program in (tmp_path / "bin").iterdir():
        program.chmod(0o755)
    fill(tmp_path, {"gitconfig": "[user]\nname = test\nemail = test@example.invalid\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def origin(tmp_path, home):
    """An empty repository, whose files are those of the last push."""
    shell(tmp_path, "git", "init", "-qb", "main", "origin")
    shell(tmp_path / "origin", "git", "config", "receive.denyCurrentBranch", "updateInstead")
    return tmp_path / "origin"


def published(origin, **env):
    """Build what was pushed, as its workflow would. Gives the board's rows by name."""
    assert (origin / ".github/workflows/leaderboard.yml").exists()
    result = run(origin, "build", env=env)
    assert result.exit_code == 0, result.stderr
    board = json.loads((origin / "_site/api/ratings.json").read_bytes())
    return {row["player"]: row for row in board["players"]}


def say_that_players_change(reader):
    """What the answer yes does, since `init` asks only in a terminal."""
    settings = reader.folder / "placings.yml"
    before, found, after = settings.read_text().partition("\ndrift: 0\n")
    assert found
    settings.write_text(f"{before}\ndrift: auto\n{after}")


def test_an_llm_benchmark(home, origin):
    reader = Reader("benchmark", home, REPOSITORY_URL=origin)
    reader.step("Start an arena")
    printed, _ = reader.step("Record games")
    assert re.search(r"large .* 40 .*\$0\.0\d+\n.*small .* 40 .*\$0\.00\d+", printed)
    reader.step("Watch a game", visit=["", "games/g1/"])
    assert "$0.0" in reader.pages[""].text
    assert "I will leave" in reader.pages["games/g1/"].text
    reader.step("Publish")
    ranks = {name: row["rank"] for name, row in published(origin).items()}
    assert ranks == {"large": 1, "small": 2}
    steps = replay(origin / "_site", "g40")["steps"]
    assert sum(int(step["did"].removeprefix("take ")) for step in steps) == 10
    assert reader.steps == []


def test_a_ladder_on_github(home, origin):
    def handle(event):
        """Answer it in a fresh checkout, as the workflow does."""
        shutil.rmtree(home / "checkout", ignore_errors=True)
        shell(home, "git", "clone", origin, "checkout")
        env = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": "a/b", "GITHUB_TOKEN": "t"}
        env["GITHUB_EVENT_PATH"] = str(fill(home, {"event": json.dumps(event[1])}) / "event")
        assert run(home / "checkout", "answer", env=env).exit_code == 0

    reader = Reader("ladder", home, REPOSITORY_URL=origin)
    printed, _ = reader.step("Start the ladder")
    assert re.search(r"provisional +ash .*\nprovisional +elm ", printed)
    say_that_players_change(reader)
    reader.step("Publish")
    assert list(published(origin)) == ["ash", "elm"]
    assert "name: Report a result" in (origin / ".github/ISSUE_TEMPLATE/result.yml").read_text()

    with serving_github(origin) as github:
        _, (players,) = reader.step("Report a result")
        handle(github.open(form(players.replace("yew", "yeww"))))
        assert "cannot be added" in github.last_reply(1)
        handle(github.edit(1, form(players)))
        _, (comment,) = reader.step("Approve it")
        handle(github.comment(1, "owner", comment))
        assert (github.dispatches, github.issues[1]["state"]) == (["games"], "closed")

    reader.step("Make changes later")
    assert (reader.folder / "games/issue-1.json").exists()
    games = {name: row["games"] for name, row in published(origin).items()}
    assert games == {"ash": 2, "elm": 3, "oak": 2, "yew": 1}
    assert reader.steps == []


def test_a_club_with_a_form(home, origin, host):
    link, form_link = f"{host.url}/unlisted.csv", "https://forms.test/club"
    reader = Reader("club", home, REPOSITORY_URL=origin, SHEET_LINK=link, FORM_LINK=form_link)
    _, (sheet,) = reader.step("Make the form")
    fill(host.folder, {"unlisted.csv": sheet})
    reader.step("Start the club's folder", visit=[""])
    assert f'href="{form_link}"' in reader.pages[""].text
    say_that_players_change(reader)
    reader.step("Publish")
    assert not any(b"unlisted" in content for content in contents(reader.folder).values())
    assert "secrets.GAMES_URL" in (origin / ".github/workflows/leaderboard.yml").read_text()
    assert list(published(origin, GAMES_URL=link)) == ["ash", "elm"]

    reader.step("Keep it tidy")
    corrected = sheet.replace("ash,elm", "elm,ash")
    void, unknown = "3/21/2026 19:00:00,ash,elm,11,2,x\n", "3/22/2026 19:00:00,fir,elm,11,2,\n"
    fill(host.folder, {"unlisted.csv": corrected + void + unknown})
    board = published(origin, GAMES_URL=link)
    assert [(name, row["games"]) for name, row in board.items()] == [("elm", 1), ("ash", 1)]
    assert reader.steps == []


def test_a_paper(home):
    reader = Reader("paper", home)
    reader.step("Read your results")
    assert "guess: false" in (home / "placings.yml").read_text()
    printed, (figures,) = reader.step("Compare two players")
    assert figures in printed
    reader.step("Make the table")
    table = (home / "board.tex").read_text()
    atlas, quill, baseline = re.findall(r"& (\w+) & \d+ & \[(\d+), (\d+)\]", table)
    assert baseline == ("baseline", "1500", "1500")
    assert int(atlas[1]) < int(quill[2]) < int(atlas[2])
    reader.step("Draw the figure")
    assert (home / "board.pdf").read_bytes().startswith(b"%PDF")
    printed, _ = reader.step("Cite it", visit=["data/"])
    run_id = re.search(r"run (\w+)", table.splitlines()[0])[1]
    assert f"@misc{{placings-{run_id}," in reader.pages["data/"].text
    assert printed.startswith("Verified the board: 180 rated games")
    assert reader.steps == []
