"""The lists of games, the viewer that opens any of them, and the games' own pages."""

from collections.abc import Iterator
from functools import partial
from html import escape
from math import ceil
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from placings.board.games import game_views
from placings.board.schema import GameView
from placings.games.types import Game
from placings.site.api import File
from placings.site.archive import FOLDER, LINKS_PER_FILE, Archive
from placings.site.formats import MISSING, Terms, column, day, money_column, number, percent
from placings.site.game_details import game_facts, heading, is_own_id, seat_figures
from placings.site.pages.context import Pages, page_name, pager
from placings.site.pages.replay import ReplayView
from placings.site.sides import Subject, sides_in_words
from placings.site.stories import Stories
from placings.support.progress import track
from placings.support.wording import shortened

GAMES_PER_PAGE = 100
_MOST_STATS = 30
_LONGEST_VERSION = 40


def game_files(pages: Pages) -> Iterator[File]:
    listed, archive = pages.archive, Archive(pages.board, pages.paged)
    count = max(1, ceil(len(listed) / GAMES_PER_PAGE))
    for page in range(1, count + 1):
        yield pages.page(
            f"games/{page_name(page)}",
            "games.html",
            games=listed[(page - 1) * GAMES_PER_PAGE : page * GAMES_PER_PAGE],
            listed=len(listed),
            page_number=page,
            pager=pager(page, count),
        )
    yield from _own_pages(pages, archive.stories)
    yield pages.page("game/", "archive/viewer.html", headings=pages.terms.headings)
    yield from archive.files(pages.people.names(pages.board))
    links = list(map(pages.context(1)["who"], archive.names))
    for start in range(0, len(links), LINKS_PER_FILE):
        part = {"run": archive.run, "links": links[start : start + LINKS_PER_FILE]}
        path = f"{FOLDER}/links-{start // LINKS_PER_FILE}.json"
        yield path, msgspec.json.encode(part, enc_hook=str.__str__)


def _own_pages(pages: Pages, stories: Stories) -> Iterator[File]:
    chosen, last = np.array(list(pages.paged.slugs), np.int64), len(pages.board.games) - 1
    with_page = {game.index: game for game in pages.listed(chosen)}
    views = track(game_views(pages.board, chosen), "Drawing games", len(chosen))
    for index, game in zip(with_page, views, strict=True):
        yield f"api/games/{game.slug}.json", msgspec.json.encode(game)
        found = pages.replays.find(game.record)
        if replay := found and ReplayView(found, game, pages.people.names(pages.board)):
            yield f"api/replays/{game.slug}.json", replay.json
        story = stories.told[stories.of_game[index]]
        yield pages.page(
            f"games/{game.slug}/",
            "game.html",
            game=game,
            game_number=index + 1,
            own_id=is_own_id(game.record.id or ""),
            story=story,
            told=partial(_told, _blanks(pages, stories, game, index)),
            replay=replay,
            winner=next((finish for finish in game.order if finish.won), None),
            forfeit=any(finish.forfeited for finish in game.order),
            scores=pages.scores.column(index, [seat.score for seat in game.record.seats]),
            **(_by_side(pages, game, index) if story.by_side else {"sides": []}),
            about=_about(game.record, pages.terms),
            details=_details(game.record, pages.terms, roles=not story.by_side),
            newer=with_page.get(index + 1),
            older=with_page.get(index - 1),
            next_address=index < last and pages.address_of(index + 1),
            previous_address=index > 0 and pages.address_of(index - 1),
        )


def _told(blanks: dict[str, str], sentence: str) -> Markup:
    return Markup(sentence).format_map(blanks)


def _blanks(pages: Pages, stories: Stories, game: GameView, index: int) -> dict[str, str]:
    found, record, settings = stories.verdicts, game.record, pages.board.document.run.settings
    if record.excluded:
        reason, since = Markup("<bdi>{}</bdi>").format(record.void), settings.since
        noun = pages.board.settings.noun
        return {"reason": reason, "since": day(since, settings.timezone), "noun": noun}
    link = Markup('<a href="{}method/results/#forfeits">forfeit</a>')
    rounds = float(found.most_rounds[index])
    blanks = {
        "chance": percent(float(found.chances[found.first[index]])),
        "best": percent(float(found.chances[found.favourite[index]])),
        "rounds": number(None if np.isnan(rounds) else rounds),
        "weight": number(record.weight),
        "share": percent(game.weight),
        "forfeit": link.format(pages.context(2)["base"]),
    }
    by_side = stories.told[stories.of_game[index]].by_side
    name_of = pages.people.names(pages.board)
    for role in ("first", "winner", "favourite"):
        seat = int(getattr(found, role)[index] - pages.board.games.offsets[index])
        if by_side:
            side = next(side for side in game.sides if seat in side.seats)
            subject = Subject.of(side, game.sides, name_of)
            blanks[role], blanks[role.title()] = subject.html(), subject.html(opening=True)
        else:
            version = shortened(record.seats[seat].version or "", _LONGEST_VERSION)
            names = filter(None, [name_of(record.seats[seat].player), version])
            named = Markup(" ").join(map(Markup("<bdi>{}</bdi>").format, names))
            blanks[role] = blanks[role.title()] = named
    return blanks


def _by_side(pages: Pages, game: GameView, index: int) -> dict[str, Any]:
    sides, seats = game.sides, game.record.seats
    ratings = pages.facts.own_ratings[pages.board.games.offsets[index] :][: len(seats)].tolist()
    is_draw = len(sides) > 1 and all(side.place == 1 for side in sides)
    score, name_of = pages.scores.writer(index), pages.people.names(pages.board)
    return {
        "sides": sides,
        "own_ratings": ratings,
        "mean_rating": lambda side: fmean(ratings[seat] for seat in side.seats),
        "in_words": sides_in_words(sides[:4], len(sides), is_draw, score, name_of),
        "side_scores": pages.scores.column(index, [side.score for side in sides]),
        "own_scores": any(seats[n].score not in (None, s.score) for s in sides for n in s.seats),
    }


def _about(game: Game, terms: Terms) -> list[tuple[str, Any]]:
    facts = game_facts(lambda field: [getattr(game, field)])
    known = [(terms.headings.get(label, label), own[0]) for label, own in facts]
    return [*known, *((heading(key), value) for key, value in (game.tags or {}).items())]


def _details(game: Game, terms: Terms, roles: bool) -> tuple[Markup, list[Markup]] | None:
    """The cells of the seat-by-seat table, for the columns that this game has."""

    def values(field: str) -> list[Any]:
        return [getattr(seat, field) if roles or field != "role" else None for seat in game.seats]

    headings, rows = "", [""] * len(game.seats)
    for label, own, kind in seat_figures(values, _MOST_STATS):
        write: Any = {"words": _words, "numbers": column, "money": money_column}[kind]
        style = "" if kind == "words" else ' class="n"'
        title = terms.headings.get(label, label) if kind == "words" else label
        headings += f"<th{style}>{escape(title)}</th>"
        rows = [f"{row}<td{style}>{cell}</td>" for row, cell in zip(rows, write(own), strict=True)]
    return (Markup(headings), list(map(Markup, rows))) if headings else None


def _words(values: list[str | None]) -> list[str]:
    return [escape(value or MISSING) for value in values]
