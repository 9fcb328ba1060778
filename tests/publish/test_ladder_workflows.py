"""A ladder from `init` to its live site, with both of its workflows run by act."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.arenas import commit_all, run, shell
from tests.github_api import form, serving_github
from tests.platforms import posix
from tests.publish.runner import REPOSITORY, Runner

pytest_plugins = ["tests.pages_host"]


@posix
@pytest.mark.packaging
def test_results_are_reported_corrected_approved_and_published(tmp_path, repository, pages_host):
    origin = tmp_path / "ladder"
    run(tmp_path, "init", "ladder", "--ladder", "--from", "git+https://git.test/placings@main")
    source = f"git+{repository.folder.as_uri()}@{repository.commit}"
    for workflow in origin.glob(".github/workflows/*.yml"):
        text = workflow.read_text().replace("git+https://git.test/placings@main", source)
        workflow.write_text(text)
    commit_all(origin)
    publisher = Runner(
        tmp_path / "publish", origin, ".github/workflows/leaderboard.yml", pages=pages_host
    )

    with serving_github(origin) as github:

        def handle(event):
            folder = tmp_path / f"issue-{event[1]['issue']['number']}"
            runner = Runner(folder, origin, ".github/workflows/result.yml", api_url=github.url)
            assert runner.start(*event), runner.log

        def live_winners():
            assert github.dispatches, "nothing asked for a deploy"
            assert publisher.start("repository_dispatch", {"action": github.dispatches.pop()})
            games = map(json.loads, pages_host.files["api/games.jsonl"].splitlines())
            return [game["seats"][0]["player"] for game in games]

        handle(github.open(form("ash\nelm", "eleven-3")))
        assert "eleven" in github.last_reply(1)
        handle(github.edit(1, form("ash\nelm", "11-3")))
        handle(github.comment(1, "stranger", "/approve"))
        assert github.dispatches == []
        handle(github.comment(1, "owner", "/approve"))
        assert live_winners() == ["ash"]
        assert f"/{REPOSITORY}/issues/new?template=result.yml" in str(
            pages_host.files["index.html"]
        )

        names = ["\"'; $(touch trap) `touch trap`", "${{ github.token }} ../../x"]
        with ThreadPoolExecutor() as pool:
            list(pool.map(handle, [github.open(form(f"{name}\nelm")) for name in names]))
            github.conflicts = 1
            list(pool.map(handle, [github.comment(n, "owner", "/approve") for n in (2, 3)]))
        pages_host.wait()
        assert live_winners() == ["ash", *names]

    assert list(tmp_path.rglob("trap")) == []
    added = shell(origin, "git", "diff", "--name-only", "HEAD~3").split()
    assert added == [f"games/issue-{number}.json" for number in (1, 2, 3)]
