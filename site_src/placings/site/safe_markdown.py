"""Untrusted Markdown, as HTML that runs nothing and loads nothing."""

import re
from functools import cache
from html import unescape

import nh3
from markdown import Markdown
from markupsafe import Markup

# Python-Markdown slows quadratically on long runs of brackets and backticks.
_MOST_MARKS = 600
_HEADING = re.compile(r"<(/?)h[1-6]>")
_TAGS = {"p", "br", "hr", "a", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li"}
_TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}


def prose(text: str, heading: int = 4) -> Markup:
    """Markdown as safe HTML. HTML in it stays text, and every heading gets the level `heading`."""
    html = _converted(text)
    if html is None:
        return Markup('<p class="verbatim">{}</p>').format(text)
    html = nh3.clean(
        _HEADING.sub(rf"<\1h{heading}>", html),
        tags=_TAGS | _TABLE_TAGS | {f"h{heading}"},
        attributes={"a": {"href"}, "th": {"align"}, "td": {"align"}},
        attribute_filter=lambda tag, name, value: web_link(value) if name == "href" else value,
        link_rel="nofollow noopener ugc",
    )
    return Markup(html)


def web_link(url: str | None) -> str | None:
    """The address if it is http(s); anything else must not become a link."""
    return url if url and re.match(r"https?://[^\s/]", url, re.IGNORECASE) else None


def dropped_links(text: str) -> tuple[list[str], list[str]]:
    """The addresses of the links, and of the pictures, that `prose` leaves out."""
    html = (_converted(text) if "[" in text else None) or ""
    links = map(unescape, re.findall('<a [^>]*?href="([^"]*)"', html))
    pictures = map(unescape, re.findall('<img [^>]*?src="([^"]*)"', html))
    return [link for link in links if not web_link(link)], list(pictures)


def _converted(text: str) -> str | None:
    """The Markdown as HTML that is not yet cleaned. None if it is too tangled to convert."""
    if sum(map(text.count, "[`")) > _MOST_MARKS:
        return None
    try:
        return _converter().reset().convert(text)
    except RecursionError:
        _converter.cache_clear()
        return None


@cache
def _converter() -> Markdown:
    from markdown.extensions.fenced_code import FencedCodeExtension
    from markdown.extensions.tables import TableExtension

    converter = Markdown(
        extensions=[FencedCodeExtension(), TableExtension(use_align_attribute=True)]
    )
    converter.preprocessors.deregister("html_block")
    converter.inlinePatterns.deregister("html")
    return converter
