"""The tabs in the masthead: those of the `nav` setting, or else all the built-in ones."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from placings.board.board import Board
from placings.settings import Settings
from placings.settings.types import TAB_NAMES
from placings.site.facts import Facts


class Tab(NamedTuple):
    label: str
    address: str  # a path from the board's root, or a whole address

    @property
    def leaves_site(self) -> bool:
        return ":" in self.address


def tabs(board: Board, facts: Facts, own_pages: Mapping[str, str]) -> list[Tab]:
    """`own_pages` has, by address, the label of each page whose front matter asks for a tab."""
    has_page = {
        "compare/": board.players,
        "calibration/": board.players,
        "strengths/": facts.split_by,
        "balance/": board.balance,
    }
    found = [tab for tab in listed_tabs(board.settings, own_pages) if has_page.get(tab.address, 1)]
    listed = {tab.address for tab in found} | {"method/"}
    return found + [Tab(label, path) for path, label in own_pages.items() if path not in listed]


def listed_tabs(settings: Settings, own_pages: Mapping[str, str]) -> Iterator[Tab]:
    for entry in TAB_NAMES if settings.nav is None else settings.nav:
        if isinstance(entry, str):
            address = _address(entry)
            yield Tab(own_pages.get(address, entry.capitalize()), address)
        else:
            yield from (Tab(label, _address(target)) for label, target in entry.items())


def _address(target: str) -> str:
    if target not in TAB_NAMES:
        return target
    return "" if target == "board" else f"{target}/"
