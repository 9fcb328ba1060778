"""Recognising the address of a machine that is not on the public internet."""

import re
from ipaddress import ip_address
from urllib.parse import unquote

# Whatever could be an IP address. `ipaddress` decides.
_IPV4 = re.compile(r"(?i)(?<![a-z\d.])\d+(?:\.\d+){3}(?!\.?[a-z\d])")
_IPV6 = re.compile(r"(?i)(?<!\w)[\da-f]*(?::[\da-f]*){2,}(?![\w:]|\.\d)")
# The host of a URL, or one with a port.
_HOST = re.compile(r"://(?:[^/?#@\s]*@)?([\w.-]+)(?![^/?#\s]*@)|(?<![\w.-])([\w.-]+):\d{2,5}\b")
_LOCAL_DOMAIN = re.compile(r"(?i)localhost|.*\.(localhost|local|internal|lan|home\.arpa)")
_WEB = re.compile(r"(?i)\b(https?|wss?)$")


def has_local_address(text: str) -> bool:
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
    """No machine has an address such as 0.9.1.2, though a version may."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    return not (address.is_global or text.startswith("0.") or text == "::")
