"""The method pages: Markdown from `content/`, run through Jinja and then converted."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple
from unicodedata import normalize

import pyromark
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from placings.errors import PlacingsError, Problem
from placings.site.api import File
from placings.site.pages.context import Pages
from placings.site.theme import Theme, content_address

_READING_ORDER = (
    *("index", "sides", "refits", "change", "results", "ranges", "effects", "strengths"),
    *("elo", "costs", "harvest", "limitations", "verify"),
)
# Drawn at random, so that no name can pass for a slot.
_MARK = f"z{token_hex(8)}z"
_SLOT = re.compile(rf"{_MARK}(\d+)z")
_HEADING = re.compile(r"<(h[1-6])>(.*?)</\1>", re.DOTALL)
_TITLE = re.compile(r"<h1[^>]*>(.*?)</h1>", re.DOTALL)


class Article(NamedTuple):
    address: str
    title: str
    html: Markup


def method_pages(pages: Pages) -> Iterator[File]:
    """Each page, with links to the others. One with a tab of its own is not among those."""
    articles = list(_articles(pages))
    with_tab = {tab.address for tab in pages.tabs} - {"method/"}
    in_sequence = [article for article in articles if article.address not in with_tab]
    next_of = dict(pairwise(in_sequence))
    for article in articles:
        yield pages.page(
            article.address,
            "method.html",
            article=article,
            articles=in_sequence,
            following=next_of.get(article),
        )


def _articles(pages: Pages) -> Iterator[Article]:
    """The pages as HTML. One that comes out empty is about an unused feature, and is left out."""
    theme = pages.theme
    for address, file in _files(theme).items():
        stem, name, values = file.stem, f"content/{file.name}", _HeldValues()
        environment = theme.environment.overlay(finalize=values.hold_back)
        with theme.located_errors(name):
            source = environment.get_template(name).render(pages.context(address.count("/")))
            html = pyromark.html(source, options=pyromark.Options.ENABLE_TABLES)
            html = _with_heading_ids(values.put_back(html))
            html.encode()  # half of a character fails here, where its page is known
        if theme.is_from_arena(file):
            # Other boards may lack a page that the main one has.
            html = theme.links.resolved(html, file, pages.path + address, check=not pages.path)
        if source.strip() or address in ("method/", *theme.navigation):
            heading = _TITLE.search(html)
            if not heading:
                html = f"<h1>{escape(stem)}</h1>{html}"
            title = _text_of(heading[1]) if heading else stem
            yield Article(address, title, Markup(html))


def _with_heading_ids(html: str) -> str:
    """Give each heading an id to link to: `The scale` gets `the-scale`, and a repeat adds `_1`."""
    uses = Counter[str]()

    def with_id(heading: re.Match[str]) -> str:
        tag, inside = heading.groups()
        words = normalize("NFKD", _text_of(inside)).encode("ascii", "ignore").decode().lower()
        name = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", words).strip())
        repeats = uses[name] + (not name)
        uses[name] += 1
        suffix = f"_{repeats}" if repeats else ""
        return f'<{tag} id="{name}{suffix}">{inside}</{tag}>'

    return _HEADING.sub(with_id, html)


def _text_of(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))


def _files(theme: Theme) -> dict[str, Path]:
    """The file behind each address, in reading order."""
    files = {content_address(stem): Path(f"{stem}.md") for stem in _READING_ORDER}
    seen: dict[tuple[Path, str], Path] = {}
    for path in theme.content_files():
        address = content_address(path.stem)
        other = seen.setdefault((path.parent, address), path)
        if other != path:
            message = f"has the same address as {other.name}"
            raise PlacingsError(Problem(message, str(path), fix="Rename one of them."))
        files[address] = path
    return files


class _HeldValues:
    """Keeps the values of `{{ }}` out of the Markdown, so that a name can never become markup.

    Each is replaced by a numbered slot, and put back once the Markdown is HTML.
    """

    def __init__(self) -> None:
        self._values: list[str] = []

    @pass_context  # or Jinja would call this once, for a constant, as it compiles
    def hold_back(self, context: Context, value: Any) -> str:
        # What a macro or a `set` block gives has slots of its own.
        self._values.append(self.put_back(str(escape(value))))
        return f"{_MARK}{len(self._values) - 1}z"

    def put_back(self, html: str) -> str:
        return _SLOT.sub(lambda slot: self._values[int(slot[1])], html)
