"""Untrusted Markdown, as HTML that runs nothing and loads nothing."""

import re
from functools import cache
from html import escape, unescape

import nh3
import pyromark
from markupsafe import Markup

# A model that repeats one mark for pages makes HTML that is too deep to clean or to show.
_MOST_TAGS = 5_000
_HEADING = re.compile(r"<(/?)h[1-6]>")
_TAGS = {"p", "br", "hr", "a", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li"}
_TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}
# A mark that must stay text hides behind a noncharacter while the Markdown is converted.
_HIDDEN = {"<": "\ufdd0", "[": "\ufdd1", "*": "\ufdd2", "!": "\ufdd3"}
_OPENING = re.compile(r"<(?!https?://)")  # of HTML, and not of a link
# What would vanish from a model's text: `[vote]: ash`, the stars in `2*3*4`, and a picture's name.
_VANISHING = re.compile(r"\[(?=[^\[\]\n]{1,200}\]:)|\*(?<=\w\*)(?=\w)|!(?=\[)")


def prose(text: str, heading: int = 4, by_model: bool = False) -> Markup:
    """Markdown as safe HTML. HTML in it stays text, and every heading gets the level `heading`.

    Text `by_model` was not written to be converted, so marks that would vanish stay as they are.
    """
    html = _converted(_VANISHING.sub(_hidden, text) if by_model else text)
    html = _HEADING.sub(rf"<\1h{heading}>", html)
    if html.count("<") > _MOST_TAGS:
        return Markup('<p class="verbatim">{}</p>').format(text)
    return Markup(_cleaner(heading).clean(html).rstrip())


def _hidden(mark: re.Match[str]) -> str:
    return _HIDDEN[mark[0]]


def web_link(url: str | None) -> str | None:
    """The address if it is http(s); anything else must not become a link."""
    return url if url and re.match(r"https?://[^\s/]", url, re.IGNORECASE) else None


def dropped_links(text: str) -> tuple[list[str], list[str]]:
    """The addresses of the links, and of the pictures, that `prose` leaves out."""
    html = _converted(text)
    links = map(unescape, re.findall('<a [^>]*?href="([^"]*)"', html))
    pictures = map(unescape, re.findall('<img [^>]*?src="([^"]*)"', html))
    return [link for link in links if not web_link(link)], list(pictures)


def _converted(text: str) -> str:
    """The Markdown as HTML that is not yet cleaned."""
    html = pyromark.html(_OPENING.sub(_hidden, text), options=pyromark.Options.ENABLE_TABLES)
    for mark, hidden in _HIDDEN.items():
        html = html.replace(hidden, escape(mark))
    return html


@cache
def _cleaner(heading: int) -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=_TAGS | _TABLE_TAGS | {f"h{heading}"},
        attributes={"a": {"href"}, "ol": {"start"}, "th": {"style"}, "td": {"style"}},
        filter_style_properties={"text-align"},
        attribute_filter=lambda tag, name, value: web_link(value) if name == "href" else value,
        link_rel="nofollow noopener ugc",
    )
