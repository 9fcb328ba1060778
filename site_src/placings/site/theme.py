"""Templates and static files: the arena's own first, then the built-in ones."""

import re
import traceback
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from placings.arena import Arena
from placings.errors import PlacingsError, Problem
from placings.games.names import name_slug, slug
from placings.settings import Settings
from placings.site import colours, formats
from placings.site.api import File
from placings.site.avatars import emblem
from placings.site.own_pages import Links, navigation_label, without_front_matter
from placings.site.pictures.files import fault
from placings.site.safe_markdown import prose, web_link
from placings.support.files import may_read, read_text
from placings.support.report import Report
from placings.support.wording import as_yaml, counted, plural, quoted

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the folders inside the package; a checkout has them at its root.
BUILT_IN = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]
_IMPORT = re.compile(rb'^import \{[\w, ]+\} from "\.\./(parts/\w+\.js)";', re.MULTILINE)
_EXPORT = re.compile(rb"^export ", re.MULTILINE)


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Every page copies these, and a plain dict copies far faster than Jinja's chain."""
        return {**self.globals, **(d or {})}


class Theme:
    """Finds and renders templates, and collects the assets that they ask for."""

    def __init__(self, settings: Settings, report: Report, arena: Arena | None = None) -> None:
        self.report = report
        # The folder whose `templates/` and `content/` come before the built-in ones.
        self._folder = arena.folder.resolve() if arena and arena.owns_folder else BUILT_IN
        self._folders = list(dict.fromkeys([self._folder, BUILT_IN]))
        self.assets: dict[str, bytes] = {}  # by path from the site's root
        self._asset_paths: dict[str, str] = {}  # by name in `templates/`
        self.links = Links(self._folder, self.publish, report)
        self.navigation = self._navigation()
        self.set_aside: list[int | None] = []  # the lines of bad rows, for the data page
        self.environment = _Environment(
            loader=jinja2.FunctionLoader(self._source),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,  # folding constants costs more than it saves
        )
        self.environment.filters.update(
            number=formats.number,
            points=formats.points,
            signed=formats.signed,
            moved=formats.moved,
            percent=formats.percent,
            like_example=formats.like_example,
            money=formats.money,
            day=partial(formats.day, zone=settings.timezone),
            month=formats.month,
            period=partial(formats.period, zone=settings.timezone),
            moment=partial(formats.moment, zone=settings.timezone),
            ordinal=formats.finishing_place,
            counted=counted,
            plural=plural,
            duration=formats.duration,
            version_name=formats.version_name,
            prose=prose,
            web_link=web_link,
            as_yaml=as_yaml,
            slug=slug,
            pasteable=partial(quote, safe="/:%~+@[]"),  # an address, inside Markdown or HTML
        )
        self.environment.globals.update(
            asset=self.asset,
            inline=lambda name: Markup(self._source(name)[0]),
            emblem=emblem,
            isolated=Markup("<bdi>{}</bdi>").format,
            version_tag=formats.version_tag,
            accent_light=colours.on_light(settings.accent),
            accent_dark=colours.on_dark(settings.accent),
            navigation=self.navigation,
            set_aside=self.set_aside,
            logo=None,
            logo_dark=None,
            extra_css=None,
        )
        if arena:
            self.environment.globals.update(
                logo=self._publish_logo(arena, "logo", settings.logo),
                logo_dark=self._publish_logo(arena, "logo_dark", settings.logo_dark),
            )
        if arena and settings.css:
            css = _setting_file(arena, "css", settings.css)
            self.environment.globals["extra_css"] = self.publish(settings.css, css)

    def render(self, template: str, context: dict[str, Any]) -> bytes:
        with self.located_errors(template):
            return self.environment.get_template(template).render(context).encode()

    def asset(self, name: str) -> str:
        """Publish a file from `templates/`, and give its path from the site's root."""
        if name not in self._asset_paths:
            self._asset_paths[name] = self.publish(name, self._bundled(name))
        return self._asset_paths[name]

    def _bundled(self, name: str) -> bytes:
        """A file's content. What a script imports from `parts/` is copied in, to save a request."""

        def part(found: re.Match[bytes]) -> bytes:
            return _EXPORT.sub(b"", self._find(found[1].decode()).read_bytes()).rstrip()

        data = self._find(name).read_bytes()
        return _IMPORT.sub(part, data) if name.endswith(".js") else data

    def publish(self, name: str, data: bytes) -> str:
        """Add a file to the site, and give its path. A hash in the name defeats stale caches."""
        file = PurePosixPath(name)
        stem = "".join(filter(str.isalnum, file.stem.encode("ascii", "ignore").decode()))
        path = f"assets/{stem}-{sha256(data).hexdigest()[:10]}{file.suffix.lower()}"
        self.assets[path] = data
        return path

    def files(self) -> Iterator[File]:
        """The assets that pages asked for, and the arena's other static files as they are named."""
        yield from sorted(self.assets.items())
        static = self._folder / "templates" / "static"
        for path in sorted(static.rglob("[!.]*")):
            name = path.relative_to(static).as_posix()
            is_replacement = (BUILT_IN / "templates" / "static" / name).exists()
            is_hidden = "/." in f"/{name}"
            if not is_replacement and not is_hidden and self._usable(self._folder, path):
                yield f"assets/{name}", path.read_bytes()

    def digest(self, folder: Literal["templates", "content"]) -> str:
        """A hash of the page templates or the method pages, with the arena's replacements."""
        if folder == "content":
            paths = list(self.content_files())
        else:
            found = sorted((BUILT_IN / folder).rglob("*.html"))
            paths = [self._find(path.relative_to(BUILT_IN / folder).as_posix()) for path in found]
        # By words, since a checkout on Windows has other line endings.
        words = (word for path in paths for word in path.read_bytes().split())
        return sha256(b" ".join(words)).hexdigest()[:16]

    def content_files(self) -> Iterator[Path]:
        """The built-in pages, then the arena's."""
        for folder in reversed(self._folders):
            paths = sorted((folder / "content").glob("[!._]*.md"))
            yield from (path for path in paths if self._usable(folder, path))

    @contextmanager
    def located_errors(self, template: str) -> Iterator[None]:
        """Whatever goes wrong while `template` is rendered, reported with its file and line."""
        try:
            yield
        except Exception as error:
            # Jinja puts each template's file and line into the traceback.
            frames = traceback.walk_tb(error.__traceback__)
            stack = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
            problem = self._located(error, stack, template)
            if problem is None:
                raise
            raise PlacingsError(problem) from None

    def _located(
        self, error: Exception, stack: list[tuple[Path, int]], template: str
    ) -> Problem | None:
        """The error as a problem in one of the arena's files.

        None if it names its place already, or if no template of the arena caused it.
        """
        message, fix = _explained(error)
        if isinstance(error, SyntaxError) and self.is_from_arena(Path(error.filename or "")):
            # Python found it in the code that Jinja made, so its line is not the template's.
            return Problem(error.msg, error.filename, fix=fix)
        in_arena = [(path, line) for path, line in stack if self.is_from_arena(path)]
        built_in = [(path, line) for path, line in stack if _is_in_theme(path, BUILT_IN)]
        if isinstance(error, PlacingsError):
            cause = error.problems[0]
            if cause.line or not in_arena or not self.is_from_arena(Path(cause.file or "")):
                return None
            message, fix = f"{cause.file} {cause.message}", cause.fix or fix
        if in_arena:
            path, line = in_arena[-1]
            return Problem(message, str(path), line, fix=fix)
        templates = self._folder / "templates"
        if built_in and self.is_from_arena(templates) and templates.is_dir():
            path, line = built_in[-1]
            fix = f"Check the files in {templates} that this built-in template uses."
            return Problem(message, str(path), line, fix=fix)
        with suppress(jinja2.TemplateNotFound):
            path = self._find(template)
            if self.is_from_arena(path):
                return Problem(message, str(path), fix=fix)
        return None

    def is_from_arena(self, path: Path) -> bool:
        """Whether a template or page comes from the arena's folder, and is not built in."""
        return self._folder != BUILT_IN and _is_in_theme(path, self._folder)

    def _source(self, name: str) -> tuple[str, str, None]:
        """A template's text and file name, as Jinja's loader wants them."""
        path = self._find(name)
        text = read_text(path) if self.is_from_arena(path) else path.read_text("utf-8")
        return without_front_matter(text) if name.endswith(".md") else text, str(path), None

    def _navigation(self) -> dict[str, str]:
        """By address, the label of each of the arena's pages that asks for a tab."""
        labels = {}
        for path in filter(self.is_from_arena, self.content_files()):
            if label := navigation_label(read_text(path), path):
                labels[content_address(path.stem)] = label
        return labels

    def _find(self, name: str) -> Path:
        """A template's file. `placings/NAME` is the built-in, even where the arena replaces it."""
        folders = [BUILT_IN] if name.startswith("placings/") else self._folders
        inside = name.removeprefix("placings/")
        inside = inside if inside.startswith("content/") else f"templates/{inside}"
        for folder in folders:
            if self._usable(folder, folder / inside):
                return folder / inside
        raise jinja2.TemplateNotFound(name, f"there is no {inside}")

    def _usable(self, folder: Path, path: Path) -> bool:
        return path.is_file() and (folder == BUILT_IN or may_read(path, folder, self.report))

    def _publish_logo(self, arena: Arena, setting: str, name: str | None) -> str | None:
        """Publish a logo and give its path; None if there is none that a browser could show."""
        if name is None:
            return None
        data = _setting_file(arena, setting, name)
        if problem := fault(data, PurePosixPath(name).suffix):
            self.report.warn(f"Left out the `{setting}` {quoted(name)}: it {problem}.")
            return None
        return self.publish(name, data)


def content_address(stem: str) -> str:
    """Where `content/STEM.md` is published, from a board's root."""
    if stem.lower() == "index":
        return "method/"
    return f"method/{name_slug(stem.replace('_', ' '))}/"


def _setting_file(arena: Arena, setting: str, name: str) -> bytes:
    """The content of the file that a setting names."""
    try:
        return (arena.folder / name).read_bytes()
    except OSError as error:
        message = f"{quoted(name)} cannot be read ({error.strerror})"
        fix = "Give the path of a file, from the settings file's folder."
        file = str(arena.settings_file) if arena.settings_file else None
        raise PlacingsError(Problem(message, file, field=setting, fix=fix)) from None


def _is_in_theme(path: Path, folder: Path) -> bool:
    return path.is_relative_to(folder / "templates") or path.is_relative_to(folder / "content")


def _explained(error: Exception) -> tuple[str, str]:
    """A template's error in words, and its fix."""
    if isinstance(error, RecursionError):
        message = "nests too deeply, or includes, calls or extends itself"
        return message, 'To build on a built-in template, write {% extends "placings/NAME" %}.'
    kind = "" if isinstance(error, jinja2.TemplateError) else f"{type(error).__name__}: "
    fix = "Correct the template. To show braces as text, wrap them in {% raw %}…{% endraw %}."
    return f"{kind}{error}", fix
