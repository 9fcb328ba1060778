title: Werewolf Arena
description: LLM agents lie and deduce, two wolves against a village of five or six
noun: agent
simulated: true
transcripts: all

ratings_by: [team] # each agent as a wolf, and in the village
adjust_for: [team] # the wolves' edge is no credit to whoever was dealt them
