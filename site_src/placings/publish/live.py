"""After a deploy: does the site's address serve the new site? Pages can keep the old one."""

import time
from pathlib import Path
from urllib.parse import urlsplit

from placings.errors import PlacingsError, Problem
from placings.publish.built_site import GAMES, RATINGS, BuiltSite
from placings.support.http import BadAddress, download
from placings.support.report import Report
from placings.support.urls import shown
from placings.support.wording import counted

# A deploy's own id, which differs even between two builds that have the same API files.
STAMP = "deploy.txt"
_PAUSE = 10
_DEPLOY_AGAIN = (
    "GitHub Pages may keep the old site when one commit is deployed twice. "
    'Push a new one: `git commit --allow-empty -m "Deploy again"`, then `git push`.'
)


class _LoginNeeded(Exception):
    pass


def wait_until_live(site: str, folder: Path, seconds: int, report: Report) -> bool:
    """Wait until `site` serves what `folder` holds, or raise. False if a login hides the site.

    The API's files must be out of the cache too, because the next build looks for lost games in
    them. Pages are not compared: a proxy may rewrite them.
    """
    built = BuiltSite(str(folder))
    paths = [STAMP, RATINGS, GAMES] if built.find(STAMP) else [RATINGS, GAMES]
    files = {path: built.read(path) for path in paths}
    deadline = time.monotonic() + seconds
    try:
        for path, content in files.items():
            while difference := _difference(site, path, content):
                left = deadline - time.monotonic()
                if left <= 0:
                    waited = counted(seconds, "second")
                    message = f"the live site is not the new one after {waited}: {difference}"
                    raise PlacingsError(Problem(message, shown(site), fix=_DEPLOY_AGAIN))
                time.sleep(min(_PAUSE, left))
    except _LoginNeeded:
        private = f"{shown(site)} asks for a login, as a private site does"
        report.warn(f"{private}, so the deploy was not checked. Look at it in a browser.")
        return False
    return True


def _difference(site: str, path: str, content: bytes) -> str | None:
    """Why the live site's file is not `content`, or None if it is."""
    try:
        url = f"{site.rstrip('/')}/{path}"
        body, answer = download(url, {}, shown(site), accepted=range(1000), retries=0)
    except BadAddress:
        fix = "Give the address of the site's front page."
        raise PlacingsError(Problem("not an http(s) address", shown(site), fix=fix)) from None
    except PlacingsError as error:
        return f"the site cannot be reached ({error.problems[0].message})"
    # A site that has moved redirects to the same file; a private one, to a login page.
    if answer.status_code in (401, 403) or not urlsplit(answer.url).path.endswith(f"/{path}"):
        raise _LoginNeeded
    if not answer.ok:
        return f"the server answers {answer.status_code} for {path}"
    return None if body == content else f"its {path} is not this build's"
