"""Templates and static files: the arena's own first, then the built-in ones."""

import re
import traceback
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from pickle import UnpicklingError
from types import CodeType
from typing import Any, Literal
from urllib.parse import quote

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from placings.arena import Arena
from placings.errors import PlacingsError, Problem
from placings.games.names import name_slug
from placings.rating.forecast import win_chance
from placings.settings import Settings
from placings.site import colours, formats
from placings.site.api import File
from placings.site.avatars import emblem
from placings.site.own_pages import Links, navigation_label, without_front_matter
from placings.site.pictures.files import fault
from placings.site.safe_markdown import prose, web_link
from placings.support.files import cache_folder, may_read, read_text
from placings.support.report import Report
from placings.support.version import __version__
from placings.support.wording import counted, plural, quoted

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the folders inside the package; a checkout has them at its root.
BUILT_IN = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]
_IMPORT = re.compile(rb'^import \{[\w, ]+\} from "\.\./(parts/\w+\.js)";', re.MULTILINE)
_EXPORT = re.compile(rb"^export ", re.MULTILINE)
_FORMATS = ("number", "points", "signed", "moved", "percent", "money", "day", "period", "moment")


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Every page copies these, and a plain dict copies far faster than Jinja's chain."""
        return {**self.globals, **(d or {})}

    def _compile(self, source: str, filename: str) -> CodeType:
        """Jinja leaves some mistakes, such as a repeated keyword, for Python to find."""
        try:
            return super()._compile(source, filename)
        except SyntaxError as error:
            # The code ends with a table of `template line=code line`.
            table = re.findall(r"(\d+)=(\d+)", source.rpartition("debug_info")[2])
            lines = [int(line) for line, code in table if int(code) <= (error.lineno or 0)]
            raise jinja2.TemplateSyntaxError(error.msg, [1, *lines][-1], None, filename) from None


class _CompiledTemplates(jinja2.BytecodeCache):
    """Compiling takes a fifth of a small build. A cache that cannot be used only costs that."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError, EOFError, UnpicklingError):
            bucket.bytecode_from_string(self._file(bucket).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError):
            cache_folder().mkdir(0o700, parents=True, exist_ok=True)
            self._file(bucket).write_bytes(bucket.bytecode_to_string())

    def _file(self, bucket: Bucket) -> Path:
        # Within a method page, the same template compiles to code that holds its values back.
        kind = "held" if bucket.environment.finalize else "plain"
        return cache_folder() / f"template-{__version__}-{jinja2.__version__}-{kind}-{bucket.key}"


class Theme:
    def __init__(self, settings: Settings, report: Report, arena: Arena | None = None) -> None:
        own = arena.folder.resolve() if arena and arena.owns_folder else BUILT_IN
        self.folders, self.report = list(dict.fromkeys([own, BUILT_IN])), report
        self.assets: dict[str, bytes] = {}
        self._asset_paths: dict[str, str] = {}
        self.links = Links(own, self.publish, report)
        self.navigation = dict(self._navigation())  # own pages' labels, by address
        self.environment = _Environment(
            loader=jinja2.FunctionLoader(self._source),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_CompiledTemplates(),
            optimized=False,  # folding constants costs more than it saves
        )
        filters = {name: getattr(formats, name) for name in _FORMATS}
        for name in ("day", "period", "moment"):
            filters[name] = partial(filters[name], zone=settings.timezone)
        self.environment.filters.update(
            filters,
            ordinal=formats.finishing_place,
            counted=counted,
            plural=plural,
            duration=formats.duration,
            version_name=formats.version_name,
            prose=prose,
            web_link=web_link,
            pasteable=partial(quote, safe="/:%~+@[]"),  # an address, inside Markdown or HTML
        )
        self.environment.globals.update(
            asset=self.asset,
            inline=lambda name: Markup(self._source(name)[0]),
            emblem=emblem,
            win_chance=win_chance,
            isolated=Markup("<bdi>{}</bdi>").format,
            version_tag=formats.version_tag,
            accent_light=colours.on_light(settings.accent),
            accent_dark=colours.on_dark(settings.accent),
            navigation=self.navigation,
            logo=arena and self._logo(arena, "logo", settings.logo),
            logo_dark=arena and self._logo(arena, "logo_dark", settings.logo_dark),
            extra_css=arena
            and settings.css
            and self.publish(settings.css, _setting_file(arena, "css", settings.css)),
        )

    def render(self, template: str, context: dict[str, Any]) -> bytes:
        with self.located_errors(template):
            return self.environment.get_template(template).render(context).encode()

    def asset(self, name: str) -> str:
        """Publish a file from `templates/`, and give its path from the site's root."""
        if name not in self._asset_paths:
            self._asset_paths[name] = self.publish(name, self._bundled(name))
        return self._asset_paths[name]

    def _bundled(self, name: str) -> bytes:
        """What a script imports from `parts/` is copied into it, which saves a page a request."""

        def part(found: re.Match[bytes]) -> bytes:
            return _EXPORT.sub(b"", self._find(found[1].decode()).read_bytes()).rstrip()

        data = self._find(name).read_bytes()
        return _IMPORT.sub(part, data) if name.endswith(".js") else data

    def publish(self, name: str, data: bytes) -> str:
        """The content's hash is in the name, so a browser's cache never serves a stale copy."""
        file = PurePosixPath(name)
        stem = "".join(filter(str.isalnum, file.stem.encode("ascii", "ignore").decode()))
        path = f"assets/{stem}-{sha256(data).hexdigest()[:10]}{file.suffix.lower()}"
        self.assets[path] = data
        return path

    def files(self) -> Iterator[File]:
        """The assets that pages asked for, and the arena's other static files as they are named."""
        yield from sorted(self.assets.items())
        static = self.folders[0] / "templates" / "static"
        for path in sorted(static.rglob("[!.]*")):
            name = path.relative_to(static).as_posix()
            built_in = (BUILT_IN / "templates" / "static" / name).exists()
            if not built_in and "/." not in f"/{name}" and self._usable(self.folders[0], path):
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
        for folder in reversed(self.folders):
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
            if (problem := self._located(error, stack, template)) is None:
                raise
            raise PlacingsError(problem) from None

    def _located(
        self, error: Exception, stack: list[tuple[Path, int]], template: str
    ) -> Problem | None:
        """None for an error that has its place already, or that no template of the arena caused."""
        own = [(path, line) for path, line in stack if self.is_own(path)]
        built_in = [(path, line) for path, line in stack if _is_in_theme(path, BUILT_IN)]
        message, fix = _explained(error)
        if isinstance(error, PlacingsError):
            cause = error.problems[0]
            if cause.line or not own or not self.is_own(Path(cause.file or "")):
                return None
            message, fix = f"{cause.file} {cause.message}", cause.fix or fix
        if own:
            return Problem(message, str(own[-1][0]), own[-1][1], fix=fix)
        if built_in and self.is_own(folder := self.folders[0] / "templates") and folder.is_dir():
            fix = f"Check the files in {folder} that this built-in template uses."
            return Problem(message, str(built_in[-1][0]), built_in[-1][1], fix=fix)
        with suppress(jinja2.TemplateNotFound):
            if self.is_own(path := self._find(template)):
                return Problem(message, str(path), fix=fix)
        return None

    def is_own(self, path: Path) -> bool:
        return self.folders[0] != BUILT_IN and _is_in_theme(path, self.folders[0])

    def _source(self, name: str) -> tuple[str, str, None]:
        path = self._find(name)
        text = read_text(path) if self.is_own(path) else path.read_text("utf-8")
        return without_front_matter(text) if name.endswith(".md") else text, str(path), None

    def _navigation(self) -> Iterator[tuple[str, str]]:
        for path in filter(self.is_own, self.content_files()):
            if label := navigation_label(read_text(path), path):
                yield content_address(path.stem), label

    def _find(self, name: str) -> Path:
        """`placings/NAME` is the built-in file, even where the arena replaces it."""
        folders = [BUILT_IN] if name.startswith("placings/") else self.folders
        inside = name.removeprefix("placings/")
        inside = inside if inside.startswith("content/") else f"templates/{inside}"
        for folder in folders:
            if self._usable(folder, folder / inside):
                return folder / inside
        raise jinja2.TemplateNotFound(name, f"there is no {inside}")

    def _usable(self, folder: Path, path: Path) -> bool:
        return path.is_file() and (folder == BUILT_IN or may_read(path, folder, self.report))

    def _logo(self, arena: Arena, setting: str, name: str | None) -> str | None:
        if name is None:
            return None
        data = _setting_file(arena, setting, name)
        if problem := fault(data, PurePosixPath(name).suffix):
            self.report.warn(f"Left out the `{setting}` {quoted(name)}: it {problem}.")
            return None
        return self.publish(name, data)


def content_address(stem: str) -> str:
    """Where `content/STEM.md` is published, from a board's root."""
    slug = name_slug(stem.replace("_", " "))
    return "method/" if stem.lower() == "index" else f"method/{slug}/"


def _setting_file(arena: Arena, setting: str, name: str) -> bytes:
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
