"""What pages call each player, and how names are shortened so that they stay distinct."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import count, pairwise
from os.path import commonprefix

from markupsafe import Markup

from placings.games.names import name_key
from placings.profiles import Profile

IN_A_TABLE = 48  # letters
_WORD = re.compile(r"[^\W_]+")
_LONG_RUN = re.compile(r"([^\s-]{12,})")
_JOINT = re.compile(r"(?<=[_/])|(?<=[a-z])(?=[A-Z])")


class DisplayNames:
    """Call it with a player for its display name, and with `most` for one of that many letters.

    No two of the board's players get the same one. Anyone else keeps the name in the games.
    """

    def __init__(self, players: Iterable[str], profiles: Mapping[str, Profile]) -> None:
        given = {player: profile.name for player, profile in profiles.items() if profile.name}
        wanted = {player: given.get(player, player) for player in players}
        # How many players go by each name, in the games or in a profile.
        users = Counter(key for names in wanted.items() for key in set(map(name_key, names)))
        self._whole = {}
        for player, name in wanted.items():
            is_ambiguous = name != player and users[name_key(name)] > 1
            self._whole[player] = f"{name} ({player})" if is_ambiguous else name
        self._short: dict[int, dict[str, str]] = {}
        self.html = cache(self._html)

    def __call__(self, player: str, most: int | None = None) -> str:
        name = self._whole.get(player, player)
        if most is None or len(name) <= most:
            return name
        if most not in self._short:
            self._short[most] = shorten(self._whole.values(), most)
        return self._short[most].get(name) or abridged(name, most)

    def _html(self, player: str) -> Markup:
        """The name as markup for a list, where it may wrap."""
        shown = self(player, IN_A_TABLE)
        title = title_attribute(shown, self(player))
        return Markup("<bdi{}>{}</bdi>").format(title, breakable(shown))


def shorten(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name in at most that many letters, and no two alike.

    A name loses its middle. If that is where it differs from another, it keeps that part instead.
    """
    alike = defaultdict(list)
    for name in sorted(set(names)):
        alike[abridged(name, most)].append(name)
    short = {group[0]: text for text, group in alike.items() if len(group) == 1}
    taken, numbers = set(short.values()), count(2)
    for group in alike.values():
        if len(group) == 1:
            continue
        # How many letters each name shares with its neighbours in sorted order.
        shared = [0, *(len(commonprefix(pair)) for pair in pairwise(group)), 0]  # noqa: RUF071
        for name, with_neighbours in zip(group, pairwise(shared), strict=True):
            text = _around(name, max(with_neighbours), most)
            while text in taken:
                number = f" {next(numbers)}"
                text = abridged(name, most - len(number)) + number
            taken.add(text)
            short[name] = text
    return short


def abridged(name: str, most: int) -> str:
    """The name in `most` letters. It loses its middle, as names often differ only at the end."""
    kept = (most - 1) // 2
    return name if len(name) <= most else f"{name[: most - 1 - kept]}…{name[len(name) - kept :]}"


def breakable(name: str) -> Markup:
    """The name with places to wrap at, inside a long run such as `SilentCollisionTracker`."""
    runs = _LONG_RUN.split(name)  # the long ones are at the odd indices
    return Markup().join(
        Markup("<wbr>").join(_JOINT.split(run)) if index % 2 else run
        for index, run in enumerate(runs)
    )


def title_attribute(shown: str, *whole: str) -> Markup:
    """A tooltip with the `whole` texts that are not shown. The board's filter looks there too."""
    hidden = " · ".join(text for text in dict.fromkeys(whole) if text != shown)
    return Markup(' title="{}"').format(hidden) if hidden else Markup()


def _around(name: str, at: int, most: int) -> str:
    """The name in `most` letters: its start, and then from the word with the letter at `at`."""
    if len(name) <= most:
        return name
    head = (most - 2) // 3
    room = most - 2 - head
    words = (word for word in _WORD.finditer(name) if word.start() <= at <= word.end())
    word_start = next((word.start() for word in words), at)
    start = min(max(word_start, at - room + 2), len(name) - room - 1)
    text = name if start <= head + 1 else f"{name[:head]}…{name[start:]}"
    return text if len(text) <= most else f"{text[: most - 1]}…"
