# Checks a result that is reported in an issue, and replies. When someone with write access
# comments /approve, it commits the game and starts the Leaderboard workflow.
# An issue's text is untrusted. Only placings reads it: never put it in a script or an expression.
name: Result

on:
  issues:
    types: [opened, edited, reopened]
  issue_comment:
    types: [created]

env:
  # Keep these two the same as in leaderboard.yml.
  PLACINGS_SOURCE: @SOURCE@
  ARENA: .

permissions: {}

jobs:
  answer:
    if: ${{ !github.event.issue.pull_request }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v10.0.1
        with:
          enable-cache: false
      - name: Install placings, with the versions that its commit pins
        run: |
          uv pip install --python ">=3.11,<3.15" --no-deps --target "$RUNNER_TEMP/pins" "$PLACINGS_SOURCE"
          uv tool install --python ">=3.11,<3.15" --constraints "$RUNNER_TEMP/pins/placings/constraints.txt" \
            "$PLACINGS_SOURCE"
      - name: Answer the issue
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: placings answer -c "$ARENA"
