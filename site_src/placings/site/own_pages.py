"""What an arena's own pages may add: a place in the navigation, pictures, and links to check."""

import os
import posixpath
import re
from collections.abc import Callable, Container
from html import escape, unescape
from pathlib import Path
from urllib.parse import unquote

from placings.errors import PlacingsError, Problem
from placings.settings.yaml_file import parse_yaml
from placings.site.pictures.files import SUFFIXES, fault
from placings.support.files import is_inside, may_read
from placings.support.report import Report
from placings.support.wording import quoted

# Without a `nav` key, the same lines are Markdown: a rule and a heading.
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\r?\n((?:\w+:.*\n)*?nav:.*\n(?:\w+:.*\n)*)---[ \t]*(?=\r?\n|\Z)"
)
_TAG = re.compile(
    r"<!--.*?-->|<(script|style|textarea)\b.*?</\1\s*>"
    r"""|(?P<linking><(?:a|img|source)\s(?:"[^"]*"|'[^']*'|[^>"'])*>)""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+-]*:|[/#?]|$", re.IGNORECASE)
_HOST = re.compile(r"[\w@-]+(\.[\w@-]+)+(:\d+)?(/|$)")


def without_front_matter(text: str) -> str:
    """The page with its front matter blanked, so that errors still give the right line."""
    return _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)


def navigation_label(text: str, file: Path) -> str | None:
    """The `nav` of a page's front matter, if it has any."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return None
    lines_above = text.count("\n", 0, found.start(1))
    fields, lines = parse_yaml("\n" * lines_above + found[1], str(file))
    fields = fields if isinstance(fields, dict) else {}
    for key in fields:
        if key != "nav":
            fix = "Only `nav` goes between the `---` lines. The first heading is the title."
            raise PlacingsError(Problem("is not known here", str(file), lines[key,], key, fix))
    label = fields.get("nav")
    if not isinstance(label, str) or label.strip().lower() in ("", "true", "false", "yes", "no"):
        fix = "Give the word for the page's tab, as in `nav: Rules`, or remove the line."
        raise PlacingsError(Problem("expected a label", str(file), lines_above + 1, "nav", fix))
    return label


class Links:
    """Publishes the pictures that an arena's pages name, and checks their other relative links.

    No other file beside a page is ever published.
    """

    def __init__(self, folder: Path, publish: Callable[[str, bytes], str], report: Report) -> None:
        self._content, self._publish, self._report = folder / "content", publish, report
        self._expected: dict[tuple[Path, str], str] = {}  # a page and its link: the site's file

    def resolved(self, html: str, page: Path, address: str, *, check: bool) -> str:
        """`html` with its pictures published. `address` is the page's, from the site's root."""

        def link(url: str) -> str:
            if _NOT_RELATIVE.match(url):
                return url
            name = unquote(re.split("[?#]", url)[0])
            if published := self._picture(name, page):
                _, mark, fragment = url.partition("#")
                return "../" * address.count("/") + published + mark + fragment
            target = posixpath.normpath(address + name)
            leaves_site = f"{target}/".startswith("../")
            if check and published is None and not leaves_site:
                self._expected[page, url] = target
            return url

        def attribute(found: re.Match[str]) -> str:
            key, value = found[1].lower(), unescape(found[2].strip("\"'")).strip()
            if key in ("src", "href"):
                new = link(value)
            elif key == "srcset" and "data:" not in value:
                new = re.sub(r"(^|,\s*)([^\s,]+)", lambda one: one[1] + link(one[2]), value)
            else:
                return found[0]
            return found[0] if new == value else f'{key}="{escape(new)}"'

        return _TAG.sub(
            lambda tag: _ATTRIBUTE.sub(attribute, tag[0]) if tag["linking"] else tag[0], html
        )

    def report_broken(self, files: Container[str]) -> None:
        """Warn of each link that leads to none of `files`, the paths of the whole site."""
        for (page, url), target in self._expected.items():
            if target in files or posixpath.normpath(f"{target}/index.html") in files:
                continue
            if Path(target).suffix.lower() in SUFFIXES and not (_HOST.match(url) and "/" in url):
                fix = f"Put the picture in {self._content}, and give its path from there."
            elif url.endswith(".md"):
                fix = "Link to a page by its address, as in `{{ base }}method/rules/`."
            elif _HOST.match(url) and not (self._content / url).is_file():
                fix = f"For an outside address, start it with {'mailto:' if '@' in url else 'https://'}."
            else:
                fix = "Check the address. Files in templates/static/ are at `{{ root }}assets/`."
            self._report.warn(f"{page} links to {quoted(url)}, which is not in the site. {fix}")

    def _picture(self, name: str, page: Path) -> str | None:
        """Publish a picture, and give its path: empty if it is refused, None if there is none."""
        file = self._content / name
        if file.suffix.lower() not in SUFFIXES or not os.path.isfile(file):  # noqa: PTH113
            return None
        if not is_inside(file.parent, self._content) and ".." in Path(name).parts:
            return None
        if not may_read(file, self._content.parent, self._report):
            return ""
        try:
            data = file.read_bytes()
            problem = fault(data, file.suffix)
        except OSError as error:
            problem = f"cannot be read ({error.strerror})"
        if problem:
            self._report.warn(f"Left out {quoted(name)} from {page}: it {problem}.")
            return ""
        return self._publish(file.name, data)
