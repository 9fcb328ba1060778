"""A stand-in for GitHub Actions. Shell steps really run; GitHub's own actions are imitated."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import yaml
from uv import find_uv_bin

from tests.arenas import shell
from tests.folders import fill
from tests.pages_host import uploaded

# Loaded by each Python that a step starts. Sleeping moves the host's clock and takes no time.
SITECUSTOMIZE = """
import atexit, json, os, sys, time
from pathlib import Path

clock, monotonic = Path(os.environ["HOST_CLOCK"]), time.monotonic
time.monotonic = lambda: monotonic() + float(clock.read_text())
time.sleep = lambda seconds: clock.write_text(str(float(clock.read_text()) + seconds))

@atexit.register
def record_versions():
    if "placings.cli" in sys.modules:
        from importlib.metadata import distributions
        versions = {package.name: package.version for package in distributions()}
        Path(os.environ["VERSIONS"]).write_text(json.dumps(versions))
"""


class Failed(Exception):
    pass


def evaluate(expression, context):
    """Enough of GitHub's expressions for these workflows. A name with no value is empty."""
    operators = {"&&": " and ", "||": " or ", "!": " not ", "true": "True", "false": "False"}

    def translated(token):
        if token[0].startswith("'"):
            return token[0]
        return operators.get(token[0]) or repr(context.get(token[0], ""))

    code = re.sub(r"'.*?'|&&|\|\||!(?!=)|\w+\.[\w.-]+|true|false", translated, expression)
    return eval(code.strip(), {"startsWith": str.startswith})


def expand(value, context):
    def text(value):
        return json.dumps(value) if isinstance(value, bool) else str(value)

    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: text(evaluate(found[1], context)), text(value))


def expand_all(values, context):
    return {name: expand(value, context) for name, value in (values or {}).items()}


class Runner:
    """Runs `workflow` for the repository `origin`. `checkouts` and `action` are local folders."""

    def __init__(self, folder, workflow, origin, pages, action, checkouts):
        self.workflow, self.origin, self.pages = workflow, origin, pages
        self.action, self.checkouts = action, checkouts
        self.home, self.workspace = folder / "job", folder / "job/workspace"
        self.python = fill(folder / "python", {"sitecustomize.py": SITECUSTOMIZE})
        (self.python / "versions.json").unlink(missing_ok=True)  # an earlier runner's
        self.secrets, self.run_id = {}, 0
        self.deploys = "work"  # or "fail", or "do nothing"

    def start(self, event="push", **inputs):
        """Whether a new run passes."""
        self.run_id, self.attempt, self.artifacts = self.run_id + 1, 0, []
        self.context = {"github.event_name": event, "github.run_id": self.run_id}
        self.context |= {f"secrets.{name}": value for name, value in self.secrets.items()}
        for name, value in inputs.items():
            assert name in self.workflow[True]["workflow_dispatch"]["inputs"]  # YAML's `on`
            self.context[f"inputs.{name}"] = value
        return self.rerun("all")

    def rerun(self, jobs):
        """Whether the run passes when "all" its jobs, or the "failed" ones, run again."""
        self.attempt, self.log = self.attempt + 1, ""
        self.passed = set() if jobs == "all" else self.passed
        context = self.context | {"github.run_attempt": self.attempt}
        for name, job in self.workflow["jobs"].items():
            if name not in self.passed and evaluate(job.get("if", "true"), context):
                try:
                    self._job(job, dict(context))
                except Failed as error:
                    self.log += str(error)
                    return False
                self.passed.add(name)
        return True

    def summary(self):
        return (self.home / "summary.md").read_text(encoding="utf-8")

    def versions(self):
        """What was installed beside the placings that ran last."""
        versions = json.loads((self.python / "versions.json").read_text())
        return {re.sub(r"[_.]", "-", name.lower()): version for name, version in versions.items()}

    def _job(self, job, context):
        shutil.rmtree(self.home, ignore_errors=True)
        for name in ("workspace", "temp", "bin"):
            (self.home / name).mkdir(parents=True)
        self.permissions = job.get("permissions", self.workflow["permissions"])
        own = expand_all(self.workflow.get("env"), context)
        context |= {f"env.{name}": value for name, value in own.items()}
        hidden = ("UV_CONSTRAINT", "PIP_CONSTRAINT", "VIRTUAL_ENV")
        env = {name: value for name, value in os.environ.items() if name not in hidden} | {
            "PATH": f"{self.home / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "UV_TOOL_DIR": self.home / "tools",
            "UV_TOOL_BIN_DIR": self.home / "bin",
            "RUNNER_TEMP": self.home / "temp",
            "GITHUB_STEP_SUMMARY": self.home / "summary.md",
            "GITHUB_OUTPUT": self.home / "output",
            "PYTHONPATH": self.python,
            "PYTHONPYCACHEPREFIX": self.python / "cache",  # outlives the job's installs
            "HOST_CLOCK": self.pages.clock,
            "VERSIONS": self.python / "versions.json",
        }
        self._steps(job["steps"], context, env | own)

    def _steps(self, steps, context, env):
        for step in steps:
            if not evaluate(step.get("if", "true"), context):
                continue
            step_env = env | expand_all(step.get("env"), context)
            given = expand_all(step.get("with"), context)
            if "run" in step:
                outputs = self._shell(step["run"], step_env)
            elif "/placings@" in step["uses"]:
                outputs = self._composite(given, context, step_env)
            else:
                name = re.search(r"/(.*)@", step["uses"])[1].replace("-", "_")
                outputs = getattr(self, f"_{name}")(given)
            for name, value in (outputs or {}).items():
                context[f"steps.{step.get('id')}.outputs.{name}"] = value

    def _shell(self, script, env):
        assert "${{" not in script, "an expression in a script would be read as shell code"
        output = Path(env["GITHUB_OUTPUT"])
        output.write_text("")
        command = ["bash", "-ec", script]
        done = subprocess.run(command, cwd=self.workspace, env=env, capture_output=True, text=True)
        self.log += done.stdout + done.stderr
        if done.returncode:
            raise Failed(f"Exit code {done.returncode}")
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def _composite(self, given, context, env):
        action = yaml.safe_load((self.action / "action.yml").read_text())
        inputs = {name: spec["default"] for name, spec in action["inputs"].items()} | given
        inner = {name: value for name, value in context.items() if name.startswith("github.")}
        inner |= {f"inputs.{name}": value for name, value in inputs.items()}
        inner |= {"github.action_repository": "owner/placings", "github.action_ref": "v9"}
        own = {"GITHUB_ACTION_PATH": self.action, "GITHUB_SERVER_URL": "https://git.test"}
        self._steps(action["runs"]["steps"], inner, env | own)

    def _checkout(self, given):
        if "repository" in given:
            shutil.copytree(self.checkouts[given["repository"]], self.workspace / given["path"])
        else:
            shell(self.workspace, "git", "clone", "-q", self.origin, ".")

    def _setup_uv(self, given):
        (self.home / "bin/uv").symlink_to(find_uv_bin())

    def _configure_pages(self, given):
        return {"base_url": self.pages.url}

    def _upload_pages_artifact(self, given):
        files = uploaded(self.workspace / given.get("path", "_site"))
        self.artifacts.append((given.get("name", "github-pages"), files))

    def _deploy_pages(self, given):
        assert (self.permissions["pages"], self.permissions["id-token"]) == ("write", "write")
        wanted = given.get("artifact_name", "github-pages")
        found = [files for name, files in self.artifacts if name == wanted]
        if len(found) != 1:
            raise Failed(f"The run has {len(found)} artifacts named {wanted}")
        if self.deploys == "fail":
            raise Failed("The deploy failed")
        if self.deploys == "work":
            self.pages.files = found[0]
        return {"page_url": f"{self.pages.url}/"}
