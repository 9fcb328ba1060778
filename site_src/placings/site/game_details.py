"""A game's title, scores and other figures, the same on its page, in lists and in the archive."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from placings.board.board import Board
from placings.games.ids import CONTENT_ID
from placings.games.usage import token_total
from placings.site.formats import MISSING, capital, column, number

Values = Callable[[str], list[Any]]  # from a field to its value in each game or seat, or None

_READABLE_ID = re.compile(r"(?!.*[0-9a-fA-F]{12}).{1,16}")
_TIME_DIGITS = 3


def is_own_id(game_id: str) -> bool:
    return not CONTENT_ID.fullmatch(game_id)


def is_readable_id(game_id: str) -> bool:
    """Whether it can stand for its game in a list: it fits, and is no hash or timestamp."""
    return bool(_READABLE_ID.fullmatch(game_id))


class Scores:
    """Writes a board's scores. Its times all have the decimals that the finest of them needs."""

    def __init__(self, board: Board) -> None:
        games = board.games
        self.are_times = games.column("scores_are_times").astype(bool)
        times = games.column("score")[self.are_times[games.game_of_seat]]
        times = np.round(times[~np.isnan(times)], _TIME_DIGITS)
        enough = (n for n in range(_TIME_DIGITS) if (np.round(times, n) == times).all())
        self._digits = next(enough, _TIME_DIGITS)

    def writer(self, game: int) -> Callable[[float | None], str]:
        return self.time if self.are_times[game] else number

    def column(self, game: int, scores: Sequence[float | None]) -> list[str] | None:
        if scores.count(None) == len(scores):
            return None
        return list(map(self.time, scores)) if self.are_times[game] else column(scores)

    def time(self, seconds: float | None) -> str:
        """`1:48.56`, or `2:03:59`."""
        if seconds is None:
            return MISSING
        whole, point, fraction = f"{abs(seconds):.{self._digits}f}".partition(".")
        hours, minutes = divmod(int(whole) // 60, 60)
        start = f"{hours}:{minutes:02}" if hours else str(minutes)
        return f"{'−' * (seconds < 0)}{start}:{int(whole) % 60:02}{point}{fraction}"


def game_facts(values: Values) -> list[tuple[str, list[str | None]]]:
    turns = [
        None if played is None else number(played) + f" of {number(cap)}" * (cap is not None)
        for played, cap in zip(values("turns"), values("turn_cap"), strict=True)
    ]
    labels = ("Map", "Turns", "Victory", "Seed")
    columns = (values("map"), turns, values("victory"), values("seed"))
    return [(label, own) for label, own in zip(labels, columns, strict=True) if any(own)]


def seat_figures(values: Values, most_stats: int) -> list[tuple[str, list[Any], str]]:
    """The columns of `Seat by seat` that have a value. Each holds words, numbers or money."""
    stats = values("stats")
    keys = list(dict.fromkeys(key for own in filter(None, stats) for key in own))[:most_stats]
    columns = [
        *((capital(name), values(name), "words") for name in ("seat", "faction", "role", "model")),
        ("Rounds won", values("round_wins"), "numbers"),
        *((_stat(key), [(own or {}).get(key) for own in stats], "numbers") for key in keys),
        (
            "Tokens",
            [(own and token_total(own)) or None for own in values("usage")],
            "numbers",
        ),
        ("Cost", values("cost"), "money"),
    ]
    return [(label, own, kind) for label, own, kind in columns if own.count(None) < len(own)]


def heading(key: str) -> str:
    return capital(key).replace("_", " ")


def _stat(key: str) -> str:
    """`Score` is the figure that games are placed by."""
    return "Score stat" if key.lower() == "score" else heading(key)
