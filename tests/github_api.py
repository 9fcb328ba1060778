"""A loopback server with the part of GitHub's REST API that a ladder uses."""

import json
import re
import threading
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.arenas import commit_all
from tests.folders import fill

BOT = "github-actions[bot]"
PERMISSIONS = {"owner": "admin", "helper": "write", "triager": "read"}


def form(players, scores="", date="", draw=False):
    """An issue's text, as GitHub writes it from the form's answers."""
    answers = {"Players": players, "Scores": scores, "Date": date}
    answers["Draw"] = f"- [{'X' if draw else ' '}] The game was a draw"
    return "\n\n".join(f"### {key}\n\n{text or '_No response_'}" for key, text in answers.items())


class GitHub(ThreadingHTTPServer):
    """`open`, `edit` and `comment` act as a person, and give the event's name and payload."""

    def __init__(self, repository):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.repository = f"http://127.0.0.1:{self.server_port}", repository
        self.issues, self.comments, self.dispatches = {}, {}, []
        self.conflicts = 0  # this many commits are refused first, as when another lands at once
        self.lock = threading.Lock()

    def open(self, body):
        number = len(self.issues) + 1
        self.issues[number] = {"number": number, "state": "open", "body": body}
        self.issues[number]["created_at"] = f"2026-10-01T12:{number:02}:00Z"
        self.comments[number] = []
        return "issues", {"action": "opened", "issue": dict(self.issues[number])}

    def edit(self, number, body):
        self.issues[number]["body"] = body
        return "issues", {"action": "edited", "issue": dict(self.issues[number])}

    def comment(self, number, login, body):
        comment = {"id": len(self.comments[number]) + 1, "user": {"login": login}, "body": body}
        self.comments[number].append(comment)
        payload = {"action": "created", "issue": dict(self.issues[number]), "comment": comment}
        return "issue_comment", payload

    def last_reply(self, number):
        return [c["body"] for c in self.comments[number] if c["user"]["login"] == BOT][-1]

    def answer(self, method, path, body):
        request = f"{method} {re.sub('^/repos/[^/]+/[^/]+/', '', path)}"
        if found := re.fullmatch(r"GET collaborators/(.*)/permission", request):
            return 200, {"permission": PERMISSIONS.get(found[1], "read")}
        if found := re.fullmatch(r"GET issues/(\d+)/comments\?.*", request):
            return 200, self.comments[int(found[1])]
        if found := re.fullmatch(r"POST issues/(\d+)/comments", request):
            return 201, self.comment(int(found[1]), BOT, body["body"])[1]["comment"]
        if found := re.fullmatch(r"PATCH issues/(\d+)", request):
            self.issues[int(found[1])] |= body
            return 200, {}
        if found := re.fullmatch(r"GET contents/(.*)", request):
            return (200 if (self.repository / unquote(found[1])).exists() else 404), {}
        if found := re.fullmatch(r"PUT contents/(.*)", request):
            return self._commit(unquote(found[1]), b64decode(body["content"])), {}
        if request == "POST dispatches":
            self.dispatches.append(body["event_type"])
            return 200, {}
        return 404, {}

    def _commit(self, path, content):
        if self.conflicts:
            self.conflicts -= 1
            return 409
        if (self.repository / path).exists():
            return 422
        commit_all(fill(self.repository, {path: content}))
        return 201


class _Handler(BaseHTTPRequestHandler):
    def _respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = 401, {}
        if self.headers.get("Authorization", "").startswith("Bearer "):
            with self.server.lock:
                status, answer = self.server.answer(
                    self.command, self.path, json.loads(sent or "0")
                )
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = do_PATCH = _respond

    def log_message(self, *details):
        pass


@contextmanager
def serving_github(repository):
    with GitHub(repository) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
