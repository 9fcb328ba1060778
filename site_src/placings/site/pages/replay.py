"""A replay as its game's page shows it: the steps, their boards, and charts over time."""

import gzip
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from markupsafe import Markup
from msgspec.structs import replace

from placings.board.schema import GameView
from placings.games.transcripts import Board, Step
from placings.games.types import Game, Seat, worth
from placings.games.usage import token_total
from placings.replays.battle import battle_steps
from placings.replays.types import Replay
from placings.site.api import STEPS_SUFFIX, File
from placings.site.charts.replay import Ground, Series, ground, kind_name, lane_chart, line_chart
from placings.site.names import DisplayNames
from placings.site.sides import Subject
from placings.support.wording import counted

_TITLES = {
    "damage": "Damage dealt so far",
    "held_victory_point": "Victory points held",
    "units": "Units in the field",
    "kills": "Kills so far",
}
_CHART_POINTS = 250
_CHART_SEATS = 8
_CHART_LETTERS = 13
_DIAGRAM = str.maketrans(
    {"/": "\n"}
    | {piece: f"{piece} " for piece in "KQRBNPkqrbnp"}
    | {str(empty): ". " * empty for empty in range(1, 9)}
)
_SVG_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'


class Chart(NamedTuple):
    title: str
    svg: Markup


class ReplayView:
    def __init__(self, record: Replay, game: GameView, name_of: DisplayNames) -> None:
        self.record, self.name_of = record, name_of
        seats = range(len(record.players))
        # What marks each seat's pieces and steps, so that colour is never the only sign.
        self.letters = [chr(ord("A") + n) if len(seats) <= 26 else str(n + 1) for n in seats]
        self.names = [name_of.html(player) for player in record.players]
        sides = [_side_of(player, game, name_of) for player in record.players]
        # A harvested replay may list the players in another order than its game does.
        in_order = [seat.player for seat in game.record.seats] == record.players
        given = game.record.seats if in_order else list(map(Seat, record.players))
        self.seats = [seat.seat or "" for seat in given]
        self.labels = list(map(_labels, given, sides))
        if record.frames or record.log or record.war_room:
            record.steps = battle_steps(record, list(map(name_of, record.players)), sides)
        self.steps = record.steps
        self.has_boards = any(step.board for step in self.steps)
        self.has_secrets = any(s.thought or s.saw or s.to is not None for s in self.steps)
        self.scored = [number for number, step in enumerate(self.steps, 1) if step.scores]
        self.ground: Ground | None = None
        if record.map and record.frames:
            self.ground = ground(record.map, record.objectives)

    def files(self, slug: str) -> Iterator[File]:
        """The steps are compressed apart. The page holds them too, and a site may have 1 GB."""
        yield f"api/replays/{slug}.json", msgspec.json.encode(replace(self.record, steps=[]))
        steps = gzip.compress(msgspec.json.encode(self.steps), compresslevel=1, mtime=0)
        yield f"api/replays/{slug}{STEPS_SUFFIX}", steps

    def badge(self, seat: int) -> Markup:
        """As a macro, this would keep each game's steps in memory, in a cycle of references."""
        html = Markup('<i class="seat series-{}" aria-hidden="true">{}</i>')
        return html.format(seat % 8 + 1, self.letters[seat])

    @property
    def battle(self) -> dict[str, Any]:
        """What the script draws a map's pieces from."""
        record = self.record
        parts = {"map": record.map, "frames": record.frames, "log": record.log}
        drawn_from: dict[str, Any] = msgspec.to_builtins(parts)
        return drawn_from

    @staticmethod
    def effort(step: Step) -> str:
        """Such as `4.8 s · 357 tokens`."""
        parts = [f"{step.seconds:,.1f} s"] if step.seconds else []
        if step.usage and not step.usage.unread:
            parts.append(counted(token_total(step.usage), "token"))
        return " · ".join(parts)

    @staticmethod
    def diagram(fen: str) -> str:
        """A chess position as lines of text, for a reader with no JavaScript."""
        return fen.partition(" ")[0].translate(_DIAGRAM)

    @staticmethod
    def picture(board: Board) -> str | None:
        """The address for an `img`, in which an SVG can run nothing and load nothing."""
        if board.svg:
            svg = board.svg
            if "xmlns=" not in svg:  # an image needs it, though SVG inside a page does not
                svg = svg.replace("<svg", f"<svg {_SVG_NAMESPACE}", 1)
            return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        return board.image if board.image and board.image.startswith("data:image/") else None

    @property
    def score_chart(self) -> Markup | None:
        if len(self.scored) < 2:
            return None
        lines = []
        for seat, player in enumerate(self.record.players):
            scores = ((n, (self.steps[n - 1].scores or [])[seat]) for n in self.scored)
            known = [(number, score) for number, score in scores if score is not None]
            line = _series(player, known, self.name_of)
            if self.record.players.count(player) > 1:
                line = line._replace(name=f"{self.letters[seat]} {line.name}")
            lines.append(line)
        return line_chart("Points in play, by step", "Step", "", lines[:_CHART_SEATS])

    @property
    def charts(self) -> list[Chart]:
        """Of a battle's other figures."""
        if len(self.record.frames) < 2:
            return []
        names = [name for name in dict.fromkeys([*_TITLES, *self.record.series]) if name != "score"]
        return [self._chart(name) for name in names if name in self.record.series]

    def _chart(self, name: str) -> Chart:
        title = _TITLES.get(name) or f"{kind_name(name.removeprefix('held_'), plural=True)} held"
        frames = self.record.frames
        turns = [frame.elapsed for frame in frames]
        lines = [
            _series(player, list(zip(turns, values, strict=True)), self.name_of)
            for player, values in zip(self.record.players, self.record.series[name], strict=True)
        ]
        x_label = "Turn" if frames[0].round == frames[-1].round else "Turns played"
        if name == "units" or name.startswith("held_"):
            return Chart(title, lane_chart(f"{title}, by turn", x_label, lines[:_CHART_SEATS]))
        return Chart(title, line_chart(f"{title}, by turn", x_label, "", lines[:_CHART_SEATS]))


def history_chart(game: Game, name_of: DisplayNames) -> Markup | None:
    """Each seat's `history`, if some seat has two turns of it."""
    lines = [
        _series(seat.player, list(enumerate(map(worth, seat.history), 1)), name_of)
        for seat in game.seats
        if seat.history and len(seat.history) > 1
    ]
    return line_chart("Points, by turn", "Turn", "", lines[:_CHART_SEATS]) if lines else None


def _series(player: str, points: Sequence[tuple[int, float]], name_of: DisplayNames) -> Series:
    """A chart's line through an even spread of the points, and the last."""
    shown = [*points[: -1 : 1 + len(points) // _CHART_POINTS], *points[-1:]]
    return Series(name_of(player, _CHART_LETTERS), [x for x, _ in shown], [y for _, y in shown])


def _labels(seat: Seat, side: str | None) -> str:
    """What else tells a seat apart, such as `white` or `seer · the village`."""
    colour = None if (seat.seat or "").isdecimal() else seat.seat
    labels = filter(None, [seat.version, colour, seat.faction, seat.role, seat.team or side])
    return " · ".join(dict.fromkeys(labels))


def _side_of(player: str, game: GameView, name_of: DisplayNames) -> str | None:
    """The player's side, if it has partners there and is on no other."""
    sides = [side for side in game.sides if player in side.players]
    if len(sides) == 1 and len(sides[0].seats) > 1:
        return Subject.of(sides[0], game.sides, name_of).html().striptags()
    return None
