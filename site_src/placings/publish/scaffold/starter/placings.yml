# Your arena's settings. A line that starts with # is switched off; paths start from this file.
title: @TITLE@
# description: One sentence on who plays what
# noun: commander               # what pages call a player

# A file, glob, folder or URL, or a list of them. `placings check --write` saves how they are read.
games: @GAMES@
# headers: {Authorization: "Bearer ${GAMES_TOKEN}"}   # sent with URLs; ${...} is an environment variable
# fields: {player: agent, place: final_rank}          # ours: theirs, for unusual column names

# Can the players get better or worse? 0 is for those that never change, such as frozen models.
# With auto, ratings follow them over time, and every game needs a date.
drift: @DRIFT@

# anchor: baseline              # this player is always rated 1500, so ratings compare over time
# since: 2026-09-23             # earlier games are published, but not rated
# provisional_below: 5          # a player with fewer games is rated, but not ranked
# inactive_after: 90d           # a player with no game for this long is listed apart (2y, or never)
# rating: elo                   # headline sequential Elo instead of plackett-luce
# lower_is_better: true         # for scores such as times
# transcripts: all              # publish the games' moves, messages and reasoning
# aliases: {gpt-5: [gpt5, openai/gpt-5]}
# roster: [ash, elm, oak]       # any other name is refused
# void: {g-17: provider outage}

# Seasons and categories, each a full board of its own.
# boards: [{name: Season 1, since: 2026-09-23, until: 2026-12-01}]

# url: https://example.org/arena/   # the workflow supplies this on GitHub Pages
# submit_url: https://example.org/form   # the site links to it, for reporting a result
# accent: "#0b6e4f"
