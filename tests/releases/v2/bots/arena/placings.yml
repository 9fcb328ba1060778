title: Orchard Arena
description: Simulated matches between four invented bots
url: https://example.org/orchard/
noun: bot
simulated: true
game_pages: 3
columns: [games, win_rate, stats.kills, elo, cost_per_win]
profiles: models.csv
boards:
  - {name: Season 1, since: 2026-09-01, until: 2026-09-11}

data: data
timezone: Europe/Paris
aliases: {Alder: [alder-bot]}
void: {r9: provider outage}

anchor: baseline
anchor_rating: 1200
bootstrap: 100

harvest: {publish: all}
