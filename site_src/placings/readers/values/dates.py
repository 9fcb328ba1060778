"""Cells that hold a date, as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from placings.readers.cells import Cells
from placings.readers.file import BadCellError
from placings.readers.values.text import is_nothing
from placings.support.wording import quoted

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST, _LAST = ((end - _EPOCH) // _MICROSECOND for end in (datetime.min, datetime.max))
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})(?!\d)[.,T]?(.*)")
_WEEKDAY = re.compile(r"(?i)\(?\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b[.,)]*")
_CLOCK_FIRST = re.compile(r"(?i)(\d\d?:[\d:]+(?: ?[ap]m)?),? (.+)")
_CLOCK = re.compile(r"(?i)(\d\d?)(:[\d:.]+)\s?(?:([ap])m)?( UTC)?")
_DAYS = re.compile(r"(?:[12][0-9]{3}-[0-9]{2}-[0-9]{2}\n?)++")
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "JST": 9, "EST": -5, "EDT": -4}
_ZONES |= {"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def plain_days(cells: Cells) -> Cells | None:
    """What `moment` gives in UTC, many times faster, if every cell is a day such as 2026-03-13."""
    with suppress(TypeError, ValueError):
        if _DAYS.fullmatch("\n".join(cells.values)):
            days = np.array(cells.values, "M8[D]").astype("M8[us]")
            return Cells(cells.codes, days.view(np.int64).tolist())
    return None


def moment(value: Any, order: str | None, zone: tzinfo | None) -> int | None:
    """Microseconds since 1970, in UTC; None if it cannot be read."""
    if (time := _standard(value, zone)) is not None or is_nothing(value):
        return time
    if order is None:
        days = {one: day for one, day in days_by_order(value).items() if day}
        if len(set(days.values())) > 1:
            message = f"{quoted(value)} could be {' or '.join(map(str, days.values()))}"
            raise BadCellError(message, "Set `date_order`.", *({"date_order": one} for one in days))
        order = next(iter(days), "dmy")
    return _written(_tidied(str(value).strip()[:100]), order, zone)


def days_by_order(value: Any) -> dict[str, date | None]:
    """The day that each order makes of `03/04/26`; nothing for a date that needs no order."""
    if not isinstance(value, str) or value[:4].isdecimal():
        return {}
    if not (parts := _NUMERIC.fullmatch(_tidied(value.strip()[:100]))) or len(parts[1]) == 4:
        return {}
    days = {order: _day(parts, order) for order in ("dmy", "mdy", "ymd")}
    # Nobody writes the month first with dots.
    if days["dmy"] and parts[2] == "." and len(parts[4]) == 4:
        days["mdy"] = None
    return days


def looks_like_date(value: Any, may_be_number: bool = False) -> bool:
    if isinstance(value, date | np.datetime64):
        return True
    if not isinstance(value, str | int | float):
        return False
    if re.fullmatch(r"[\d.]+", written := _tidied(str(value)[:100])) and written.count(".") < 2:
        return may_be_number and _standard(value, None) is not None
    if not re.search(r"\d{4}|\d[-/.]\w+[-/.]\d\d", written):
        return False
    return any(_written(written, order, None) is not None for order in ("dmy", "mdy"))


def day_in(text: str, order: str | None) -> date | None:
    """One cell's day. None if it has none, or if only an `order` that is not given could tell."""
    orders = [order] if order else ["dmy", "mdy"]
    times = {_written(_tidied(text.strip()[:100]), one, None) for one in orders} - {None}
    time = (
        times.pop() if len(times) == 1 and re.search(r"\d{4}|\d[-/.]\w+[-/.]\d\d", text) else None
    )
    return None if time is None else (_EPOCH + time * _MICROSECOND).date()


def date_in_name(name: str, timezone: str | None) -> int | None:
    found = re.search(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)", name)
    zone = ZoneInfo(timezone) if timezone else None
    return _standard("-".join(found.group(1, 3, 4)), zone) if found else None


def _tidied(text: str) -> str:
    """Tidy a written time: drop the weekday, and put the date before the clock.

    The date is then read in the column's order of day and month.
    """
    if not text[:1].isdigit() or not text[-1:].isdigit():
        text = _WEEKDAY.sub("", text).strip(" ,")
    if parts := _CLOCK_FIRST.fullmatch(text):
        text = f"{parts[2]} {parts[1]}"
    # A time as file names have it, `10-30-00`, would be read as an hour and an offset.
    text = re.sub(r"(?<=\d)[T_ ](\d\d)-(\d\d)-(\d\d)", r" \1:\2:\3", text)
    return re.sub(r"(?<=\d)\[[\w/]+\]$|日", "", re.sub("[年月]", "-", text))


def _microseconds(time: datetime, zone: tzinfo | None) -> int | None:
    if zone and not time.tzinfo:
        time = time.replace(tzinfo=zone)
    count = (time - (_EPOCH_UTC if time.tzinfo else _EPOCH)) // _MICROSECOND
    return count if _FIRST <= count <= _LAST else None


def _standard(value: Any, zone: tzinfo | None) -> int | None:
    """An ISO date, a date object or a count since an epoch."""
    try:
        if isinstance(value, str):
            if value[4:5] == "-" and value[13:14] != "-":
                return _microseconds(datetime.fromisoformat(value), zone)
            return _counted(float(value), zone)
        if isinstance(value, datetime):
            return _microseconds(value, zone)
        if isinstance(value, date | np.datetime64):
            return _standard(str(value), zone)
        return _counted(float(value), zone)
    except (ValueError, TypeError, OverflowError):
        return None


def _counted(count: float, zone: tzinfo | None) -> int | None:
    """The size of the number tells its unit: each range covers about 1973 to 2100."""
    if 20_000 <= count < 80_000:  # a spreadsheet's days
        return _microseconds(_EPOCH + timedelta(seconds=round((count - 25_569) * 86_400)), zone)
    for size, form in ((1e4, "%Y%m%d"), (1e10, "%Y%m%d%H%M%S")):
        if 1800 * size <= count < 2200 * size:
            return _microseconds(datetime.strptime(f"{count:.0f}", form), zone)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= count / per_second < 4.2e9:
            return round(count * (10**6 / per_second))
    return None


def _day(parts: re.Match[str], order: str) -> date | None:
    written = dict(zip("ymd" if len(parts[1]) == 4 else order, parts.group(1, 3, 4), strict=True))
    year = int(written["y"])
    if len(written["y"]) == 2:
        year += 2000 if year < 69 else 1900
    with suppress(ValueError):
        return date(year, int(written["m"]), int(written["d"])) if year >= 1000 else None
    return None


def _written(text: str, order: str, zone: tzinfo | None) -> int | None:
    if parts := _NUMERIC.fullmatch(text):
        if (day := _day(parts, order)) is None:
            return None
        text = f"{day} {_iso_clock(parts[5].strip())}".strip()
    elif not re.search(r"[^\W\d]{3}|^\d{8}T", text):
        return None
    with suppress(ValueError):
        return _microseconds(datetime.fromisoformat(text), zone)
    return _in_words(text, zone)


def _iso_clock(text: str) -> str:
    """`2:05 PM` as `14:05`. dateutil reads it too, but takes twenty times as long."""
    if not (clock := _CLOCK.fullmatch(text)):
        return text
    hour, half = int(clock[1]), (clock[3] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return f"{hour:02}{clock[2]}{'Z' if clock[4] else ''}"


def _in_words(text: str, zone: tzinfo | None) -> int | None:
    from dateutil import parser

    def offset_of(name: str | None, offset: int | None) -> int | None:
        return offset if offset is not None or name is None else _ZONES[name] * 3600

    # dateutil reads GMT+2 as two hours behind, and JavaScript adds the zone's name in brackets.
    text = re.sub(r"(GMT|UTC)(?=[-+]\d)| \(.*\)$", "", text)
    try:
        # A part that the text lacks is taken from the default, so the two then differ.
        first, second = (
            parser.parse(text, default=default, tzinfos=offset_of)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return _microseconds(first, zone) if first == second else None
    except (ValueError, ArithmeticError, KeyError):
        return None
