# placings build -c examples/public/step-game.yml
title: Step Game
description: Three-seat races between language models. Results by Lech Mazur, github.com/lechmazur/step_game.
noun: model
games: https://raw.githubusercontent.com/lechmazur/step_game/HEAD/global_scores.jsonl
# `positions` is the steps travelled, so more is better. The source states no licence.
fields: {score: positions}
anchor: SilentRandomPlayer
