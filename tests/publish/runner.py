"""Runs a workflow with act, without Docker. GitHub's own actions have stand-ins in `actions/`.

act ignores `permissions`, `concurrency` and an event's filters, such as `types` and `branches`.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import yaml
from uv import find_uv_bin

from tests.arenas import shell
from tests.programs import program

STAND_INS = Path(__file__).with_name("actions")
REPOSITORY = "owner/arena"
TOKEN = "the-token-of-the-run"
# The tests' own environment, and that of a real runner around them.
HIDDEN = re.compile(r"(UV|PIP)_CONSTRAINT|VIRTUAL_ENV|(GITHUB|GH|RUNNER|ACTIONS|INPUT|DOCKER)_.*")


class Runner:
    """Runs the file `workflow`, as committed in the local git repository `origin`.

    It writes under `folder`. Runners with different folders can run at the same time.
    `api_url` is the steps' GITHUB_API_URL. `pages` is a `PagesHost` to deploy to; with one, a
    step's `time.sleep` moves that host's clock and takes no time. Give either or both.
    `repositories` has the local folder of each other "owner/name" that is used or checked out.
    """

    def __init__(self, folder, origin, workflow, *, api_url=None, pages=None, repositories=()):
        self.act = program("act")
        self.folder, self.origin, self.workflow, self.pages = folder, origin, workflow, pages
        self.api_url = api_url or f"{pages.origin}/api"
        self.server_url = f"https://{urlsplit(self.api_url).netloc}"  # only named, never asked
        self.repositories = dict(repositories)
        self.secrets, self.env = {"GITHUB_TOKEN": TOKEN}, {}
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, event="push", payload=None):
        """Whether a new run, of the origin's latest commit, passes."""
        self._run = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        self._event, self._attempt = event, 0
        self._id = int.from_bytes(os.urandom(4))
        shell(self._run, "git", "clone", "-q", self.origin, "commit")
        (self._run / "event.json").write_text(json.dumps(payload or {}))
        (self._run / "artifacts").mkdir()
        for name, folder in (self.repositories | {REPOSITORY: self.origin}).items():
            link = self._run / "repositories" / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(folder)
        return self.rerun()

    def rerun(self):
        """Whether the last run passes when all its jobs run again, on the same commit.

        Sets `log`, what the steps printed, `summary`, and `jobs`, the ids of the jobs that ran.
        """
        self._attempt += 1
        self._kept = self._run / f"attempt-{self._attempt}"
        self._kept.mkdir()
        done = subprocess.run(
            self._command(),
            cwd=self._run / "commit",
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        (self._kept / "act.log").write_text(done.stdout, encoding="utf-8")
        self.log, self.summary, self.jobs = "", "", set()
        for line in filter(None, done.stdout.split("\n")):
            entry = json.loads(line) if line.startswith("{") else {"msg": line, "raw_output": True}
            if entry.get("command") == "summary":
                self.summary += entry["content"]
            elif entry.get("raw_output") or entry["level"] in ("warning", "error"):
                self.log += entry["msg"].rstrip("\r\n") + "\n"
            if entry.get("jobResult") in ("success", "failure"):
                self.jobs.add(entry["jobID"])
        return done.returncode == 0

    @property
    def workspace(self):
        """The folder that the last attempt's one job checked out into."""
        (workspace,) = self._kept.glob("*/workspace")
        return workspace

    @property
    def artifacts(self):
        """The names of what the run has uploaded, in all its attempts."""
        return sorted(folder.name for folder in self._run.glob("artifacts/*/*"))

    def versions(self):
        """What was installed beside the placings that ran last."""
        versions = json.loads((self._run / "versions.json").read_text())
        return {re.sub(r"[_.]", "-", name.lower()): version for name, version in versions.items()}

    def _command(self):
        command = [self.act, self._event, "--workflows", self.workflow, "--json"]
        command += ["--eventpath", self._run / "event.json"]
        command += ["--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"]
        command += ["--action-offline-mode", "--no-cache-server", "--no-skip-checkout"]
        command += ["--action-cache-path", self._run / "act", "--rm"]
        github = {
            "GITHUB_API_URL": self.api_url,
            "GITHUB_GRAPHQL_URL": f"{self.api_url}/graphql",
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": self._id,
            "GITHUB_RUN_ATTEMPT": self._attempt,
        }
        command += [f"--env={name}={value}" for name, value in (github | self.env).items()]
        command += [f"--secret={name}={value}" for name, value in self.secrets.items()]
        actions = dict(self._actions(self._run / "commit" / self.workflow))
        return command + [f"--local-repository={uses}={folder}" for uses, folder in actions.items()]

    def _actions(self, file):
        """Each action that `file` uses, and its folder. act would fetch any other, even offline."""
        document = yaml.safe_load(file.read_text(encoding="utf-8"))
        for job in document["jobs"].values() if "jobs" in document else [document["runs"]]:
            for uses in filter(None, (step.get("uses") for step in job["steps"])):
                name = uses.partition("@")[0]
                if uses.startswith("./"):
                    folder = self._run / "commit" / uses
                else:
                    folder = self.repositories.get(name, STAND_INS / name.rpartition("/")[2])
                    assert (folder / "action.yml").exists(), f"{uses} has no stand-in"
                    yield uses, folder
                yield from self._actions(folder / "action.yml")

    def _environment(self):
        """act's environment, which the steps inherit."""
        own = {
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self._run}/no-docker",
            # Unlike GitHub, act gives the steps a terminal.
            "NO_COLOR": "1",
            "TERM": "dumb",
            "UV_NO_PROGRESS": "1",
            "PYTHONPATH": STAND_INS,
            "STAND_IN_ARTIFACTS": self._run / "artifacts",
            "STAND_IN_KEPT": self._kept,
            "STAND_IN_REPOSITORIES": self._run / "repositories",
            "STAND_IN_UV": find_uv_bin(),
            "STAND_IN_VERSIONS": self._run / "versions.json",
        }
        if self.pages:
            own |= {"STAND_IN_SITE": self.pages.url, "STAND_IN_CLOCK": self.pages.clock}
        return {name: os.environ[name] for name in os.environ if not HIDDEN.fullmatch(name)} | own
