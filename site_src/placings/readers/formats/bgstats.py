"""An export of the BG Stats app, whose plays refer to its lists of players and games by number."""

import re
from typing import Any

from placings.readers.file import BadCellError
from placings.readers.values import numbers

_READ = {"plays", "players", "games", "uuid", "playDate", "gameRefId", "playerScores", "ignored"}
_READ |= {"id", "name", "highestWins", "cooperative", "usesTeams", "playerRefId", "score", "rank"}
_READ |= {"winner", "team", "role", "isAnonymous", "scoringSetting"}
_TERM = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)")
_SUM = re.compile(rf"{_TERM.pattern}(?:(?=[-+]){_TERM.pattern})*")
# By a play's `scoringSetting`. With any other, the title's `highestWins` holds.
_HIGHEST_WINS = {"1": True, "2": False}


def is_export(document: dict[Any, Any]) -> bool:
    plays, players = (_objects(document, key) for key in ("plays", "players"))
    return bool(players) and any("playerScores" in play for play in plays)


def plays(document: dict[Any, Any], unread: set[str]) -> list[dict[str, Any]]:
    """The plays with a named player, in our format. `unread` receives the other fields' names."""
    players, titles, plays = (_objects(document, key) for key in ("players", "games", "plays"))
    seats = [seat for play in plays for seat in _objects(play, "playerScores")]
    unread.update({key for one in (document, *players, *titles, *plays, *seats) for key in one})
    unread -= _READ
    player_of = {str(player.get("id")): player for player in players}
    title_of = {str(title.get("id")): title for title in titles}
    games = [_game(play, title_of.get(str(play.get("gameRefId")), {}), player_of) for play in plays]
    return [game for game in games if game["seats"]]


def _objects(parent: dict[Any, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _game(play: dict[str, Any], title: dict[str, Any], player_of: dict[str, Any]) -> dict[str, Any]:
    seats, named, guests_teams = [], [], []
    for entry in _objects(play, "playerScores"):
        player = player_of.get(str(entry.get("playerRefId")), {})
        seat = {
            "player": player.get("name"),
            "place": entry.get("rank") or None,
            "score": _sum(entry.get("score")),
            "won": entry.get("winner") or None,
            "team": _team(entry.get("team")) if play.get("usesTeams") else None,
            "role": entry.get("role") or None,
        }
        seats.append(seat)
        # The app's anonymous player stands for any guest, so it has no strength to rate.
        if not player.get("isAnonymous"):
            named.append(seat)
        elif seat["team"]:
            guests_teams.append(seat["team"])

    has_bad_score = not all(_is_score(seat["score"]) for seat in seats)
    if has_bad_score:
        for seat in seats:
            seat["score"] = None
    _share_results(seats)
    highest_wins = _HIGHEST_WINS.get(str(play.get("scoringSetting")), title.get("highestWins"))
    if highest_wins is False and not any(seat["place"] for seat in seats):
        _place_lowest_first(seats)

    void = None
    if play.get("ignored"):
        void = "ignored"
    elif title.get("cooperative"):
        void = "co-operative"
    elif any(seat["team"] in guests_teams for seat in named):
        void = "anonymous team-mate"
    elif has_bad_score and not any(seat["place"] or seat["won"] for seat in seats):
        void = "unreadable score"
    game = {"id": play.get("uuid"), "finished_at": play.get("playDate"), "void": void}
    return {**game, "tags": {"game": title.get("name")}, "seats": named}


def _place_lowest_first(seats: list[dict[str, Any]]) -> None:
    """Which way scores run differs from play to play, so it has to be put as places."""
    scored = [seat for seat in seats if isinstance(seat["score"], int | float)]
    for seat in scored:
        merit = (not seat["won"], seat["score"])
        seat["place"] = 1 + sum((not other["won"], other["score"]) < merit for other in scored)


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
    are_parts = any(len(set(of_team)) > 1 for of_team in scores)
    for team, of_team in zip(teams.values(), scores, strict=True):
        result = {f: next(filter(None, (seat[f] for seat in team)), None) for f in ("place", "won")}
        result |= {"score": sum(of_team) if are_parts else of_team[0]} if of_team else {}
        for seat in team:
            seat |= result


def _sum(score: Any) -> Any:
    """A score is kept as it was typed, which may be `12+30-4`, or an unfinished `86+84+`."""
    if not isinstance(score, str):
        return score
    typed = score.replace(" ", "").rstrip("+-")
    return sum(map(float, _TERM.findall(typed))) if _SUM.fullmatch(typed) else score


def _is_score(score: Any) -> bool:
    try:
        numbers.score(score, ".")
    except BadCellError:
        return False
    return True
