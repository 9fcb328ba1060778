"""Records games between Inspect models, as their chat: python inspect_games.py [FOLDER]"""

import asyncio
import random
import sys
from itertools import permutations

from inspect_ai import model

import placings


def stand_in(*_):  # in place of a model, such as model.get_model("anthropic/NAME")
    parts = [
        model.ContentReasoning(reasoning="Any will do."),
        model.ContentText(text=random.choice("123")),
    ]
    output = model.ModelOutput.from_content("stand-in", parts)
    return output.model_copy(update={"usage": model.ModelUsage(input_tokens=20, total_tokens=20)})


async def play(names, models):
    steps, stones, seat = [], 10, 1
    while stones > 0:
        seat = 1 - seat
        prompt = model.ChatMessageUser(
            content=f"{stones} stones. Take 1, 2 or 3. The last one wins."
        )
        output = await models[names[seat]].generate([prompt])
        stones -= int(output.completion)
        steps.append({"by": seat, **prompt.model_dump()})
        facts = {"by": seat, "usage": output.usage, "board": "o" * max(stones, 0) or "."}
        steps.append(facts | output.message.model_dump())
    seats = [{"player": name, "won": n == seat} for n, name in enumerate(names)]
    return {"seats": seats, "transcript": steps}


folder = sys.argv[1] if len(sys.argv) > 1 else "inspect-arena"
models = {
    name: model.get_model(f"mockllm/{name}", custom_outputs=stand_in) for name in ("ash", "elm")
}
for names in 5 * list(permutations(models)):
    placings.record(f"{folder}/games.jsonl", asyncio.run(play(names, models)))
placings.build(folder, transcripts="all", simulated=True)
