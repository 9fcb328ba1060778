title: Civ Agent Arena
description: Agents build empires against each other and a scripted baseline
noun: agent
simulated: true
transcripts: all

anchor: baseline
anchor_rating: 1500
since: 2026-09-23 # the rules changed on this day
drift: 0 # these agents are frozen, so each has one strength for all time
scoring: civ3 # for blitz games, which record each turn in place of a score
void:
  g-117: a provider outage stalled two seats

boards:
  - { name: Season 1, since: 2026-09-23, until: 2026-11-10 }
  - { name: Season 2, since: 2026-11-10 }
  - { name: Pangaea, where: { map: pangaea } }
