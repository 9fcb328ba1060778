"""Recognising credentials: by their name, by their form, or as the ones that a pull used."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import quote, unquote

from placings.errors import PlacingsError
from placings.support.report import Report

VARIABLE = re.compile(r"\$\{(\w+)\}")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@(?:[\w-]++\.)+[A-Za-z]{2,}\b")
# The prefixes that providers give their keys.
# A key starts a word. So it may also follow an escape, such as \n, %20 or a terminal's colour.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm))"
API_KEY = re.compile(
    rf"(?=[sBgxhAe]){_WORD_START}"  # the first letters come first only because that is quicker
    r"(?:sk[-_](?=[\w-]*[\dA-Z])[\w-]{12,}|(?:Bearer|Basic) [\w+/=.-]{12,}"
    r"|(?:gsk|xai|gh[opsur]|github_pat|glpat|hf|xox[a-z])[-_][\d-]*[A-Za-z0-9]{16,}"
    r"|(?:AKIA|ASIA|AIza|eyJ)[\w-]{12,})"
)
# A shorter value, such as a year or a page size, would match text that has nothing to do with it.
SHORTEST = 6

_CREDENTIAL_NAME = re.compile(
    r"passw|credential|webhook|\bauth\b"
    r"|(token|secret|signature|authorization|cookie|keys?|\b(sig|jwt|pass|pwd|pin))( ?\d+| value)?$"
)
_PLAIN_KEY = re.compile(
    r"(\b(sort|map|match|game|event|team|player|season) ?|hoc|mon|hot|tur)keys?$"
)
_ID_NAME = re.compile(
    r"(?!.*session).*(id|hash|sha|commit|ref|rev|seed|game|match|episode|replay|run|log|file)$"
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_RUN = re.compile(rf"{_UUID}|[A-Za-z0-9]+")
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_LOGIN_IN_PROSE = re.compile(r"://[^\s/?#@]+@")
# `api_key=...` where the value has a digit, as no word does; or the body of a private key.
_STATED_KEY = re.compile(
    r"""((?:[kK]ey|KEY|[sS]ecret|SECRET|[tT]oken|TOKEN)["']?\s?[=:]\s?["']?(?=[\w+/=-]{16})"""
    r"(?=[A-Za-z_+/=-]*\d)|PRIVATE KEY-----\s(?=\w{16}))[\w+/=-]++(?:\n[\w+/=]{16,}+)*+"
)
_PARAMETER = re.compile(r"([?#&;])([^?#&;]*)")


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """`api key` for `apiKey`, `API_KEY` and `api-key`."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def names_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(words(name))) and not _PLAIN_KEY.search(words(name))


def random_runs(text: str, shortest: int = 16) -> list[str]:
    """Runs of letters and digits that are not words, as `Winter2026Open` and `season2` are."""
    return [
        run
        for run in _RUN.findall(text)
        if len(run) >= shortest
        and not re.fullmatch(r"[A-Za-z]*\d*", run)
        and len("".join(re.findall(r"[A-Z][a-z]{2,}", run))) < 0.6 * len(run)
    ]


def is_secret_parameter(parameter: str) -> bool:
    """Whether one `name=value` of a URL, or a bare value, looks like a secret."""
    name, equals, value = unquote(parameter).partition("=")
    if not equals:
        return bool(random_runs(name, SHORTEST))
    if names_a_credential(name) or EMAIL.search(value):
        return bool(value)
    # A link inside a link can carry a credential of its own.
    if "://" in value:
        return without_credentials(value) != value
    return not _ID_NAME.match(words(name)) and bool(random_runs(value) or API_KEY.search(value))


def without_credentials(url: str, known: "Secrets | None" = None) -> str:
    """A link with no login, and no parameter that looks secret or holds a `known` secret."""
    separator = ""

    def kept(match: re.Match[str]) -> str:
        nonlocal separator
        mark = match[1] if match[1] == "#" else separator or match[1]
        is_anchor = match[1] == "#" and "=" not in match[2]
        secret = (known and known.are_in(match[2])) or (
            not is_anchor and is_secret_parameter(match[2])
        )
        separator = mark if secret else ""
        return "" if secret else mark + match[2]

    return _PARAMETER.sub(kept, _LOGIN.sub("", url))


def without_keys(text: str) -> str:
    """Prose or a log, with `***` in place of each key and of each login in a link."""

    def hidden(key: re.Match[str]) -> str:
        is_prose = re.fullmatch(r"(Basic|Bearer) [A-Z]?[a-z./-]+", key[0])
        return key[0] if is_prose else "***"

    return _STATED_KEY.sub(r"\1***", _LOGIN_IN_PROSE.sub("://***@", API_KEY.sub(hidden, text)))


class Secrets:
    """Finds and hides a pull's secrets: its environment variables and written credentials."""

    def __init__(self, urls: Iterable[str], headers: Mapping[str, str]) -> None:
        found: dict[str, str] = {}
        for text in (*urls, *headers.values()):
            whole = VARIABLE.sub(lambda variable: os.environ.get(variable[1], "").strip(), text)
            found |= dict.fromkeys(_credentials_in(whole), "***")
            for name in VARIABLE.findall(text):
                value = os.environ.get(name, "").strip()
                parts = [value, *value.split()[-1:], *random_runs(value)]
                found |= dict.fromkeys(parts, f"${{{name}}}")
        for name, value in headers.items():
            if names_a_credential(name) and not VARIABLE.search(value):
                found |= dict.fromkeys(value.split()[-1:], "***")
        self._stand_in = {
            form: stand_in
            for secret, stand_in in found.items()
            for form in (secret, unquote(secret), quote(secret, safe=""), quote(secret))
            if len(secret) >= SHORTEST
        }
        longest_first = sorted(self._stand_in, key=len, reverse=True)
        self._whole = re.compile("|".join(map(re.escape, longest_first)))
        # A message may quote a value and cut it short.
        starts = "|".join(re.escape(secret[:SHORTEST]) for secret in longest_first)
        self._cut_short = re.compile(rf"(?:{starts})\S*?(?=\.\.\.)")

    def __bool__(self) -> bool:
        return bool(self._stand_in)

    def are_in(self, text: str) -> bool:
        return bool(self._whole.search(text))

    def hidden(self, text: str) -> str:
        return self._whole.sub(lambda match: self._stand_in[match[0]], text)

    @contextmanager
    def kept_out_of(self, report: Report) -> Iterator[None]:
        """Hide the secrets in the block's errors and report, which may quote a server's echo."""

        def clean(text: str | None) -> str:
            return self._cut_short.sub("***", self._whole.sub("***", text or ""))

        try:
            yield
        except PlacingsError as error:
            problems = (
                p._replace(message=clean(p.message), field=clean(p.field), fix=clean(p.fix))
                for p in error.problems
            )
            raise PlacingsError(*problems, total=error.total) from None
        finally:
            report.notes = list(map(clean, report.notes))
            report.warnings = list(map(clean, report.warnings))


def _credentials_in(url: str) -> Iterator[str]:
    if login := _LOGIN.search(url):
        user, _, password = login[0][:-1].partition(":")
        yield password or user
    for _, parameter in _PARAMETER.findall(url):
        *name, value = parameter.split("=", 1)
        # A bare `key` may also pick a season, whose name the games are free to repeat.
        if is_secret_parameter(parameter) and (name != ["key"] or random_runs(value, SHORTEST)):
            yield value
