"""Recognising the address of a machine that is not on the public internet."""

import re
from ipaddress import ip_address

# Whatever could be an IP address. `ipaddress` decides.
_NUMERIC = re.compile(
    r"(?i)(?<![a-z\d.])\d+(?:\.\d+){3}(?!\.?[a-z\d])|(?<![\w:])[\da-f]*(?::[\da-f]*){2,}(?![\w:])"
)
# The host of a URL, or one with a port.
_HOST = re.compile(r"://(?:[^/?#@\s]*@)?([\w.-]+)(?![^/?#\s]*@)|(?<![\w.-])([\w.-]+):\d{2,5}\b")
_LOCAL_DOMAIN = re.compile(r"(?i)localhost|.*\.(localhost|local|internal|lan|home\.arpa)")
_WEB = re.compile(r"(?i)\b(https?|wss?)$")


def has_local_address(text: str) -> bool:
    if any(map(_is_local_ip, _NUMERIC.findall(text))):
        return True
    for found in _HOST.finditer(text):
        host = (found[1] or found[2]).rstrip(".")
        # On the web, a name with no dot is that of a machine nearby.
        is_nearby = found[1] and "." not in host and _WEB.search(text, 0, found.start())
        if is_nearby or _LOCAL_DOMAIN.fullmatch(host):
            return True
    return False


def _is_local_ip(text: str) -> bool:
    """No machine has an address such as 0.9.1.2, though a version may."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    return not (address.is_global or text.startswith("0.") or text == "::")
