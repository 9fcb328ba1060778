"""Pulling a URL. No message quotes a library's error, because those hold the whole URL."""

import os
import time
from collections.abc import Container, Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any

from placings.errors import PlacingsError, Problem
from placings.support import limits
from placings.support.files import unpacked
from placings.support.urls import is_downgrade, is_same_host, shown
from placings.support.version import __version__

# requests is slow to import, so that waits until something is downloaded.
if TYPE_CHECKING:
    import requests

_TIMEOUT = 30.0
_TIMEOUTS_PER_DOWNLOAD = 20


class NotFound(PlacingsError):
    """The server answered 404."""


class BadAddress(PlacingsError):
    """Raised for an address to which no request can be made."""


def fetch(url: str) -> bytes:
    return download(url, {}, shown(url))[0]


def download(
    url: str,
    headers: Mapping[str, str],
    name: str,
    accepted: Container[int] = (200, 203),
    retries: int = 3,
) -> tuple[bytes, "requests.Response"]:
    """Get a URL's body and response, with retries. `headers` go to its own host alone.

    Messages call it `name`. A status that is not `accepted` is an error.
    """
    import requests
    from urllib3 import Retry, exceptions

    # Not mounted on the session: there it would not cover the body, and would log the URL.
    transient = {408, 429, *range(500, 600)}
    retry = Retry(retries, status_forcelist=transient, backoff_factor=0.5, retry_after_max=30)
    while True:
        refusal = None
        try:
            with _session(headers, name) as session, session.get(url, timeout=_timeout()) as answer:
                if answer.status_code in accepted:
                    return _body(answer, name), answer
            failure, refusal = f"the server answered {answer.status_code}", answer.raw
            # GitHub's rate limit may be a 403, which only that header tells from a refusal.
            is_limited = answer.status_code == 403 and "Retry-After" in answer.headers
            if not (is_limited or retry.is_retry("GET", answer.status_code)):
                kind = NotFound if answer.status_code == 404 else PlacingsError
                fix = "Check the address. A private file needs a token in the `headers` setting."
                raise kind(Problem(failure, name, fix=fix))
        except requests.exceptions.SSLError:
            raise _error("the secure connection failed", name, "Check the certificate.") from None
        except requests.TooManyRedirects:
            raise _error("too many redirects", name, "Use the file's final address.") from None
        except ValueError:
            fix = "Check the URL and `headers` for stray characters."
            problem = Problem("not a valid http(s) address or header", name, fix=fix)
            raise BadAddress(problem) from None
        except (requests.Timeout, exceptions.TimeoutError):
            failure = f"no answer for {_timeout():g} seconds"
        except requests.RequestException:
            failure = "cannot reach the server"
        except exceptions.HTTPError:
            failure = "the download was cut off"
        try:
            retry = retry.increment()
            retry.sleep(refusal)  # which may say how long to wait
        except exceptions.InvalidHeader:  # an unreadable Retry-After
            retry.sleep()
        except exceptions.MaxRetryError:
            fix = "Check the address and the server, then run again."
            tries = f" (tried {retries + 1} times)" if retries else ""
            raise _error(failure + tries, name, fix) from None


def _session(private: Mapping[str, str], name: str) -> "requests.Session":
    """A session that sends the `private` headers to the first host alone, and stays on https."""
    import requests

    class Session(requests.Session):
        on_first_host = True

        def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            # requests has applied .netrc. A login in the URL overrides that, and a header both.
            request.prepare_auth(None)
            if self.on_first_host:
                request.prepare_headers({**request.headers, **private})
            return super().send(request, **options)

        def rebuild_auth(self, request: Any, response: requests.Response) -> None:
            if is_downgrade(response.url, request.url):
                fix = "Use an address that stays on https."
                raise _error("redirects from https to http", name, fix)
            if not is_same_host(response.url, request.url):
                self.on_first_host = False
                for key in private:
                    request.headers.pop(key, None)
            super().rebuild_auth(request, response)  # type: ignore[no-untyped-call]

        def rebuild_proxies(self, request: Any, proxies: Any) -> Any:
            # Chosen afresh, or a redirect to a host in NO_PROXY would keep the last host's proxy.
            return super().rebuild_proxies(request, {})  # type: ignore[no-untyped-call]

    session = Session()
    session.stream, session.max_redirects = True, 10
    session.headers.update({"User-Agent": f"placings/{__version__}", "Accept-Encoding": "gzip"})
    return session


def _error(message: str, name: str, fix: str) -> PlacingsError:
    return PlacingsError(Problem(message, name, fix=fix))


def _timeout() -> float:
    try:
        return min(max(0.01, float(os.environ.get("PLACINGS_TIMEOUT") or _TIMEOUT)), 86_400)
    except ValueError:
        raise _error("not a number", "PLACINGS_TIMEOUT", "Set it to a number of seconds.") from None


def _body(response: "requests.Response", name: str) -> bytes:
    """Read the body, within the limits on size and time."""
    if (response.raw.length_remaining or 0) > limits.BYTES:
        raise limits.too_large(name)
    seconds = _timeout() * _TIMEOUTS_PER_DOWNLOAD
    body, deadline = BytesIO(), time.monotonic() + seconds
    # Unpacked afterwards: urllib3 does not notice gzip data that stops early.
    while block := response.raw.read1(1024**2, decode_content=False):
        if body.tell() + len(block) > limits.BYTES:
            raise limits.too_large(name)
        if time.monotonic() > deadline:
            fix = "Try again, or allow more time with PLACINGS_TIMEOUT."
            raise _error(f"still downloading after {seconds:g} s", name, fix)
        body.write(block)
    is_packed = "gzip" in response.headers.get("Content-Encoding", "").lower()
    return unpacked(body.getvalue(), name) if is_packed else body.getvalue()
