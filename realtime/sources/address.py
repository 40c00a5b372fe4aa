"""A stream's URL: whole for FFmpeg, and as scheme, host and port alone for everyone else.

Cameras take passwords in the path and the query too, under any name, so neither is ever shown.
People type @, / and # in passwords unescaped, so it can be unclear which part is the host.
"""

import re
from typing import NamedTuple
from urllib.parse import quote

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:/+")
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST = re.compile(r"(?P<name>[\w.-]+|\[[\w:.%]+\])(:\d{1,5})?(?=[/?#]|\Z)")
_PARAMETER = re.compile(r"[/?&][\w.-]+=")
UNKNOWN = "…"


class _Reading(NamedTuple):
    """Where the host begins, and the host with its port if it is safe to show."""

    start: int
    host: str


def is_url(source: str) -> bool:
    return _SCHEME.match(source) is not None


def may_hold_secrets(name: str) -> bool:
    """Whether a name that is no file and no camera may be a URL, with or without its scheme."""
    return is_url(name) or re.search(r":.*@|[/?].*=", name, re.DOTALL) is not None


def public(url: str) -> str:
    """The URL as it may be shown and stored."""
    scheme, rest = _split(url)
    return re.sub(":/+", "://", scheme) + _read(rest).host


def for_ffmpeg(url: str) -> str:
    """The URL with the characters of its password escaped that would end it too soon."""
    scheme, rest = _split(url)
    start = _read(rest).start
    user, colon, password = rest[: max(start - 1, 0)].partition(":")
    escaped = user + colon + quote(password, safe="%") + "@" if start else ""
    return scheme.lower() + escaped + rest[start:]


def _split(url: str) -> tuple[str, str]:
    found = _SCHEME.match(url)
    return (found[0], url[found.end() :]) if found else ("", url)


def _read(rest: str) -> _Reading:
    authority = _AUTHORITY.findall(rest)[0]
    start = authority.rfind("@") + 1
    usual = _HOST.match(rest, start)
    # An @ in a parameter belongs to it. One before that may end a password, if one has begun.
    parameter = _PARAMETER.search(rest, len(authority) if usual else rest.find("@") + 1)
    later = rest.rfind("@", 0, parameter.start() if parameter else None) + 1
    if later <= start or ":" not in authority:
        return _Reading(start, usual[0] if usual else UNKNOWN)
    other = _HOST.match(rest, later)
    readings = [found for found in (usual, other) if found]
    likely = [found for found in readings if _is_address(found["name"])] or readings
    if len(likely) == 1:
        return _Reading(likely[0].start(), likely[0][0])
    return _Reading(start if usual and not start else later, UNKNOWN)


def _is_address(name: str) -> bool:
    return name == "localhost" or "." in name or ":" in name
