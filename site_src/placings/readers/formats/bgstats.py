"""An export of the BG Stats app, whose plays refer to its lists of players and games by number."""

import re
from typing import Any

_READ = {"plays", "players", "games", "uuid", "playDate", "gameRefId", "playerScores", "ignored"}
_READ |= {"id", "name", "highestWins", "cooperative", "usesTeams", "playerRefId", "score", "rank"}
_READ |= {"winner", "team", "role"}
_TERM = re.compile(r"[-+]?\d{1,15}(?:\.\d+)?")


def is_export(document: dict[Any, Any]) -> bool:
    plays, players = (_objects(document, key) for key in ("plays", "players"))
    return bool(players) and any("playerScores" in play for play in plays)


def plays(document: dict[Any, Any], unread: set[str]) -> list[dict[str, Any]]:
    """The plays in our own format. `unread` receives the names of the other fields."""
    players, titles, plays = (_objects(document, key) for key in ("players", "games", "plays"))
    seats = [seat for play in plays for seat in _objects(play, "playerScores")]
    unread.update({key for one in (document, *players, *titles, *plays, *seats) for key in one})
    unread -= _READ
    names = {str(player.get("id")): player.get("name") for player in players}
    title_of = {str(title.get("id")): title for title in titles}
    return [_game(play, title_of.get(str(play.get("gameRefId")), {}), names) for play in plays]


def _objects(parent: dict[Any, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _game(play: dict[str, Any], title: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    seats = [
        {
            "player": names.get(str(seat.get("playerRefId"))),
            "place": seat.get("rank") or None,
            "score": _sum(seat.get("score")),
            "won": seat.get("winner") or None,
            "team": _team(seat.get("team")) if play.get("usesTeams") else None,
            "role": seat.get("role") or None,
        }
        for seat in _objects(play, "playerScores")
    ]
    _share_results(seats)
    # Which way scores run differs from title to title, so it has to be put as places.
    if title.get("highestWins") is False and not any(seat["place"] for seat in seats):
        scored = [seat for seat in seats if isinstance(seat["score"], int | float)]
        for seat in scored:
            own = (not seat["won"], seat["score"])
            seat["place"] = 1 + sum((not other["won"], other["score"]) < own for other in scored)
    void = (
        "ignored" if play.get("ignored") else "co-operative" if title.get("cooperative") else None
    )
    game = {"id": play.get("uuid"), "finished_at": play.get("playDate"), "void": void}
    return {**game, "tags": {"game": title.get("name")}, "seats": seats}


def _team(number: Any) -> str | None:
    """The app counts a play's teams from 0."""
    return f"team{int(number) + 1}" if str(number).isdecimal() else number or None


def _share_results(seats: list[dict[str, Any]]) -> None:
    """A team's result may be on only one of its players, and its score may be in parts."""
    teams: dict[str, list[dict[str, Any]]] = {}
    for seat in seats:
        if seat["team"]:
            teams.setdefault(str(seat["team"]), []).append(seat)
    scores = [
        [seat["score"] for seat in team if isinstance(seat["score"], int | float)]
        for team in teams.values()
    ]
    are_parts = any(len(set(own)) > 1 for own in scores)
    for team, own in zip(teams.values(), scores, strict=True):
        result = {f: next(filter(None, (seat[f] for seat in team)), None) for f in ("place", "won")}
        result |= {"score": sum(own) if are_parts else own[0]} if own else {}
        for seat in team:
            seat |= result


def _sum(score: Any) -> Any:
    """A score is kept as it was typed, which may be `12+30-4`."""
    if isinstance(score, str) and (typed := score.replace(" ", "")):
        terms = _TERM.findall(typed)
        return sum(map(float, terms)) if "".join(terms) == typed else score
    return score
