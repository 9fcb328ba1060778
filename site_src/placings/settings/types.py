"""Every setting, with its type and default, and the settings that apply to one source of games."""

import re
from datetime import UTC, date, datetime
from math import inf
from typing import Annotated, Any, ClassVar, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from placings.support import limits

# Bounds on numbers also keep out NaN and infinity, which YAML and Python can both spell.
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Adjustable = Annotated[str, Meta(pattern=r"^(seat|faction|team|role|stats\..+)$")]
Splittable = Annotated[str, Meta(pattern=r"^(seat|faction|team|role|map|tags\..+)$")]
ColumnName = Annotated[
    str,
    Meta(
        pattern=r"^(games|wins|win_rate|mean_(place|score)|form|elo|rating|cost_per_(game|win)"
        r"|turns|(stats|tags)\..+)$"
    ),
]
TAB_NAMES = ("board", "games", "compare", "strengths", "balance", "calibration", "method", "data")
TabName = Annotated[str, Meta(pattern=f"^({'|'.join(TAB_NAMES)})$")]
# A label, with the name of a built-in tab, a web address, or a path within the site.
LabelledTab = Annotated[
    dict[str, Annotated[str, Meta(pattern=r"^((https?://|mailto:)\S+|[\w.][^\s:]*)$")]],
    Meta(min_length=1),
]
Renamable = Literal["faction", "map", "role", "seat"]
Wanted = str | list[str] | dict[Literal["not"], str | list[str]]
Publishable = Annotated[
    str,
    Meta(
        pattern=r"^((tags|stats)\..+|void|url|map|victory|seed|seat|faction|team|role|version|model|player)$"
    ),
]
Mark = Annotated[str, Meta(min_length=1)]
# The settings that say how a file is read, which an entry of `games` may have for itself.
MAPPING = (
    *("read_with", "encoding", "guess", "fields", "labels", "split", "fill_down", "id_ignores"),
    *("ignore", "rows", "absent", "date_order", "decimal", "timezone"),
    *("mirrored", "rematches", "teams", "player_pattern"),
)
# Of those, the ones that say where the fields are, as against how cells and names are written.
_LAYOUT = ("fields", "labels", "split", "fill_down", "id_ignores", "rows", "mirrored", "rematches")
PUBLIC_SOURCE = r"^(git\+)?https://[\w.:-]+/[\w./@+-]+$"
StepPart = Literal["did", "board", "said", "thought", "saw"]
PrivatePart = Literal["soul", "core", "skills", "evolution", "war_room"]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A group of settings, which refuses unknown keys."""


class Moment(str):
    """An ISO day or time as the operator wrote it. A day means its midnight."""

    @classmethod
    def parse(cls, value: object) -> "Moment":
        moment = cls(value.isoformat() if isinstance(value, date) else value)
        try:
            moment.utc()
        except (ValueError, OverflowError):
            raise ValueError("Expected a date such as 2026-09-23") from None
        return moment

    def utc(self, zone: str | None = None) -> datetime:
        """The time in UTC, without a zone, as numpy wants it."""
        time = datetime.fromisoformat(self)
        if zone and not time.tzinfo:
            time = time.replace(tzinfo=ZoneInfo(zone))
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


class Zone(str):
    """The IANA name of a time zone."""

    @classmethod
    def parse(cls, value: object) -> "Zone":
        try:
            ZoneInfo(str(value))
        except (KeyError, ValueError, OSError):
            raise ValueError("Expected a time zone such as America/New_York") from None
        return cls(value)


class Encoding(str):
    """The name of a text encoding, as the decoding library spells it."""

    @classmethod
    def parse(cls, value: object) -> "Encoding":
        from charset_normalizer.utils import iana_name

        try:
            return cls(iana_name(str(value).strip()))
        except ValueError:
            raise ValueError("Expected an encoding such as windows-1250 or shift_jis") from None


class Period(str):
    """A length of time as the operator wrote it."""

    _DAYS: ClassVar = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}

    @classmethod
    def parse(cls, value: object) -> "Period":
        period = cls(str(value).strip().lower())
        period.days()  # raises if it is no length of time
        return period

    def days(self) -> float:
        if found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(d|w|m|y|(?:day|week|month|year)s?)", self):
            return float(found[1]) * float(self._DAYS[found[2][0]])
        if self != "never":
            raise ValueError("Expected a time such as 90d or 2y, or never")
        return inf


class EloSettings(Section, frozen=True):
    start: Number = 1000.0
    k: Annotated[float, Meta(gt=0, le=400)] = 24.0
    order: Literal["date", "file"] = "date"


class Scoring(Section, frozen=True):
    """Either `weights` for the seats' stats, or the civ3 rule with its `bonus_per_turn`."""

    weights: dict[str, Number] | None = None
    bonus_per_turn: Number | None = None

    def __post_init__(self) -> None:
        if (self.weights is None) == (self.bonus_per_turn is None):
            raise ValueError("Expected either `weights`, or `bonus_per_turn` for the civ3 rule")


class HarvestSettings(Section, frozen=True):
    publish: Literal["all", "none"] | PrivatePart | list[PrivatePart] = "none"


class ColumnSettings(Section, frozen=True):
    """A column of the leaderboard. `format` is an example of a figure: `0.0 s`, `0%` or `$0.00`."""

    name: ColumnName
    label: Annotated[str, Meta(pattern=r"\S")] | None = None
    format: Annotated[str, Meta(pattern=r"^\D*0(\.0{1,6})?\D*$")] | None = None


class BoardSettings(Section, frozen=True):
    """A season or category: the games from `since` up to, not including, `until`."""

    name: Annotated[str, Meta(min_length=1)]
    since: Moment | None = None
    until: Moment | None = None
    where: dict[str, Wanted] = {}

    def __post_init__(self) -> None:
        if self.since and self.until and self.until.utc() <= self.since.utc():
            raise ValueError("Expected `until` to be after `since`")


class Settings(Section, frozen=True):
    # The site
    title: str = "Leaderboard"
    description: str = ""
    url: Annotated[str, Meta(pattern=r"^https?://[^\s/?#@]+(/[^\s?#]*)?$")] | None = None
    submit_url: Annotated[str, Meta(pattern=r"^https?://[^\s/?#@]+([/?]\S*)?$")] | None = None
    noun: str = "player"
    words: dict[Renamable, Annotated[str, Meta(pattern=r"\S")]] = {}
    simulated: bool = False
    accent: Annotated[str, Meta(pattern="^#([0-9a-fA-F]{3}){1,2}$")] | None = None
    logo: str | None = None
    logo_dark: str | None = None
    css: str | None = None
    nav: list[TabName | LabelledTab] | None = None
    columns: list[ColumnName | ColumnSettings] = field(
        default_factory=lambda: ["games", "wins", "form", "cost_per_game"]
    )
    filters: list[Mark] = field(default_factory=lambda: ["organisation", "licence", "released"])
    profiles: str | None = None
    game_pages: Annotated[int, Meta(ge=0)] = 1000
    cards: Annotated[int, Meta(ge=1)] = 5000
    boards: list[BoardSettings] = []
    publish: list[Publishable] = []
    transcripts: Literal["all", "none"] | StepPart | list[StepPart] = "none"
    install_from: Annotated[str, Meta(pattern=PUBLIC_SOURCE)] | None = None

    # Reading games
    data: str = "."
    games: str | list[str | dict[str, Any]] | None = None  # an object has `source` and a mapping
    headers: dict[str, str] = {}
    next_page: Annotated[str, Meta(pattern=r"\{[^{}]+\}")] | None = None
    read_with: str | None = None
    encoding: Encoding | None = None
    guess: bool = True
    fields: dict[str, str | list[str] | None] = {}
    labels: dict[str, dict[str, str | None]] = {}
    split: dict[str, Mark | list[Mark]] = {}
    fill_down: list[str] = []
    id_ignores: list[str] = []
    ignore: list[str] = []
    rows: dict[str, Wanted] = {}
    player_pattern: str | None = None
    absent: list[str] = []
    date_order: Literal["ymd", "dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    timezone: Zone | None = None
    mirrored: bool | None = None
    rematches: bool | None = None
    teams: bool | None = None
    roster: Literal["profiles"] | list[str] | None = None
    bad_rows: Literal["stop", "skip"] = "stop"

    # Results
    aliases: dict[str, list[str]] = {}
    void: dict[str, str] = {}
    since: Moment | None = None
    where: dict[str, Wanted] = {}
    without: list[str] = []
    scoring: Literal["civ3"] | Scoring | None = None
    lower_is_better: bool = False
    team_score: Literal["shared", "sum"] | None = None

    # Ratings
    rating: Literal["plackett-luce", "elo"] = "plackett-luce"
    anchor: str | None = None
    anchor_rating: Number = 1500.0
    provisional_below: Annotated[int, Meta(ge=0)] = 5
    bootstrap: Annotated[int, Meta(ge=0, le=limits.BOOTSTRAP)] | Literal["auto"] = "auto"
    prior: Annotated[float, Meta(ge=0, le=1000)] | Literal["auto"] = 1.0
    adjust_for: list[Adjustable] = []
    ratings_by: list[Splittable] = []
    resample_by: Annotated[str, Meta(pattern=r"^(seed|map|tags\..+)$")] | None = None
    equal_weight: Annotated[str, Meta(pattern=r"^(map|tags\..+)$")] | None = None
    drift: Annotated[float, Meta(ge=0, le=limits.DRIFT)] | Literal["auto"] = 0.0
    inactive_after: Period = field(default_factory=lambda: Period("2y"))  # JSON Schemas skip it
    retired: list[str] = []
    elo: EloSettings = EloSettings()

    harvest: HarvestSettings = HarvestSettings()


def columns_of(settings: Settings) -> dict[str, ColumnSettings]:
    """The leaderboard's columns, by name."""
    columns = (ColumnSettings(one) if isinstance(one, str) else one for one in settings.columns)
    return {column.name: column for column in columns}


def source_of(entry: str | dict[str, Any]) -> str:
    """The path or URL in an entry of `games`."""
    return entry if isinstance(entry, str) else str(entry["source"])


def settings_of(source: str, settings: Settings) -> Settings:
    """The settings for reading one source: the keys of its entry in `games` replace the arena's."""
    for entry in _entries_with_mappings(settings):
        if entry["source"] == source:
            return replace(settings, **{key: entry[key] for key in entry if key != "source"})
    return settings


def every_mapping(settings: Settings) -> list[Settings]:
    """The arena's settings, and those of each source that has a mapping of its own."""
    entries = _entries_with_mappings(settings)
    return [settings, *(settings_of(entry["source"], settings) for entry in entries)]


def without_layout(settings: Settings) -> Settings:
    """The settings for games in the placings format, in an arena whose mapping is for another."""
    return replace(settings, **{key: getattr(Settings(), key) for key in _LAYOUT})


def _entries_with_mappings(settings: Settings) -> list[dict[str, Any]]:
    entries = settings.games if isinstance(settings.games, list) else []
    return [entry for entry in entries if isinstance(entry, dict)]
