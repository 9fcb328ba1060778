"""Reads the Avalon dialogues of github.com/SuveenE/multi-round-avalon-agents, as `read_with`."""

import json


def games(path):
    for file in sorted(path.glob("*.json")):
        game = json.loads(file.read_text("utf-8"))
        seats = [seat(player, game["winner"]) for player in game["players"]]
        yield {"id": game["game_id"], "seats": seats, "transcript": list(steps(game))}


def seat(player, winner):
    team = "good" if player["is_good"] else "evil"
    return {"player": player["name"], "role": player["role"], "team": team, "won": team == winner}


def steps(game):
    for mission in game["missions"]:
        turn = f"Mission {mission['mission_number']}"
        for line in mission["discussion"]:
            yield {"turn": turn, "by": line["player"], "said": line["content"]}
        for plan in mission["proposals"]:
            team = ", ".join(plan["team_members"])
            yield {"by": plan["leader"], "did": f"proposes {team}", "thought": plan["reasoning"]}
            for vote in plan["votes"]:
                yield {"by": vote["player"], "did": vote["vote"], "said": vote["comment"]}
        for card in mission["quest_actions"]:
            yield {"by": card["player"], "did": f"plays {card['action']}", "to": []}
        yield {"said": f"The mission ends in {mission['mission_result']}."}
    if end := game.get("assassin_phase"):
        evil = [player["name"] for player in game["players"] if not player["is_good"]]
        for line in end["evil_discussion"]:
            yield {"turn": "The end", "by": line["player"], "said": line["content"], "to": evil}
        yield {"by": end["assassin"], "did": f"names {end['guess']}", "thought": end["reasoning"]}
