"""URLs: filling in and hiding their secrets, finding a page's download, spotting local hosts."""

import os
import re
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from placings.errors import PlacingsError, Problem
from placings.support.secrets import VARIABLE, names_a_credential

_CURSOR = re.compile(r"(?i)page|next|contin|cursor|start")
_SHEET = re.compile(
    r"docs\.google\.com(?:/a/[^/]+)?/spreadsheets(?:/u/\d+)?/d/(e/)?([\w-]+)(?:/u/\d+)?"
    r"(?:/(?:edit|view|preview|htmlview|pubhtml)(?:/sheet)?|/(export|pub|gviz/tq))?/?"
)
_DRIVE = re.compile(
    r"drive\.google\.com(?:/a/[^/]+)?(?:/file(?:/u/\d+)?/d/([\w-]+)(?:/\w*)?|(?:/u/\d+)?/(?:open|uc))"
)
_GITHUB = re.compile(r"github\.com/([^/]+/[^/]+)/blob/(.+)")
_GIST = re.compile(r"gist\.github\.com/([^/]+/[0-9a-f]+)(/[0-9a-f]{40})?/?")
_DROPBOX = re.compile(r"dropbox\.com/(?:s|scl/fi)/.+")
_HUGGING_FACE = re.compile(r"(?:huggingface|hf)\.co/((?:[^/]+/){2,3}?)blob/(.+)")
# Whatever could be an IP address. `ipaddress` decides.
_IPV4 = re.compile(r"(?i)(?<![a-z\d.])\d+(?:\.\d+){3}(?!\.?[a-z\d])")
_IPV6 = re.compile(r"(?i)(?<!\w)[\da-f]*(?::[\da-f]*){2,}(?![\w:]|\.\d)")
# The host of a URL, or one with a port.
_HOST = re.compile(r"://(?:[^/?#@\s]*@)?([\w.-]+)(?![^/?#\s]*@)|(?<![\w.-])([\w.-]+):\d{2,5}\b")
_LOCAL_DOMAIN = re.compile(r"(?i)localhost|.*\.(localhost|local|internal|lan|home\.arpa)")
_WEB = re.compile(r"(?i)\b(https?|wss?)$")


def is_url(source: str) -> bool:
    """A source that starts with `${NAME}` is an address that is kept in the environment."""
    return bool(re.match(r"(?i)https?://|\$\{\w+\}", source))


def shown(url: str) -> str:
    """A URL for messages: no user, password or query, and `${NAME}` not filled in."""
    return re.split(r"[?#;&]", re.sub(r"(?<=://)[^/]*@|(?<=://)[^/@]*:(?!\d+/)[^?]*@", "", url))[0]


def filled_in(text: str, name: str) -> str:
    """Replace each `${NAME}` by its value in the environment. Errors call the text `name`."""

    def value(variable: re.Match[str]) -> str:
        if found := os.environ.get(variable[1], "").strip():
            return found
        message = f"the environment variable {variable[1]} is not set"
        fix = "Set it; in a workflow, pass the secret under `env`."
        raise PlacingsError(Problem(message, name, fix=fix))

    return VARIABLE.sub(value, text)


def as_download(url: str) -> str:
    """The address of a file's page on a well-known host becomes that of the file."""
    url, mark, fragment = url.partition("#")
    address, _, query = url.partition("?")
    page = re.sub(r"(?i)^https?://(www\.)?", "", address)
    pairs = _pairs(query)

    def at(address: str, *pairs: str | None) -> str:
        query = "&".join(filter(None, pairs))
        return f"https://{address}{'?' if query else ''}{query}{mark}{fragment}"

    if found := _SHEET.fullmatch(page):
        book = f"docs.google.com/spreadsheets/d/{found[1] or ''}{found[2]}"
        # The tab on show is the one after `#`; the query may still name the one before.
        tab = _pairs(fragment).get("gid")
        if found[3]:
            return at(f"{book}/{found[3]}", *pairs.values(), None if "gid" in pairs else tab)
        export, form = ("pub", "output=csv") if found[1] else ("export", "format=csv")
        return at(f"{book}/{export}", form, tab or pairs.get("gid"), pairs.get("resourcekey"))
    if (found := _DRIVE.fullmatch(page)) and (found[1] or "id" in pairs):
        file = f"id={found[1]}" if found[1] else pairs["id"]
        # `confirm` passes the page that warns of a large file.
        rest = ("export=download", "confirm=t", pairs.get("resourcekey"))
        return at("drive.usercontent.google.com/download", file, *rest)
    if (found := _GITHUB.fullmatch(page)) and "raw" not in pairs:
        return at(f"raw.githubusercontent.com/{found[1]}/{found[2]}", pairs.get("token"))
    if found := _GIST.fullmatch(page):
        named = re.fullmatch(r"file-(.+?)-(\w+)(-L\d+)*", fragment)
        file = f"/{named[1]}.{named[2]}" if named else ""
        return at(f"gist.githubusercontent.com/{found[1]}/raw{found[2] or ''}{file}")
    if _DROPBOX.fullmatch(page) and "raw" not in pairs:
        return at(f"www.{page}", *(pairs | {"dl": "dl=1"}).values())
    if found := _HUGGING_FACE.fullmatch(page):
        return at(f"huggingface.co/{found[1]}resolve/{found[2]}", query)
    return f"{url}{mark}{fragment}"


def sheet_of(url: str) -> str | None:
    """The sheet in `results.xlsx#Season%202`. A fragment such as `#gid=0` names none."""
    fragment = url.partition("#")[2]
    return unquote(fragment) if fragment and "=" not in fragment else None


def _pairs(query: str) -> dict[str, str]:
    """Each `name=value` as it is written, by name."""
    return {pair.partition("=")[0]: pair for pair in query.split("&") if pair}


def is_downgrade(old: str, new: str) -> bool:
    return (urlsplit(old).scheme, urlsplit(new).scheme) == ("https", "http")


def is_same_host(old: str, new: str) -> bool:
    """The same name and port. A move from http to https on the usual ports stays on the host."""
    hosts = {
        (url.hostname, None if url.port == {"http": 80, "https": 443}.get(url.scheme) else url.port)
        for url in map(urlsplit, (old, new))
    }
    return len(hosts) == 1


def with_credentials(link: str, first: str, written: str) -> str:
    """`link` with the login and tokens of `first`, an address filled in from `written`."""
    old, new = urlsplit(first), urlsplit(link)
    as_written, present = _pairs(written.partition("?")[2]), _pairs(new.query)
    tokens = []
    for key, pair in _pairs(old.query).items():
        is_credential = names_a_credential(key) and not _CURSOR.search(key)
        is_from_environment = "${" in as_written.get(key, "")
        if key not in present and (is_credential or is_from_environment):
            tokens.append(pair)
    login = "" if "@" in new.netloc else "".join(old.netloc.rpartition("@")[:2])
    query = "&".join(filter(None, [new.query, *tokens]))
    return new._replace(netloc=login + new.netloc, query=query).geturl()


def with_query_of(earlier: str, address: str) -> str:
    """`address`, with each parameter of the `earlier` one that it does not give itself."""
    url = urlsplit(address)
    given = url.query.split("&")
    names = {pair.partition("=")[0] for pair in given}
    kept = [p for p in urlsplit(earlier).query.split("&") if p and p.partition("=")[0] not in names]
    return url._replace(query="&".join(kept + given)).geturl()


def has_local_address(text: str) -> bool:
    """Whether the text names a machine that is not on the public internet."""
    text = unquote(text)
    if any(map(_is_local_ip, _IPV4.findall(text) + _IPV6.findall(text))):
        return True
    for found in _HOST.finditer(text):
        host = (found[1] or found[2]).rstrip(".")
        is_on_web = found[1] and _WEB.search(text, 0, found.start())
        if _LOCAL_DOMAIN.fullmatch(host) or (is_on_web and not _may_be_public(host)):
            return True
    return False


def _may_be_public(host: str) -> bool:
    """A name with no dot is that of a machine nearby, and `127.1` is short for a local address."""
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host and not host.replace(".", "").isdecimal()


def _is_local_ip(text: str) -> bool:
    """Whether text is a private IP address. One such as 0.9.1.2 is taken for a version."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    return not (address.is_global or text.startswith("0.") or text == "::")
