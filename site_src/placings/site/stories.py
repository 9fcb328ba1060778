"""Each game's result in sentences. Its page and the archive's viewer fill in the same blanks."""

from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from placings.board.board import Board
from placings.board.games import first_seats, side_names
from placings.board.verdicts import Trait, verdicts
from placings.games.rules import EXCLUSIONS
from placings.games.table import Column
from placings.games.types import EXCLUSION_WORDS
from placings.site.sides import Subject
from placings.support.arrays import Bools, distinct_rows


class Story(Struct, frozen=True):
    """Blanks are in braces. `{Winner}` is `{winner}` at the start of a sentence."""

    by_side: bool
    void: bool
    excluded: str | None  # the reason's label
    draw: bool
    decided: bool  # one of two sides beat the other
    headline: str
    account: str
    remark: str
    notices: list[str]


class _Plot(NamedTuple):
    """All that the wording depends on."""

    traits: int
    exclusion: int
    has_reason: int
    by_side: int
    winner_is_plural: int
    first_is_plural: int


class Stories:
    """`told[of_game[g]]` is the story of game `g`. The other arrays have a value for each seat."""

    def __init__(self, board: Board) -> None:
        games, side = board.games, board.outcomes.side
        self.verdicts = found = verdicts(board)
        codes, labels = side_names(board)
        size = np.bincount(side)[side]
        uneven = games.per_game(np.minimum, size) != games.per_game(np.maximum, size)
        called = codes[side] * (uneven[games.game_of_seat] | (size > 2))
        subjects = list(map(Subject.labelled, labels))
        self.side_name: Column = np.array([None, *labels], object)[codes[side]]
        self.subject: Column = np.array([None, *(s.phrase for s in subjects)], object)[called]
        partnered = np.zeros(len(codes), bool)
        partnered[side[games.player != games.player[first_seats(board)[side]]]] = True
        plural_labels = np.array([False, *(subject.is_plural for subject in subjects)])
        plural: Bools = np.where(called > 0, plural_labels[called], partnered[side])
        void = games.column("void")
        plots = np.column_stack(
            [
                found.traits,
                board.outcomes.exclusion,
                void.astype(bool) & (void != True),  # noqa: E712
                games.per_game(np.logical_or, (size > 1) | (codes[side] > 0)),
                plural[found.winner],
                plural[found.first],
            ]
        )
        examples, self.of_game = distinct_rows(plots)
        self.told = [_story(_Plot(*plot)) for plot in plots[examples].tolist()]


@cache
def _story(plot: _Plot) -> Story:
    has = Trait(plot.traits)
    exclusion = EXCLUSIONS[plot.exclusion - 1] if plot.exclusion else None
    if exclusion:
        headline, account, remark = "This game is not rated.", _why_not_rated(plot), ""
        if exclusion == "void" and Trait.PLACED in has:
            remark = "It has no winner. The order below is only what was recorded."
    elif Trait.DRAW in has:
        who = "The two sides" if Trait.TWO_SIDES in has else "Every side"
        headline, account, remark = "A draw.", f"{who if plot.by_side else 'Every seat'} tied.", ""
    else:
        headline, account, remark = _headline(plot), _chances(plot), _about_the_win(plot)
    return Story(
        by_side=bool(plot.by_side),
        void=exclusion == "void",
        excluded=exclusion and EXCLUSION_WORDS[exclusion].label,
        draw=Trait.DRAW in has,
        decided=Trait.TWO_SIDES | Trait.WINNER_IS_FIRST in has and exclusion != "void",
        headline=headline,
        account=account,
        remark=remark,
        notices=[] if exclusion else _notices(plot),
    )


def _why_not_rated(plot: _Plot) -> str:
    exclusion = EXCLUSIONS[plot.exclusion - 1]
    more = ": {reason}" if plot.has_reason else " ({since})" if exclusion == "before_since" else ""
    return EXCLUSION_WORDS[exclusion].sentence.replace("player", "{noun}") + more + "."


def _headline(plot: _Plot) -> str:
    has, first_s = Trait(plot.traits), "s" * (not plot.first_is_plural)
    if Trait.WINNER not in has:
        shared = Trait.SHARED_FIRST in has
        return "First place is shared." if shared else f"{{First}} come{first_s} first."
    if plot.by_side and Trait.TWO_SIDES | Trait.FORFEIT in has:
        how = " by forfeit"
    elif Trait.SHARED_FIRST in has:
        how = ""
    elif Trait.WINNER_IS_FIRST not in has:
        how = f", though {{first}} place{first_s} first"
    elif Trait.FIRST_WAS_FAVOURITE in has:
        how = " as favourites" if plot.winner_is_plural else " as the favourite"
    else:
        how = " in an upset" * (Trait.UPSET in has)
    return f"{{Winner}} win{'s' * (not plot.winner_is_plural)}{how}."


def _chances(plot: _Plot) -> str:
    has = Trait(plot.traits)
    is_duel = plot.by_side and Trait.TWO_SIDES in has
    prize = "winning" if is_duel and Trait.WINNER_IS_FIRST in has else "first place"
    if Trait.EVEN in has:
        return (
            f"The other games favour nobody: each {_unit(plot)}’s chance of {prize} is {{chance}}."
        )
    against = ", against {best} for {favourite}" * (Trait.OTHER_FAVOURITE in has and not is_duel)
    apart = ", counting each seat separately" * (Trait.REPEATED_PLAYER in has and not plot.by_side)
    return f"The other games put the chance of {prize} at {{chance}} for {{first}}{against}{apart}."


def _about_the_win(plot: _Plot) -> str:
    has, rule = Trait(plot.traits), "The win goes to whoever took the most rounds"
    rule += " without forfeiting" * (Trait.FORFEIT in has)
    if Trait.WINNER_IS_FIRST in has:
        return ""
    if Trait.WINNER in has:
        why = f"{rule}. " * (Trait.WON_BY_ROUNDS in has)
    elif Trait.ROUNDS_TIED in has:
        why = f"{rule}, and that was a tie at {{rounds}} each, so there is no winner. "
    elif Trait.SEVERAL_MARKED in has:
        why = f"More than one {_unit(plot)} was marked as the winner, so none gets the win. "
    elif Trait.SHARED_FIRST not in has:
        why = f"A {_unit(plot)} that forfeits cannot win. "
    else:
        why = "A shared first place is a win for nobody. "
    return f"{why}Ratings use the places, not the win."


def _notices(plot: _Plot) -> list[str]:
    has, unit = Trait(plot.traits), _unit(plot)
    notices = ["The arena gave this game a weight of {weight}."] if Trait.WEIGHTED in has else []
    if Trait.FORFEIT in has:
        above = ", and above those that were already out" * (Trait.FORFEIT_NOT_LAST in has)
        whole = "that weight" if Trait.WEIGHTED in has else "a full game"
        rest = f" The order among the other {unit}s counts as {{share}} of {whole}."
        notices.append(
            f"After a {{forfeit}}, a {unit} is placed below all that were still playing when it "
            f"left, whatever its score{above}. That counts in full."
            + rest
            * (Trait.TWO_SIDES not in has)
        )
    return notices


def _unit(plot: _Plot) -> str:
    return "side" if plot.by_side else "seat"
