"""Records games between Inspect models, as their chat: python inspect_games.py [FOLDER]"""

import asyncio
import random
import sys
from itertools import permutations

from inspect_ai.model import ChatMessageUser, ModelOutput, get_model

import placings


def stand_in(*_):  # in place of a model, such as get_model("anthropic/NAME")
    usage = {"input_tokens": 20, "output_tokens": 5, "total_tokens": 25}
    parts = [{"type": "reasoning", "reasoning": "Any will do."}]
    parts.append({"type": "text", "text": random.choice("123")})
    return ModelOutput(choices=[{"message": {"content": parts}}], usage=usage)


async def play(names, models):
    steps, stones, seat = [], 10, 1
    while stones > 0:
        seat = 1 - seat
        prompt = ChatMessageUser(content=f"{stones} stones. Take 1, 2 or 3. The last one wins.")
        output = await models[names[seat]].generate([prompt])
        stones -= int(output.completion)
        facts = {"by": seat, "usage": output.usage, "board": "o" * stones or "."}
        steps += [{"by": seat} | prompt.model_dump(), facts | output.message.model_dump()]
    seats = [{"player": name, "won": n == seat} for n, name in enumerate(names)]
    return {"seats": seats, "transcript": steps}


folder = sys.argv[1] if len(sys.argv) > 1 else "inspect-arena"
models = {name: get_model(f"mockllm/{name}", custom_outputs=stand_in) for name in ("ash", "elm")}
for names in 5 * list(permutations(models)):
    placings.record(f"{folder}/games.jsonl", asyncio.run(play(names, models)))
placings.build(folder, transcripts="all", simulated=True)
