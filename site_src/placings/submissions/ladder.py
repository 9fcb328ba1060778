"""Answering an issue that reports a result: with its fault, with its effect, or by adding it."""

import re
from hashlib import sha256
from pathlib import Path

import msgspec

from placings.arena import Arena
from placings.errors import PlacingsError, Problem
from placings.publish.built_site import Outline
from placings.publish.changes import described
from placings.publish.summary import as_code, change_blocks, error_blocks
from placings.submissions import adding
from placings.submissions.github import Comment, Event, Issue, Repository
from placings.submissions.issue_form import result_in
from placings.support.files import path_from
from placings.support.report import Report

_APPROVE = "/approve"
_APPROVAL = re.compile(rf"^ *{_APPROVE}\b", re.IGNORECASE | re.MULTILINE)
_BOT = "github-actions[bot]"
_MARK = "<!-- placings checked "
_LONGEST_REPLY = 60_000  # GitHub refuses 65,537 characters


def answer(event: Event, arena: Arena, repository: Repository) -> str:
    """Act on the event, and say what was done. At most one file is added, named for the issue."""
    issue, comment = event.issue, event.comment
    result = result_in(issue.body or "", issue.created_at)
    if result is None or issue.pull_request is not None or issue.state != "open":
        return "This is no open report of a result."
    if comment and not _APPROVAL.search(comment.body or ""):
        return "This comment is no approval."
    if comment and not (comment.user and repository.may_write(comment.user)):
        repository.reply(issue, "Only someone with write access can approve a result.")
        return "Refused an approval without write access."

    game_id = f"issue-{issue.number}"
    path = adding.destination(arena, game_id)
    if path.stem != game_id:
        fix = "Give each game a file: list a folder under `games`."
        raise PlacingsError(Problem("names no folder", field="games", fix=fix))
    if path.exists():
        said = f"This issue's game is in {as_code(_in_repository(path))}. Correct it there."
        _finish(issue, said, repository, is_approved=bool(comment))
        return "The game had been added already."

    games = arena.read_games(Report())
    before = arena.boards(games, Report())[0]
    try:
        addition = adding.checked(arena, games, result, game_id)
    except PlacingsError as error:
        blocks = ["### This result cannot be added", *error_blocks(error)]
        _reply(issue, [*blocks, "Edit the issue, and it will be checked again."], repository)
        return "Replied with the fault."

    if not (comment and _was_shown_before(comment, issue, repository)):
        outline = msgspec.json.decode(msgspec.json.encode(before.document), type=Outline)
        blocks = [
            "The result had not been shown as it now stands, so it is not yet approved."
            if comment
            else "The result can be read. This is what it would change.",
            *change_blocks(addition.changes, addition.board, outline),
            f"To publish it, someone with write access comments `{_APPROVE}`.",
        ]
        _reply(issue, blocks, repository)
        return "Replied with how the board would move."

    adding.save(addition, path, arena)
    message = f"Add the game of #{issue.number}"
    try:
        repository.add_file(_in_repository(path), addition.own_file, message)
    except PlacingsError as error:
        repository.reply(
            issue, "\n\n".join(["### It could not be committed", *error_blocks(error)])
        )
        raise
    said = f"Added {described(addition.game, as_code)}. The board is being published."
    _finish(issue, said, repository, is_approved=True)
    return f"Added {path}."


def _mark(issue: Issue) -> str:
    """A hidden line that says which text of the issue a reply is about."""
    return f"{_MARK}{sha256((issue.body or '').encode()).hexdigest()} -->"


def _reply(issue: Issue, blocks: list[str], repository: Repository) -> None:
    repository.reply(issue, "\n\n".join([_mark(issue), *blocks])[:_LONGEST_REPLY])


def _was_shown_before(approval: Comment, issue: Issue, repository: Repository) -> bool:
    """Whether the last check that the approver could have read was of the issue as it now is."""
    checks = [
        comment.body or ""
        for comment in repository.comments(issue)
        if comment.id < approval.id and comment.user and comment.user.login == _BOT
    ]
    checks = [body for body in checks if body.startswith(_MARK)]
    return bool(checks) and checks[-1].startswith(_mark(issue))


def _finish(issue: Issue, said: str, repository: Repository, is_approved: bool) -> None:
    """An approval publishes again even if the game is there, in case the last run was cut short."""
    if is_approved:
        repository.publish()
    repository.reply(issue, said)
    repository.close(issue)


def _in_repository(path: Path) -> str:
    """A workflow runs at the top of its checkout."""
    return path_from(Path(), path).as_posix()
