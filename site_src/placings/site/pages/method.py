"""The method pages: Markdown from `content/`, filled in with the board's own figures."""

import re
from collections.abc import Iterator
from functools import partial
from html import unescape
from itertools import pairwise
from pathlib import Path
from secrets import token_bytes
from typing import Any, NamedTuple

import numpy as np
from jinja2 import pass_context
from jinja2.runtime import Context
from markdown import Markdown
from markdown.extensions.fenced_code import FencedCodeExtension
from markdown.extensions.tables import TableExtension
from markdown.extensions.toc import TocExtension
from markupsafe import Markup, escape

from placings.errors import PlacingsError, Problem
from placings.rating import PRIORS
from placings.site.api import File
from placings.site.pages.context import Pages
from placings.site.theme import Theme, content_address

_ORDER = (
    *("index", "sides", "refits", "change", "results", "ranges", "effects", "strengths"),
    *("elo", "costs", "harvest", "limitations", "verify"),
)
# Private-use characters, drawn at random so that no name can pass for a slot.
_MARK = "".join(chr(0xE100 + byte) for byte in token_bytes(8))
_SLOT = re.compile(f"{_MARK}(\\d+)\ue001")
_TITLE = re.compile(r"<h1[^>]*>(.*?)</h1>", re.DOTALL)


class Article(NamedTuple):
    address: str
    title: str
    html: Markup


def method_pages(pages: Pages) -> Iterator[File]:
    """A page with a tab of its own stands apart from the method's sequence."""
    every, apart = list(_articles(pages)), pages.theme.navigation.keys() - {"method/"}
    articles = [article for article in every if article.address not in apart]
    after = dict(pairwise(articles))
    for article in every:
        following = [after[article]] if article in after else []
        yield pages.page(
            article.address, "method.html", article=article, articles=articles, following=following
        )


def _articles(pages: Pages) -> Iterator[Article]:
    """A page that comes out empty is about something that this arena does not use."""
    theme = pages.theme
    tables = TableExtension(use_align_attribute=True)
    converter = Markdown(extensions=[tables, FencedCodeExtension(), TocExtension()])
    for address, file in _files(theme).items():
        stem, name, values = file.stem, f"content/{file.name}", _HeldValues()
        environment = theme.environment.overlay(finalize=values.hold_back)
        context = {**pages.context(address.count("/")), "prior_grid": PRIORS}
        context["game_link"] = partial(_game_link, pages, context["base"])
        with theme.located_errors(name):
            source = environment.get_template(name).render(context)
            html = values.put_back(converter.reset().convert(source))
            html.encode()  # half of a character fails here, where its page is known
        if theme.is_own(file):
            # Other boards may lack a page that the main one has.
            html = theme.links.resolved(html, file, pages.path + address, check=not pages.path)
        if source.strip() or address in ("method/", *theme.navigation):
            if not (heading := _TITLE.search(html)):
                html = f"<h1>{escape(stem)}</h1>{html}"
            title = unescape(re.sub("<[^>]*>", "", heading[1])) if heading else stem
            yield Article(address, title, Markup(html))


def _game_link(pages: Pages, base: str, index: int) -> Markup:
    (game,) = pages.listed(np.array([index]))
    return Markup('<a href="{}"><bdi>{}</bdi></a>').format(
        base + pages.address_of(index), game.title
    )


def _files(theme: Theme) -> dict[str, Path]:
    """The file behind each address, in reading order."""
    files = {content_address(stem): Path(f"{stem}.md") for stem in _ORDER}
    seen: dict[tuple[Path, str], Path] = {}
    for path in theme.content_files():
        address = content_address(path.stem)
        if (other := seen.setdefault((path.parent, address), path)) != path:
            message = f"has the same address as {other.name}"
            raise PlacingsError(Problem(message, str(path), fix="Rename one of them."))
        files[address] = path
    return files


class _HeldValues:
    """Values wait outside while the Markdown is converted, so a name can never become markup."""

    def __init__(self) -> None:
        self._values: list[str] = []

    @pass_context  # or Jinja would call this once, for a constant, as it compiles
    def hold_back(self, context: Context, value: Any) -> str:
        # What a macro or a `set` block gives has slots of its own.
        self._values.append(self.put_back(str(escape(value))))
        return f"{_MARK}{len(self._values) - 1}\ue001"

    def put_back(self, html: str) -> str:
        return _SLOT.sub(lambda slot: self._values[int(slot[1])], html)
