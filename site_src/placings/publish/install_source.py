"""Where a workflow can install placings from: the place that this copy came from."""

import json
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import SplitResult, urlsplit
from urllib.request import url2pathname

from placings.errors import PlacingsError, Problem
from placings.settings.types import PUBLIC_SOURCE
from placings.support.git import ask_git
from placings.support.report import Report

# `.invalid` can never be registered, so a forgotten placeholder installs nobody's code.
UNKNOWN = "git+https://example.invalid/placings.git@COMMIT"
_ARCHIVES = (".whl", ".tar.gz", ".zip")
_SCP = re.compile(r"(?:[\w.-]+@)([\w.-]+):(?!//)/?(.+)")  # git@host:path


def install_source(given: str | None, report: Report) -> str:
    """A source for pip or uv: `given`, or this copy's own. It never holds a credential."""
    source = _normalised(given, report) if given else _installed_from(report)
    fix = "Set PLACINGS_SOURCE in the workflow to its git address: git+https://HOST/PATH@COMMIT."
    if source is None:
        report.warn(f"This copy of placings does not record a git source. {fix}")
    elif source.startswith(("git+file:", "file:")):
        report.warn(f"GitHub cannot install placings from a folder on this machine. {fix}")
    return source or UNKNOWN


def public_source() -> str | None:
    """This copy's own source, if readers of a site could install from it."""
    with suppress(PlacingsError):
        source = _installed_from(Report())
        return source if source and re.match(PUBLIC_SOURCE, source) else None
    return None


def split_url(address: str) -> SplitResult:
    """Split a URL. One whose login cannot be told from its host is refused: it would leak."""
    with suppress(ValueError):
        url = urlsplit(address)
        if url.scheme and re.fullmatch(r"(.*@)?(\[.*\]|[^:]*)(:\d+|:\$\{\w+\})?", url.netloc):
            return url
    fix = "Check its form, and percent-encode any / ? or # in a password."
    raise PlacingsError(Problem("The address is not a valid URL", fix=fix))


def _normalised(source: str, report: Report) -> str | None:
    """A folder, file, address or requirement, as pip should be given it."""
    if Path(source).is_dir():
        return _checkout(Path(source).resolve(), None, report)
    if Path(source).is_file():
        return Path(source).resolve().as_uri()
    if "://" not in source and not _SCP.fullmatch(source):
        return source
    url = _public(re.sub(r"^(placings(\[.*?\])?\s*@\s*)?(git\+)?", "", source), report)
    return url if urlsplit(url).path.endswith(_ARCHIVES) else f"git+{url}"


def _installed_from(report: Report) -> str | None:
    """This copy's source, as its installer recorded it in direct_url.json (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("placings").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url, commit = urlsplit(record.get("url", "")), record.get("vcs_info", {}).get("commit_id")
    if url.scheme == "file":
        folder = Path(url2pathname(url.path))
        return _checkout(folder, commit, report) if folder.is_dir() else None
    if "url" not in record:
        return None
    address = _public(record["url"], report)
    return f"git+{address}@{commit}" if commit else address


def _checkout(folder: Path, commit: str | None, report: Report) -> str | None:
    """The source that a local clone stands for: its remote, at the clone's commit."""
    # A folder inside some other repository is not a clone of placings.
    if ask_git(folder, "rev-parse", "--show-prefix"):
        return None
    commit = commit or ask_git(folder, "rev-parse", "HEAD")
    if not commit:
        return None
    remote = ask_git(folder, "config", "--get", "remote.origin.url")
    if remote.startswith("file:") or not ("://" in remote or _SCP.fullmatch(remote)):
        return f"git+{folder.as_uri()}@{commit}"
    if not ask_git(folder, "branch", "--remotes", "--contains", commit):
        report.warn(f"The workflow installs commit {commit[:12]} of placings. Push it first.")
    return f"git+{_public(remote, report)}@{commit}"


def _public(address: str, report: Report) -> str:
    """The address as anyone can use it: a runner has no SSH key, and a workflow keeps no token."""
    if scp := _SCP.fullmatch(address):
        return f"https://{scp[1]}/{scp[2]}"
    url = split_url(address)
    if url.scheme == "ssh":
        return f"https://{url.hostname}{url.path}"
    if "@" in url.netloc or url.query:
        report.warn("The address of placings held a credential, which the workflow leaves out.")
    return url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
