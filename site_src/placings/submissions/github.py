"""The few calls of GitHub's REST API that a ladder makes, from inside a workflow."""

import os
from base64 import b64encode
from collections.abc import Container
from pathlib import Path
from urllib.parse import quote

import msgspec
import requests
from urllib3 import Retry

from placings.errors import PlacingsError, Problem

_TIMEOUT = 30


class User(msgspec.Struct):
    login: str


class Comment(msgspec.Struct):
    id: int
    user: User | None = None  # None once the account is deleted
    body: str | None = None


class Issue(msgspec.Struct):
    number: int
    state: str
    created_at: str
    body: str | None = None
    pull_request: dict[str, object] | None = None


class Event(msgspec.Struct):
    """The payload of an `issues` or `issue_comment` event."""

    issue: Issue
    comment: Comment | None = None


class Repository:
    """The repository that the workflow runs in, reached with the workflow's own token."""

    def __init__(self) -> None:
        api, name, token = map(_variable, ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN"))
        self._root = f"{api}/repos/{name}"
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {token}"
        self._session.headers["Accept"] = "application/vnd.github+json"
        # 409 is the answer to the loser when two games are committed at once.
        retry = Retry(6, status_forcelist=(409, 502, 503), backoff_factor=0.3, backoff_jitter=0.5)
        self._session.mount(api, requests.adapters.HTTPAdapter(max_retries=retry))

    def may_write(self, user: User) -> bool:
        path = f"collaborators/{quote(user.login, safe='')}/permission"
        answer = self._call("GET", path, tolerated=(404,))
        return answer.ok and answer.json().get("permission") in ("admin", "write")

    def comments(self, issue: Issue) -> list[Comment]:
        """The issue's comments, oldest first."""
        found: list[Comment] = []
        page = 1
        while True:
            answer = self._call("GET", f"issues/{issue.number}/comments?per_page=100&page={page}")
            found += msgspec.json.decode(answer.content, type=list[Comment])
            if "next" not in answer.links:
                return found
            page += 1

    def reply(self, issue: Issue, markdown: str) -> None:
        self._call("POST", f"issues/{issue.number}/comments", {"body": markdown})

    def close(self, issue: Issue) -> None:
        self._call("PATCH", f"issues/{issue.number}", {"state": "closed"})

    def add_file(self, path: str, content: bytes, message: str) -> None:
        """Commit a new file to the default branch. One that is there already is left as it is."""
        address = f"contents/{quote(path)}"
        body = {"message": message, "content": b64encode(content).decode()}
        if not self._call("PUT", address, body, tolerated=(422,)).ok:
            self._call("GET", address)  # 422 has other causes, which must not pass for success

    def publish(self) -> None:
        """Start the leaderboard's workflow, which a commit by a workflow does not."""
        self._call("POST", "dispatches", {"event_type": "games"})

    def _call(
        self, method: str, path: str, body: object = None, tolerated: Container[int] = ()
    ) -> requests.Response:
        url = f"{self._root}/{path}"
        try:
            answer = self._session.request(method, url, json=body, timeout=_TIMEOUT)
            if answer.ok or answer.status_code in tolerated:
                return answer
            failure = f"GitHub answered {answer.status_code}"
        except requests.RequestException:
            failure = "GitHub cannot be reached, or kept refusing"
        fix = "Check the workflow's permissions, and that it may commit to the default branch."
        raise PlacingsError(Problem(failure, f"{method} {path}", fix=f"{fix} Then run it again."))


def read_event() -> Event:
    try:
        payload = Path(_variable("GITHUB_EVENT_PATH")).read_bytes()
        return msgspec.json.decode(payload, type=Event)
    except (OSError, msgspec.DecodeError):
        fix = "Run this on an `issues` or `issue_comment` event."
        problem = Problem("is not an issue's event", field="GITHUB_EVENT_PATH", fix=fix)
        raise PlacingsError(problem) from None


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    fix = "This command is for the workflow that `placings init --ladder` writes."
    raise PlacingsError(Problem("is not set", field=name, fix=fix))
