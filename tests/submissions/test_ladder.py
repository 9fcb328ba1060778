"""`placings answer`, on the events of a ladder's issues. test_ladder_workflows.py runs it whole."""

import json
import shutil

import pytest
import yaml

import placings
from tests.arenas import commit_all, run, shell
from tests.folders import fill
from tests.github_api import form, serving_github
from tests.programs import program


@pytest.fixture
def github(tmp_path):
    run(tmp_path, "init", "origin", "--ladder")
    commit_all(tmp_path / "origin")
    with serving_github(tmp_path / "origin") as server:
        yield server


def handle(github, event):
    """Run the command in a fresh checkout, as the workflow does."""
    folder = github.repository.parent
    shutil.rmtree(folder / "checkout", ignore_errors=True)
    shutil.copytree(github.repository, folder / "checkout", ignore=shutil.ignore_patterns(".git"))
    fill(folder, {"event.json": json.dumps(event[1])})
    env = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": "club/ladder", "GITHUB_TOKEN": "t"}
    env["GITHUB_EVENT_PATH"] = str(folder / "event.json")
    result = run(folder / "checkout", "answer", env=env)
    assert result.exit_code == 0, result.output


def published(github):
    return list(placings.load(github.repository / "games"))


def test_a_result_is_added_once_it_is_right_and_approved(github):
    handle(github, github.open(form("ash\nelm", "eleven-3")))
    assert "eleven" in github.last_reply(1)
    handle(github, github.comment(1, "owner", "/approve"))
    assert published(github) == []

    handle(github, github.edit(1, form("1. @ash & oak\r\n2. elm, yew\r\n", "11 - 3")))
    assert "(11) > <code>elm</code> (3) & <code>yew</code>" in github.last_reply(1)
    assert (published(github), github.dispatches) == ([], [])

    github.conflicts = 1
    handle(github, github.comment(1, "helper", "Thanks\n/Approve."))
    (game,) = published(github)
    assert [(seat.player, seat.place) for seat in game.seats] == [
        *[("ash", 1), ("oak", 1), ("elm", 2), ("yew", 2)]
    ]
    assert game.finished_at.isoformat().startswith("2026-10-01T12:01")
    assert (github.dispatches, github.issues[1]["state"]) == (["games"], "closed")


def test_a_reply_shows_how_the_board_would_move(github):
    run(github.repository, "add", "ash", "elm", "--date", "2026-09-01")
    before = placings.rate(github.repository / "games").players
    handle(github, github.open(form("ash\nelm", draw=True)))
    ash = before[0]
    after = placings.rate([["ash", "elm"], [["ash", "elm"]]]).players[0]
    assert f"<code>ash</code> | {after.rating - ash.rating:+.1f} |" in github.last_reply(1)


@pytest.mark.parametrize("login", ["stranger", "triager"])
def test_nobody_without_write_access_can_approve(github, login):
    handle(github, github.open(form("stranger\nelm")))
    handle(github, github.comment(1, login, "/approve"))
    assert (published(github), github.dispatches, github.issues[1]["state"]) == ([], [], "open")


def test_an_edit_that_the_approver_had_not_seen_is_not_approved(github):
    handle(github, github.open(form("elm\nstranger")))
    seen = github.last_reply(1)
    edit = github.edit(1, form("stranger\nelm"))
    approval = github.comment(1, "owner", "/approve")
    handle(github, edit)
    handle(github, approval)
    assert published(github) == []

    github.edit(1, form("elm\nstranger"))
    github.comment(1, "stranger", seen)
    handle(github, github.comment(1, "owner", "/approve"))
    assert published(github) == []


def test_an_issue_adds_one_game_and_cannot_change_it(github):
    handle(github, github.open(form("ash\nelm")))
    approvals = [github.comment(1, login, "/approve") for login in ("owner", "helper")]
    for approval in approvals:
        handle(github, approval)
    github.issues[1]["state"] = "open"
    handle(github, github.edit(1, form("elm\nash")))
    handle(github, github.comment(1, "owner", "/approve"))
    assert [game.seats[0].player for game in published(github)] == ["ash"]


@pytest.mark.parametrize(
    ("players", "scores", "said"),
    [
        ("2. elm\n1. ash", "", "cannot be added"),
        ("elm\nash", "8 -10", "minus"),
        ("1. ash\n1. elm\n3. oak", "", "<code>ash</code> = <code>elm</code> > "),
    ],
)
def test_careless_typing_is_not_misread(github, players, scores, said):
    handle(github, github.open(form(players, scores)))
    assert said in github.last_reply(1)


def test_a_player_is_not_told_to_change_settings(github):
    handle(github, github.open(form("ash\nelm", date="03/09/2026")))
    assert "2026-10-01" in github.last_reply(1)
    assert "placings.yml" not in github.last_reply(1)


def test_other_issues_and_comments_get_no_reply(github):
    handle(github, github.open("The table wobbles."))
    github.open(form("ash\nelm"))
    handle(github, github.comment(2, "owner", "I would not /approve this"))
    assert [len(comments) for comments in github.comments.values()] == [0, 1]


def test_a_submissions_text_stays_text(github):
    names = ['"; $(touch x) `id`', "${{ github.token }}", "../../placings.yml", "<b>[a](b)@team"]
    handle(github, github.open(form("\n".join(names))))
    assert not any(mark in github.last_reply(1) for mark in ("<b>", "[a]", "@team", "${{"))
    handle(github, github.comment(1, "owner", "/approve"))
    assert [seat.player for seat in published(github)[0].seats] == names
    committed = shell(github.repository, "git", "show", "--name-only", "--format=")
    assert committed == "games/issue-1.json"


def test_the_form_and_the_workflows_fit_together(github):
    files = github.repository / ".github"
    fields = yaml.safe_load((files / "ISSUE_TEMPLATE/result.yml").read_text())["body"]
    headings = [line[4:] for line in form("").splitlines() if line.startswith("### ")]
    assert [field["attributes"]["label"] for field in fields] == headings
    workflow = (files / "workflows/result.yml").read_text()
    assert not any(text in workflow for text in (".body", ".title", ".login"))
    steps = yaml.safe_load(workflow)["jobs"]["answer"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    assert shell(github.repository, program("actionlint")) == ""
