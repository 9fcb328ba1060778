# This repository's own site: the simulated arena in examples/tanks.
title: Tank Arena
description: LLM commanders in tank domination, two to four at a table
noun: commander
simulated: true
data: examples/tanks

scoring:
  weights: { round_points: 1, damage: 0.1, kills: 25, objectives: 5 }
harvest: { publish: all }
