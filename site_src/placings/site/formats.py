"""Figures, dates and terms as pages write them. A missing figure is a dash, never a zero."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from markupsafe import Markup

from placings.games.ids import CONTENT_ID
from placings.games.table import Games
from placings.settings.types import Moment, Settings, columns_of
from placings.support.wording import in_words, ordinal

MISSING = "—"
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_READABLE_ID = re.compile(r"(?!.*[0-9a-fA-F]{12}).{1,16}")
_MOST_TIME_DECIMALS = 3
# The same few thousand figures come up on page after page.
_cached = lru_cache(maxsize=8192)


@_cached
def number(value: float | None) -> str:
    """A count, score or setting: with thousands separators and few decimals."""
    if value is None:
        return MISSING
    if value == int(value):
        text = f"{int(value):,}"
    elif abs(value) < 1:
        text = f"{value:.3g}"
    else:
        text = f"{value:,.2f}".rstrip("0").rstrip(".")
    return text.replace("-", "−")


def column(values: Sequence[float | None]) -> list[str]:
    """Numbers with the same decimals, so that they line up."""
    texts = list(map(number, values))
    digits = max(len(text.partition(".")[2]) for text in texts)
    if not digits or any("e" in text for text in texts):
        return texts
    return [
        MISSING if value is None else f"{value:,.{digits}f}".replace("-", "−") for value in values
    ]


@_cached
def points(value: float | None, digits: int = 0) -> str:
    """A rating, written like a year, without a separator."""
    return MISSING if value is None else f"{value:z.{digits}f}".replace("-", "−")


def signed(value: float | None, digits: int = 0) -> str:
    """Points, with a plus sign if they are above zero."""
    text = points(value, digits)
    return f"+{text}" if value is not None and round(value, digits) > 0 else text


@_cached
def moved(change: float) -> Markup:
    """A change in points, coloured by its direction."""
    text = signed(change, 1)
    tone = {"+": "up", "−": "down"}.get(text[0], "still")
    return Markup(f'<b class="{tone}">{text}</b>')


@_cached
def percent(share: float | None, digits: int = 0) -> str:
    """A share from 0 to 1. Rounding never turns "almost" into "always" or "never"."""
    if share is None:
        return MISSING
    value, step = round(share * 100, digits), 10**-digits
    if value == 0 and share > 0:
        return f"<{step:.{digits}f}%"
    if value == 100 and share < 1:
        return f">{100 - step:.{digits}f}%"
    return f"{value:.{digits}f}%"


def like_example(value: float | None, example: str) -> str:
    """A number in the form of an example with zeros, such as `0.0 s`, `0%` or `$0.00`."""
    if value is None:
        return MISSING
    before, zeros, after = re.split(r"(0(?:\.0+)?)", example, maxsplit=1)
    scaled = 100 * value if "%" in example else value
    digits = f"{scaled:z,.{len(zeros.partition('.')[2])}f}"
    sign = "−" if digits.startswith("-") else ""
    return f"{sign}{before}{digits.removeprefix('-')}{after}"


def money(dollars: float | None) -> str:
    """Cents, or two significant digits of a small sum, so that cheap never reads as free."""
    if dollars is None:
        return MISSING
    digits = 1 - math.floor(math.log10(dollars)) if 0 < dollars < 0.1 else 2
    text = f"${dollars:,.{digits}f}"
    return text.removesuffix("0") if digits > 2 else text


def money_column(sums: Sequence[float | None]) -> list[str]:
    """Sums with the same decimals, enough for the smallest."""
    smallest = min(filter(None, sums), default=1)
    digits = max(2, 1 - math.floor(math.log10(2 * smallest)))
    if digits > 4:
        return list(map(money, sums))
    return [MISSING if dollars is None else f"${dollars:,.{digits}f}" for dollars in sums]


class Scores:
    """Writes the scores of some games. Their times all get the decimals that the finest needs."""

    def __init__(self, games: Games) -> None:
        self.are_times = games.column("scores_are_times").astype(bool)  # per game
        times = games.column("score")[self.are_times[games.game_of_seat]]
        times = np.round(times[~np.isnan(times)], _MOST_TIME_DECIMALS)
        self._decimals = 0
        while self._decimals < _MOST_TIME_DECIMALS and (times.round(self._decimals) != times).any():
            self._decimals += 1

    def writer(self, game: int) -> Callable[[float | None], str]:
        """The function that writes a score of that game."""
        return self._time if self.are_times[game] else number

    def column(self, game: int, scores: Sequence[float | None]) -> list[str] | None:
        """Scores of that game, written to line up. None if they are all missing."""
        if all(score is None for score in scores):
            return None
        return list(map(self._time, scores)) if self.are_times[game] else column(scores)

    def _time(self, seconds: float | None) -> str:
        """`1:48.56`, or `2:03:59`."""
        if seconds is None:
            return MISSING
        whole, point, fraction = f"{abs(seconds):.{self._decimals}f}".partition(".")
        hours, minutes = divmod(int(whole) // 60, 60)
        sign = "−" if seconds < 0 else ""
        start = f"{hours}:{minutes:02}" if hours else str(minutes)
        return f"{sign}{start}:{int(whole) % 60:02}{point}{fraction}"


def is_given_id(game_id: str) -> bool:
    """Whether the arena gave the game this id, rather than the build making it from the content."""
    return not CONTENT_ID.fullmatch(game_id)


def is_readable_id(game_id: str, title: str | None) -> bool:
    """Whether an id can stand for its game in a list.

    It must be short, no hash or timestamp, and no repeat of the title that stands beside it.
    """
    return bool(_READABLE_ID.fullmatch(game_id)) and not (title and title in game_id)


class Terms:
    """What pages call an attribute, such as one of `adjust_for`."""

    def __init__(self, settings: Settings) -> None:
        self._words = {"team": "side", "size": "side size", "tags.game": "title"}
        self._words.update(settings.words.items())
        for name, column in columns_of(settings).items():
            if column.label and "." in name:
                self._words[name] = column.label

    def one(self, attribute: str) -> str:
        """`team` is "side", and `stats.word_count` is "word count"."""
        key = attribute.partition(".")[2].replace("_", " ")
        return self._words.get(attribute) or key or attribute

    def value(self, attribute: str, value: str) -> str:
        """One of an attribute's values. A bare number says nothing, so `1` is "Seat 1"."""
        if attribute == "size":
            return f"Side of {value}"
        return f"{capital(self.one(attribute))} {value}" if value.isdecimal() else value

    def several(self, attributes: Iterable[str], last: str = "and") -> str:
        """`seat`, `seat or side`, `side, size or role`."""
        names = list(attributes)
        # Beside "side", "side size" would repeat the word.
        words = [name if name == "size" and "team" in names else self.one(name) for name in names]
        return in_words(words, last)


def capital(words: str) -> str:
    """The words with their first letter in upper case, and the rest as it is."""
    return words[:1].upper() + words[1:]


def version_name(label: str | None) -> str:
    return "no version" if label is None else label


def version_tag(label: str | None) -> Markup:
    return Markup('<bdi class="version">{}</bdi>').format(version_name(label))


def duration(setting: str) -> str:
    """`2y` as `2 years`."""
    amount, unit = re.findall(r"([\d.]+) *(\w)", setting)[0]
    word = {"d": "day", "w": "week", "m": "month", "y": "year"}[unit]
    return f"1 {word}" if float(amount) == 1 else f"{number(float(amount))} {word}s"


def finishing_place(place: float | None) -> str:
    return MISSING if place is None else ordinal(int(place))


def day(time: datetime | str | None, zone: str | None = None) -> str:
    """`3 Jan 2026`: in English, whatever the locale of the machine that builds."""
    if time is None:
        return MISSING
    time = local(time, zone)
    return f"{time.day} {MONTHS[time.month - 1]} {time.year}"


def month(start: date) -> str:
    return f"{MONTHS[start.month - 1]} {start.year}"


def period(ends: tuple[datetime | str, datetime | str], zone: str | None = None) -> str:
    """`3 Jan to 9 Feb 2026`, or `on 3 Jan 2026`."""
    first, last = (day(end, zone) for end in ends)
    if first == last:
        return f"on {last}"
    return f"{first.removesuffix(f' {local(ends[1], zone).year}')} to {last}"


def moment(time: datetime | str | None, zone: str | None = None) -> str:
    return MISSING if time is None else f"{day(time, zone)}, {local(time, zone):%H:%M %Z}"


def local(time: date | str, zone: str | None) -> datetime:
    """A time, or its ISO text, in that time zone. A bare day means its local midnight."""
    time = time if isinstance(time, datetime) else Moment.parse(time).utc(zone)
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(ZoneInfo(zone) if zone else UTC)
