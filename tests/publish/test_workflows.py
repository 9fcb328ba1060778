"""The workflows and the Action: linted, and run against local repositories and a local host."""

import json
import os
import re
import shutil

import polars
import pytest
import yaml
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from uv import find_uv_bin

from tests.arenas import PLACINGS, ROOT, commit_all, games, lines, run, shell
from tests.folders import fill
from tests.harvest.yards import Yard
from tests.platforms import posix
from tests.programs import program
from tests.publish.runner import Runner

pytest_plugins = ["tests.pages_host"]

WORKFLOW = ".github/workflows/leaderboard.yml"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
KINDS = ["action", "starter", "harvest"]
SHRINK = {"allow-shrink": True}
TICKED = {"inputs": {"allow-shrink": "true"}}  # an event's inputs are all text


def documented(page):
    manual = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(r"```yaml\n(name: .*?)```", manual, re.DOTALL)[1]


def source(folder, commit):
    return f"git+{folder.as_uri()}@{commit}"


def push(runner, files):
    commit_all(fill(runner.origin, files))


def live_games(pages_host):
    return json.loads(pages_host.files["api/ratings.json"])["run"]["games"]


def workflow_of(kind, folder):
    """The text of one of the three ways to publish an arena."""
    if kind == "starter":
        run(folder, "init", "new")
        return (folder / "new" / WORKFLOW).read_text()
    page = "harvest.md" if kind == "harvest" else "publishing.md"
    return documented(page).replace("<owner>/placings@<commit>", "owner/placings@v9")


def installing(workflow, requirement):
    return re.sub(r"(?m)^(  PLACINGS_SOURCE:) .*", rf"\1 {requirement}", workflow)


def text_of(runner):
    return (runner.origin / WORKFLOW).read_text()


@pytest.fixture
def runner_of(tmp_path, repository, pages_host):
    """An arena of 12 games in a repository, with one of the three ways to publish it."""

    def runner_of(kind):
        pinned = source(repository.folder, repository.commit)
        files = {"placings.yml": "bootstrap: 0", "games.jsonl": lines(games(12))}
        files[WORKFLOW] = installing(workflow_of(kind, tmp_path), pinned)
        arena, engine = fill(tmp_path / "origin", files), tmp_path / "engine"
        commit_all(arena)
        commit_all(fill(engine, {"matches.jsonl": ""}))
        shell(arena, "git", "config", "receive.denyCurrentBranch", "updateInstead")
        others = {"OWNER/ENGINE-OUTPUT": engine, "owner/placings": repository.folder}
        return Runner(tmp_path / "runs", arena, WORKFLOW, pages=pages_host, repositories=others)

    return runner_of


@pytest.mark.parametrize("kind", KINDS)
def test_one_job_builds_and_deploys_with_the_right_permissions(tmp_path, kind):
    """act has no permissions, and cannot re-run failed jobs only: with one job, that is all."""
    workflow = yaml.safe_load(workflow_of(kind, tmp_path))
    (job,) = (job for name, job in workflow["jobs"].items() if name != "preview")
    assert "needs" not in job
    permissions = job.get("permissions", workflow["permissions"])
    assert (permissions["pages"], permissions["id-token"]) == ("write", "write")


@pytest.mark.parametrize("kind", KINDS)
def test_no_script_holds_an_expression(tmp_path, kind):
    """Its value would be read as shell code."""
    jobs = [*yaml.safe_load(workflow_of(kind, tmp_path))["jobs"].values(), ACTION["runs"]]
    assert [step for job in jobs for step in job["steps"] if "${{" in step.get("run", "")] == []


@posix
@pytest.mark.packaging
def test_a_rerun_does_not_deploy_an_old_build_over_newer_games(runner_of, pages_host, host):
    runner = runner_of("starter")
    push(runner, {"placings.yml": f"bootstrap: 0\ngames: {host.url}/games.jsonl"})
    fill(host.folder, {"games.jsonl": lines(games(12))})
    pages_host.deploys = "fail"
    assert not runner.start()
    fill(host.folder, {"games.jsonl": lines(games(15))})
    assert run(runner.origin, "build").exit_code == 0
    pages_host.deploy(runner.origin / "_site")
    pages_host.deploys = "work"
    assert runner.rerun(), runner.log
    assert live_games(pages_host) == 15


@posix
@pytest.mark.packaging
@pytest.mark.parametrize("kind", ["starter", "harvest"])
def test_the_source_alone_decides_every_version(runner_of, tmp_path, repository, kind):
    """The commit pins an old idna, which neither the branch's tip nor a free choice would give."""
    fork = shutil.copytree(repository.folder, tmp_path / "fork")
    current = (fork / "constraints.txt").read_text()
    pins = re.sub(r"(?m)^idna==.*", "idna==3.10", current)
    commit = commit_all(fill(fork, {"constraints.txt": pins}))
    commit_all(fill(fork, {"constraints.txt": current}))
    runner = runner_of(kind)
    requirement = f"placings[parquet] @ {source(fork, commit)}"
    push(runner, {WORKFLOW: installing(text_of(runner), requirement)})
    assert runner.start(), runner.log
    installed = runner.versions()
    del installed["placings"]
    assert installed["idna"] == "3.10"
    assert "polars" in installed
    pinned = dict(re.findall(r"(?m)^([\w-]+)==(\S+)", pins))
    assert [name for name in installed if Version(installed[name]) != Version(pinned[name])] == []


@posix
@pytest.mark.packaging
@pytest.mark.parametrize("kind", KINDS)
def test_a_run_fails_until_its_site_is_live_and_can_be_rerun(
    runner_of, pages_host, monkeypatch, kind
):
    """With the time fixed, the second build differs from the first in its 404 page alone."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    runner = runner_of(kind)
    pages_host.deploys = "fail"
    assert not runner.start()
    assert "The deploy failed" in runner.log
    pages_host.deploys = "work"
    assert runner.rerun(), runner.log
    assert live_games(pages_host) == 12

    push(runner, {"templates/404.html": "Lost?"})
    pages_host.deploys = "do nothing"
    assert not runner.start()
    assert f"{pages_host.url}/: the live site is not the new one" in runner.log
    assert "git commit --allow-empty" in runner.log
    pages_host.deploys, before = "work", pages_host.now()
    assert runner.rerun(), runner.log
    assert pages_host.now() > before, "it had to wait for the cache"
    assert pages_host.files["404.html"] == b"Lost?"


@posix
@pytest.mark.packaging
@pytest.mark.parametrize("kind", ["starter", "harvest"])
def test_lost_games_stop_a_run_unless_the_box_is_ticked(runner_of, pages_host, kind):
    runner = runner_of(kind)
    assert run(runner.origin, "build").exit_code == 0
    pages_host.deploy(runner.origin / "_site")
    shutil.rmtree(runner.origin / "_site")
    push(runner, {"games.jsonl": lines(games(11))})
    assert not runner.start()
    assert "game 'g12'" in runner.log
    assert live_games(pages_host) == 12
    assert runner.start("workflow_dispatch", TICKED), runner.log
    assert live_games(pages_host) == 11


@posix
@pytest.mark.packaging
def test_a_private_site_is_deployed_with_a_warning(runner_of, pages_host):
    runner, pages_host.private = runner_of("starter"), True
    assert runner.start("workflow_dispatch", TICKED), runner.log
    assert "the deploy was not checked" in runner.log
    assert live_games(pages_host) == 12


@posix
@pytest.mark.packaging
@pytest.mark.parametrize("kind", ["action", "starter"])
def test_a_pull_request_is_summarised_and_not_deployed(runner_of, pages_host, kind):
    runner = runner_of(kind)
    if kind == "action":
        push(runner, {WORKFLOW: text_of(runner).replace("\non:\n", "\non:\n  pull_request:\n")})
    assert runner.start("pull_request", {"number": 1}), runner.log
    assert "Read 12 games" in runner.summary
    assert (runner.artifacts, pages_host.files) == ([], {})
    if kind == "starter":
        assert runner.jobs == {"preview"}
        permissions = yaml.safe_load(text_of(runner))["jobs"]["preview"]["permissions"]
        assert "write" not in permissions.values()


@posix
@pytest.mark.packaging
def test_the_harvest_is_pushed_and_deployed(runner_of, pages_host, tmp_path):
    runner, yard = runner_of("harvest"), Yard(tmp_path / "yard").stocked()
    commit_all(yard.engine)
    runner.repositories["OWNER/ENGINE-OUTPUT"] = yard.engine
    push(runner, {"pricing.json": (yard.arena / "pricing.json").read_bytes()})
    assert runner.start("schedule"), runner.log
    pushed = shell(runner.origin, "git", "show", "--name-only", "--format=").split()
    assert pushed == ["games.jsonl", "replays/m1.json"]
    assert "api/replays/m1.json" in pages_host.files


@posix
@pytest.mark.packaging
def test_the_generated_workflow_pulls_with_its_secret(tmp_path, repository, host, pages_host):
    pinned = source(repository.folder, repository.commit)
    shell(tmp_path, find_uv_bin(), "pip", "install", "--no-deps", "--target=copy", pinned)
    games_url = f"{host.url}/games.jsonl?token=${{GAMES_TOKEN}}"
    from_git = os.environ | {"PYTHONPATH": str(tmp_path / "copy")}
    shell(tmp_path, *PLACINGS, "init", "arena", "--games", games_url, env=from_git)
    commit_all(tmp_path / "arena")
    workflow = yaml.safe_load((tmp_path / "arena" / WORKFLOW).read_text())
    assert workflow["env"]["PLACINGS_SOURCE"] == pinned
    runner = Runner(tmp_path / "runs", tmp_path / "arena", WORKFLOW, pages=pages_host)
    runner.secrets["GAMES_TOKEN"] = "s3cr3t"

    fill(host.folder, {"games.jsonl": lines(games(20))})
    assert runner.start("schedule"), runner.log
    assert "Read 20 games" in runner.summary
    assert "/games.jsonl?token=s3cr3t" in dict(host.requests)
    assert f"{pages_host.url}/".encode() in pages_host.files["sitemap.xml"]
    assert shell(runner.workspace, "git", "status", "--porcelain") == ""
    pages_host.wait()
    fill(host.folder, {"games.jsonl": lines(games(3))})
    assert runner.start("workflow_dispatch", TICKED), runner.log
    assert "1 → gone" in runner.summary or "1 → unranked" in runner.summary


@posix
@pytest.mark.packaging
def test_the_action_takes_its_inputs(runner_of, pages_host):
    runner = runner_of("action")
    workflow = text_of(runner)

    def give(inputs):
        push(runner, {WORKFLOW: f"{workflow}        with: {json.dumps(inputs)}\n"})

    push(
        runner,
        {"old.jsonl": lines([["a", "b"]] * 5), "new $(games).jsonl": lines([["b", "a"]] * 9)},
    )
    assert run(runner.origin, "build", "old.jsonl", "-o", "../old").exit_code == 0
    pages_host.deploy(runner.origin / "../old")
    give({"games": "old.jsonl\nnew $(games).jsonl\n", "out": "my site"})
    assert runner.start(), runner.log
    assert "| 2 → 1 ▲ | <code>b</code> |" in runner.summary
    assert live_games(pages_host) == 14
    push(runner, {"placings.yml": "retired: [typo]"})
    give({"strict": True, **SHRINK})
    assert not runner.start()
    assert "--strict stops" in runner.log
    give({"deploy": False, **SHRINK})
    assert runner.start(), runner.log
    data_page = (runner.workspace / "_site/data/index.html").read_text("utf-8")
    assert f"pip install git+{runner.server_url}/owner/placings@v9" in data_page
    assert live_games(pages_host) == 14


@posix
@pytest.mark.packaging
def test_the_generated_workflow_reads_a_folder_of_parquet_files(runner_of, pages_host):
    runner = runner_of("starter")
    (runner.origin / "results").mkdir()
    frame = polars.DataFrame({"winner": ["ash", "elm"], "loser": ["elm", "oak"]})
    frame.write_parquet(runner.origin / "results/part-0.parquet")
    push(runner, {"placings.yml": "bootstrap: 0\ngames: results"})
    assert runner.start(), runner.log
    assert live_games(pages_host) == 2


@pytest.mark.packaging
def test_the_pins_have_wheels_for_every_python_that_a_workflow_allows(tmp_path):
    run(tmp_path, "init")
    texts = [(tmp_path / WORKFLOW).read_text(), documented("harvest.md")]
    texts.append((ROOT / "action.yml").read_text())
    (allowed,) = set(re.findall(r'--python "(.*?)"', "".join(texts)))
    command = [find_uv_bin(), "pip", "compile", "pyproject.toml"]
    command += ["--extra=parquet", "--extra=chess"]
    command += ["--constraints=constraints.txt", "--only-binary=:all:", "--no-python-downloads"]
    command.append("--python-platform=x86_64-manylinux_2_39")  # as on GitHub's Ubuntu
    for version in SpecifierSet(allowed).filter(f"3.{minor}" for minor in range(100)):
        assert "numpy==" in shell(ROOT, *command, f"--python-version={version}")


@pytest.mark.parametrize("options", [[], ["--games", "https://example.org/g?key=${KEY}"]])
def test_actionlint_passes_the_generated_workflow(tmp_path, options):
    run(tmp_path, "init", *options)
    assert shell(tmp_path, program("actionlint"), WORKFLOW) == ""


def test_actionlint_passes_this_repositorys_workflows():
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    assert len(workflows) == 2
    assert shell(ROOT, program("actionlint"), *workflows) == ""


def test_actionlint_passes_the_actions_steps_and_its_documented_use(tmp_path):
    """actionlint does not read an action's steps, so they are given to it as a workflow's."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    use = documented("publishing.md")
    fill(tmp_path, {"steps.yml": yaml.dump(steps), "use.yml": re.sub("<(\\w+)>", r"\1", use)})
    assert shell(tmp_path, program("actionlint"), "steps.yml", "use.yml") == ""
