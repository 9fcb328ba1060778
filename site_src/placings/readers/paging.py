"""What a page of an API's answer says about the pages after it."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from placings.errors import PlacingsError, Problem
from placings.support.wording import counted

# Names are compared in lower case, without punctuation.
_PAGING = re.compile(r"links|paging|pagination|pager|pageinfo|pages?|cursor")
_GROUP = re.compile(rf"{_PAGING.pattern}|(response)?meta(data)?|info|resultset|data|result")
_NEXT = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|href|path|cursor|token|offset|key|marker|id|range)"
    r"|nextpage(number)?|continuation(token)?|lastevaluatedkey"
)
_TARGET = re.compile(r"href|url|uri|link|path|cursor|token|after|offset|page|startingafter")
_CURSOR = re.compile(r"next|cursor|endcursor|after|offset|pagetoken")
_MORE = re.compile(r"has(more|next)(pages?|results|items|data)?|more(results|available)?")
_CUT_SHORT = re.compile(r"(is)?truncated")  # when false, it says nothing of other pages
_FAILURE = re.compile(r"errors?")
_OTHER_PAGE = re.compile(r"(self|first|prev|previous)(page)?(url|link)?")
_LAST = re.compile(r"islast(page)?|last(page)?")
_TOTAL = re.compile(
    r"(odata)?count|total(count|size|items|results|records|rows|elements|entries|hits|games|matches)?"
    r"|numrowstotal"
)
_PAGES = re.compile(r"(total|num|nb)pages|pagecount|lastpage")
_POSITION = re.compile(r"(current)?page(number)?|number|offset|skip|startat")
_SIZE = re.compile(r"limit|perpage|(page)?size|maxresults")

_ADDRESS = re.compile(r"(?i)(https?://|\.{0,2}/|[\w./-]*\?[^=]+=).*|[\w./-]+\.(jsonl?|csv)")
_DATE_OR_WORDS = re.compile(r"\d{4}-\d\d-\d\d|.*\s")
_LINK = re.compile(r'<([^>]*)>((?:[^<"]|"[^"]*")*)')
_REL_NEXT = re.compile(r"""(?i);\s*rel\s*=\s*(["'][^"']*)?(?<![\w-])next(?![\w-])""")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_RANGE = re.compile(r"(bytes)?\D*(\d{1,18})-(\d{1,18})/(\d{1,18}|\*)")


@dataclass
class Paging:
    """`more`, `totals` and `pages` name the fields that say so, and never quote a link."""

    items: int
    name: str = ""
    link: str | None = None
    more: str | None = None  # the field by which a page follows, with a link or without
    totals: dict[str, int] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)
    fields: frozenset[str] = frozenset()  # those about paging that the last page has too
    keys: frozenset[str] = frozenset()  # of the object around the games
    unknown: dict[str, Any] = field(default_factory=dict)  # the fields that we cannot account for
    is_explained: bool = False  # whether it says how it pages, by a link or a flag


def paging_of(
    envelope: Mapping[Any, Any], items: Sequence[Any], file: str = "", next_page: str | None = None
) -> Paging:
    """What the object around a list of games, or the headers, say about further pages.

    `next_page` is that setting.
    """
    lists = [_plain(key) for key, value in envelope.items() if value == items]
    own_totals = {form.format(key) for key in lists for form in ("total{}", "{}count", "num{}")}
    fields = list(_fields(envelope))
    names = {name for _, name, _ in fields}
    has_position = any(map(_POSITION.fullmatch, names))
    found, flags = Paging(len(items), file, keys=frozenset(envelope)), {}
    for path, name, value in fields:
        number = _number(value)
        if _MORE.fullmatch(name) and str(value).lower() in ("true", "false", "1", "0"):
            flags[path] = str(value).lower() in ("true", "1")
        elif _CUT_SHORT.fullmatch(name) and str(value).lower() in ("true", "1"):
            flags[path] = True
        elif _LAST.fullmatch(name) and isinstance(value, bool):
            flags[path] = not value
        elif number is not None and (_TOTAL.fullmatch(name) or name in own_totals):
            found.totals[path] = number
        elif number is not None and (_PAGES.fullmatch(name) or (name == "pages" and has_position)):
            found.pages[path] = number
    found.fields = frozenset([*flags, *found.totals, *found.pages])
    known = found.fields | {path for path, name, value in fields if _is_harmless(name, value)}
    found.unknown = dict(_unknown(envelope, known, items))
    found.is_explained = bool(flags) or any(
        _is_link_field(name) and not value for _, name, value in fields
    )
    # A last page may keep its cursor, for the games to come.
    if flags and not any(flags.values()):
        return found
    found.more = next((path for path in flags if flags[path]), None)
    if next_page and (values := _placeholders(next_page, envelope)) is not None:
        found.is_explained, found.link = True, _filled_in(next_page, values)
        found.more = "next_page" if found.link else found.more
        return found
    # `count` often counts one page alone.
    is_counted = bool(found.pages) or any("total" in path.lower() for path in found.totals)
    is_settled = is_counted or any("next" in name and not value for _, name, value in fields)
    for path, name, value in fields:
        if _is_link_field(name) and isinstance(value, str) and _ADDRESS.fullmatch(value):
            found.link, found.more = value, path
            break
        if _is_cursor(path, name, value, is_settled):
            found.more = found.more or path
    if has_position and not (flags or is_counted or any("next" in name for name in names)):
        full = (p for p, name, value in fields if _SIZE.fullmatch(name) and value == len(items))
        found.more = found.more or next(full, None)
    return found


def _is_link_field(name: str) -> bool:
    return name == "next" or bool(_NEXT.fullmatch(name))


def _is_harmless(name: str, value: Any) -> bool:
    """Whether it gives this page's place or size, or links to this page or an earlier one."""
    if _CUT_SHORT.fullmatch(name):
        return not value
    if _POSITION.fullmatch(name) or _SIZE.fullmatch(name):
        return _number(value) is not None
    return bool(_OTHER_PAGE.fullmatch(name) and _ADDRESS.fullmatch(str(value)))


def _unknown(
    group: Mapping[Any, Any], known: Set[str], items: Sequence[Any], prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    """The path and value of each field that is neither `known`, nor empty, nor the games."""
    for key, value in group.items():
        path = f"{prefix}{key}"
        if isinstance(value, dict) and (_GROUP.fullmatch(_plain(key)) or items in value.values()):
            yield from _unknown(value, known, items, f"{path}.")
        elif (value or value is False) and path not in known and value != items:
            yield path, value


def _placeholders(template: str, envelope: Mapping[Any, Any]) -> dict[str, Any] | None:
    """The value at each `{path}`. None if the envelope lacks one, as a mistyped one would."""
    values = {}
    for path in _PLACEHOLDER.findall(template):
        value: Any = envelope
        for key in [path] if path in envelope else path.split("."):
            if value is not None and not (isinstance(value, Mapping) and key in value):
                return None
            value = None if value is None else value[key]
        values[path] = value
    return values


def _filled_in(template: str, values: Mapping[str, Any]) -> str | None:
    """Fill in the template of the next page's address; None at the last page.

    A placeholder by itself is an address, and any other a part of one.
    """
    if any(value is None or value is False or value == "" for value in values.values()):
        return None
    if whole := _PLACEHOLDER.fullmatch(template):
        return str(values[whole[1]])
    return _PLACEHOLDER.sub(lambda found: quote(str(values[found[1]]), safe=""), template)


def unaccounted(pages: Sequence[Paging], ignore: Iterable[str]) -> list[str]:
    """The last page's fields that could mean that more follow, or that the server failed."""
    first, last = pages[0], pages[-1]
    if len(pages) == 1:
        doubtful = [] if last.is_explained else list(last.unknown)
    elif last.items:
        doubtful = [path for path in last.unknown if path not in first.unknown]
    else:
        doubtful = [
            path for path, value in last.unknown.items() if value != first.unknown.get(path)
        ]
    failures = [p for p, value in last.unknown.items() if value and _FAILURE.fullmatch(_plain(p))]
    passed = set(map(_plain, ignore))
    return [
        path
        for path in dict.fromkeys([*doubtful, *failures])
        if passed.isdisjoint(map(_plain, [path, path.partition(".")[0]]))
        and not (last.link and path == last.more)
    ]


def _is_cursor(path: str, name: str, value: Any, is_settled: bool) -> bool:
    if value in (None, "", "0", 0, -1, [], {}):
        return False
    if _NEXT.fullmatch(name):
        return True
    # The other names may mean something else, such as the date of the next round.
    if is_settled or not _CURSOR.fullmatch(name):
        return False
    if name == "offset":
        return isinstance(value, str) and not re.fullmatch(r"[\d:+-]+|Z", value)
    if name == "after" and "." not in path:
        return False
    if "." in path and _PAGING.fullmatch(_plain(path.split(".")[-2])):
        return True
    return isinstance(value, str | int) and not _DATE_OR_WORDS.match(str(value))


def _fields(group: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, str, Any]]:
    """The path, plain name and value of each field that may be about paging."""
    for key, value in group.items():
        path, name = f"{prefix}{key}", _plain(key)
        if name == "links" and isinstance(value, list):
            value = {link.get("rel"): link for link in value if _is_link(link)}
        if not isinstance(value, dict):
            yield path, name, value
        elif _GROUP.fullmatch(name):
            yield from _fields(value, f"{path}.")
        elif _OTHER_PAGE.fullmatch(name):
            yield path, name, value.get("href")
        elif _is_link_field(name):
            targets = [value[inner] for inner in value if _TARGET.fullmatch(_plain(inner))]
            # A bare `next` with fields of its own is a fixture, whose `url` is no page.
            if name != "next" or prefix or len(targets) == len(value):
                yield from ((path, "nextpage", target) for target in targets or [value])


def _is_link(link: Any) -> bool:
    return isinstance(link, dict) and isinstance(link.get("rel"), str)


def _plain(key: object) -> str:
    return re.sub(r"(?i)^x-(wp-|pagination-)?|[\W_]", "", str(key)).lower()


def _number(value: Any) -> int | None:
    is_whole = isinstance(value, int | str) and re.fullmatch(r"[0-9]{1,18}", str(value))
    return int(value) if is_whole else None


def with_headers(body: Paging, headers: Mapping[str, str], status: int) -> Paging:
    """Adds what a response's headers say."""
    found = paging_of(headers, range(body.items))
    for target, parameters in _LINK.findall(headers.get("Link", "")):
        if _REL_NEXT.search(parameters):
            found.link, found.more = target.strip(), "Link"
    if span := _RANGE.fullmatch(headers.get("Content-Range", "")):
        unit, start, end, total = span.groups()
        if total == "*":
            # With no total, a round number of rows is the one trace of a server's cap.
            is_part = bool(unit) or (int(end) + 1 - int(start)) % 100 == 0
        else:
            is_part = int(end) + 1 < int(total) or bool(unit and int(start))
            found.totals |= {} if unit else {"Content-Range": int(total)}
        found.more = found.more or ("Content-Range" if is_part else None)
    elif status == 206:
        found.more = found.more or "206 Partial Content"
    link, more = found.link or body.link, found.more or body.more
    totals, pages = body.totals | found.totals, body.pages | found.pages
    return replace(body, link=link, more=more, totals=totals, pages=pages)


def shortfall(pages: Sequence[Paging], items: int) -> str | None:
    """Why `items` from these pages, in the order of reading, are not all that there are."""
    # Each count as first given: games may have come in since.
    for path, total in ChainMap(*(page.totals for page in pages)).items():
        if total > items:
            return f"`{path}` is {total:,}, against {counted(items, 'item')}"
    if pages[-1].more:
        return f"`{pages[-1].more}` shows that more follow"
    for path, count in ChainMap(*(page.pages for page in pages)).items():
        if count > len(pages):
            return f"`{path}` is {count:,}, against {counted(len(pages), 'page')}"
    return None


def check_saved(saved: Iterable[Paging]) -> None:
    """Saved pages are whole if the last is among them and they add up."""
    answers = defaultdict(list)
    for page in sorted(saved, key=lambda page: not page.more):
        answers[page.fields].append(page)
    for pages in answers.values():
        if reason := shortfall(pages, sum(page.items for page in pages)):
            message = f"is only a part of the games: {reason}"
            fix = (
                "Give the API's address, or save every page in one folder and give that."
                " If these are all the games, remove the field."
            )
            raise PlacingsError(Problem(message, pages[0].name, fix=fix))
