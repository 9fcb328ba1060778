# The workflow finds each answer by its label, so keep the labels as they are.
name: Report a result
description: Add a finished game to the leaderboard.
title: Result
body:
  - type: textarea
    id: players
    attributes:
      label: Players
      description: One line for each player, with the winner first. Put partners on one line, as in "ash & elm".
      placeholder: |
        ash
        elm
    validations:
      required: true
  - type: input
    id: scores
    attributes:
      label: Scores
      description: Optional. One number for each line above, in the same order. Equal scores tie.
      placeholder: 10-6
  - type: input
    id: date
    attributes:
      label: Date
      description: Leave it empty if the game was played today.
      placeholder: YYYY-MM-DD
  - type: checkboxes
    id: draw
    attributes:
      label: Draw
      options:
        - label: The game was a draw
