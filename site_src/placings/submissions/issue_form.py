"""The result in an issue that the ladder's form made. Its text is untrusted."""

import re

from placings.submissions.result import Result

# GitHub writes each field's label as a heading. The labels are in scaffold/starter/result-form.yml.
_HEADING = re.compile(r"^### +(.*?)\s*$", re.MULTILINE)
_BLANK = "_No response_"
_LIST_MARK = re.compile(r"^\s*(?:(\d{1,3})[.)]|[-*])\s+")
_BETWEEN_PARTNERS = re.compile(r",|\s&\s")


def result_in(body: str, opened_at: str) -> Result | None:
    """None if the issue is about something else. With no date, the game is dated `opened_at`."""
    _, *parts = _HEADING.split(body)
    texts = (text.strip().removeprefix(_BLANK) for text in parts[1::2])
    fields = dict(zip(parts[::2], texts, strict=True))
    if "Players" not in fields:
        return None
    lines = [line for line in fields["Players"].splitlines() if line.strip()]
    places = [mark[1] for mark in map(_LIST_MARK.match, lines) if mark and mark[1]]
    return Result(
        sides=[_partners(_LIST_MARK.sub("", line)) for line in lines],
        places=" ".join(places),
        date=fields.get("Date") or opened_at,
        scores=fields.get("Scores", ""),
        is_draw="[x]" in fields.get("Draw", "").lower(),
    )


def _partners(line: str) -> list[str]:
    """A phone offers `@name` for a GitHub account, and that is the same player as `name`."""
    names = (name.strip().removeprefix("@") for name in _BETWEEN_PARTNERS.split(line))
    return [name for name in names if name] or [line]
