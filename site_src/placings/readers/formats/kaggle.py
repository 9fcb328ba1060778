"""An episode of kaggle-environments, as a game in our format with its transcript."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from placings.readers.transcripts.steps import Faulty, grid_text, is_fen

_CRASHED = ("ERROR", "TIMEOUT", "INVALID")
_NO_MOVE = (None, -1)
# By seat. OpenSpiel numbers Black first.
_COLOURS = {"chess": ("black", "white"), "connect_four": ("red", "yellow")}
_DISCS = {"x": "#d9483b", "o": "#f0c23b", "1": "#d9483b", "2": "#f0c23b"}

Fields = dict[str, Any]


def is_episode(record: Mapping[str, Any]) -> bool:
    if not record.keys() >= {"steps", "rewards", "statuses", "configuration"} or "seats" in record:
        return False
    return isinstance(record["steps"], list) and isinstance(record["rewards"], list)


def _has_every_agent(agents: Any, count: int) -> bool:
    return isinstance(agents, list) and list(map(type, agents)) == [dict] * count


def as_game(episode: Mapping[str, Any]) -> Fields:
    """An episode that does not name its players comes out with no seats."""
    info, configuration = _object(episode.get("info")), _object(episode["configuration"])
    names = info.get("TeamNames") or [_object(a).get("Name") for a in info.get("Agents") or ()]
    if not (isinstance(names, list) and len(names) == len(episode["rewards"]) and all(names)):
        return {"seats": []}
    title = str(configuration.get("openSpielGameName") or episode.get("name"))
    is_sound = all(_has_every_agent(agents, len(names)) for agents in episode["steps"])
    story = _Story(episode["steps"] if is_sound else [], title, configuration.get("columns"))
    seats = [
        {"player": name, "score": reward, "model": story.models.get(index), "team": None}
        for index, (name, reward) in enumerate(zip(names, episode["rewards"], strict=True))
    ]
    for team, members in story.teams.items():
        for index, seat in enumerate(seats):
            if isinstance(members, list) and index in members:
                seat["team"] = f"Team {team}"
    if title in _COLOURS and len(seats) == 2:
        seats[0]["seat"], seats[1]["seat"] = _COLOURS[title]

    game = {"id": episode.get("id"), "tags": {"game": title}, "turns": story.turns or None}
    statuses = episode["statuses"] if isinstance(episode["statuses"], list) else []
    for index, seat in enumerate(seats):
        has_crashed = any(status in _CRASHED for status in statuses[index : index + 1])
        if has_crashed or index in story.forfeits:
            seat["dropped_turn"] = story.forfeits.get(index, story.turns)
            game["turns"] = story.turns or 1  # a forfeit needs a length
    if "ACTIVE" in statuses:
        game["void"] = "unfinished"
    seats = [{key: value for key, value in seat.items() if value is not None} for seat in seats]
    transcript = story.steps if is_sound else Faulty("one of the episode's steps lacks an agent")
    return game | {"seats": seats, "transcript": transcript}


class _Story:
    """What an episode's steps tell. Each of those has every agent's action, and then its view."""

    def __init__(self, episode_steps: list[list[Fields]], title: Any, columns: Any) -> None:
        self.steps: list[Fields] = []
        self.turns = 0
        self.forfeits: dict[int, int] = {}  # by seat: the turn
        self.models: dict[int, Any] = {}
        self.teams: Fields = {}
        self._title, self._columns = title, columns
        for before, agents in zip([[], *episode_steps], episode_steps, strict=False):
            self._add(before, agents)

    def _add(self, before: list[Fields], agents: list[Fields]) -> None:
        # A board is what everyone sees. Where the views differ, each is its player's own.
        given = [view for view in map(_view, agents) if view is not None]
        is_public = bool(given) and all(view == given[0] for view in given)
        state = _parsed(given[0]) if given else None
        self.teams = _object(_object(state).get("teams")) or self.teams

        movers = [seat for seat, earlier in enumerate(before) if _has_moved(earlier, agents[seat])]
        self.turns += bool(movers)
        for index in movers:
            saw = None if is_public else _in_words(_parsed(_view(before[index])))
            self.steps += self._attempts(index, agents[index], saw)
        if is_public and (movers or not self.steps):
            if not movers:
                self.steps.append({})
            self.steps[-1]["board"] = self._board(state)
            scores = _object(state).get("scores")
            if isinstance(scores, list) and len(scores) == len(agents):
                self.steps[-1]["scores"] = scores

    def _attempts(self, seat: int, agent: Fields, saw: str | None) -> Iterator[Fields]:
        """A step for each time that the model was asked. All but the last gave no legal move."""
        action, info = agent.get("action"), _object(agent.get("info"))
        details = _object(action)
        calls = details.get("call_details") or details.get("generate_returns")
        calls = [_object(_parsed(call)) for call in calls] if isinstance(calls, list) else []
        *failed, last = calls or [{}]
        model = last.get("model") or _object(last.get("request_for_logging")).get("model")
        self.models.setdefault(seat, model)
        for call in failed:
            yield _call(call) | {"by": seat, "error": "That was no legal move."}

        step = {"by": seat, "saw": saw, "seconds": info.get("timeTaken")} | _call(last)
        step["thought"] = details.get("thoughts") or step.get("thought")
        if "submission" in details:
            step["did"] = details.get("actionString") or info.get("actionSubmittedToString")
            step["did"] = step["did"] or details["submission"]
        else:
            step["did"] = action
        if "submission" in details and _has_failed(details):
            step["error"] = details["status"]
        elif agent.get("status") in _CRASHED:
            step["error"] = agent["status"].capitalize()
        if agent.get("status") in _CRASHED or "forfeit" in str(step.get("error")):
            self.forfeits.setdefault(seat, self.turns)
        yield step

    def _board(self, state: Any) -> Any:
        if isinstance(state, str):
            return {"fen": state} if is_fen(state) else state
        grid = state.get("board") if isinstance(state, dict) else state
        if isinstance(grid, list) and isinstance(self._columns, int) and self._columns > 0:
            grid = [grid[n : n + self._columns] for n in range(0, len(grid), self._columns)]
        if not (isinstance(grid, list) and grid and all(isinstance(row, list) for row in grid)):
            return _in_words(state)
        if self._title in ("connect_four", "connectx"):
            # OpenSpiel lists the bottom row first.
            return {"svg": _discs(grid[::-1] if self._title == "connect_four" else grid)}
        return grid_text(grid)


def _has_moved(earlier: Fields, agent: Fields) -> bool:
    """An agent that waits still has an action, as a stand-in."""
    if earlier.get("status") != "ACTIVE":
        return False
    action = agent.get("action")
    if isinstance(action, dict) and "submission" in action:
        return action["submission"] not in _NO_MOVE or _has_failed(action)
    return action is not None or agent.get("status") in _CRASHED


def _has_failed(action: Fields) -> bool:
    return not str(action.get("status") or "OK").startswith(("OK", "INACTIVE"))


def _call(call: Fields) -> Fields:
    """One call of a model. Its total is the only count that always includes the reasoning."""
    prompt, total = call.get("prompt_tokens"), call.get("total_tokens")
    step = {
        "saw": call.get("prompt") or _last_message(call),
        "thought": call.get("response") or call.get("main_response"),
    }
    if isinstance(prompt, int):
        output = total - prompt if isinstance(total, int) else call.get("generation_tokens")
        step["usage"] = {"input_tokens": prompt, "output_tokens": output}
    return {field: value for field, value in step.items() if value is not None}


def _last_message(call: Fields) -> Any:
    messages = _object(call.get("request_for_logging")).get("messages")
    content = (
        _object(messages[-1]).get("content") if isinstance(messages, list) and messages else None
    )
    if isinstance(content, list):
        return "\n\n".join(str(_object(part).get("text", "")) for part in content)
    return content


def _view(agent: Fields) -> Any:
    observation = _object(agent.get("observation"))
    return observation.get("observationString", observation.get("board"))


def _in_words(state: Any) -> str | None:
    """A state as text: its own if it has some, or else a line for each of its fields."""
    if not isinstance(state, dict):
        return None if state is None else str(state)
    if isinstance(state.get("raw_observation"), str):
        return str(state["raw_observation"])
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in state.items())
    return "\n".join(lines)


def _discs(rows: list[list[Any]]) -> str:
    """A Connect Four board."""
    width, height = 10 * max(map(len, rows)) + 2, 10 * len(rows) + 2
    holes = "".join(
        f'<circle cx="{10 * x + 6}" cy="{10 * y + 6}" r="4" '
        f'fill="{_DISCS.get(str(cell), "#fff")}"/>'
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<rect width="{width}" height="{height}" rx="2" fill="#2f5fb3"/>{holes}</svg>'
    )


def _parsed(value: Any) -> Any:
    """Kaggle stores some objects as their JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def _object(value: Any) -> Fields:
    return value if isinstance(value, dict) else {}
