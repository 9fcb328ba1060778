# Builds the leaderboard and publishes it on GitHub Pages.
# A pull request is only built: its job summary shows how the board would change.
name: Leaderboard

on:
  push:
    branches: [main, master]
  pull_request:
  # The arena can ask for a new pull by sending this repository a `games` event.
  repository_dispatch:
    types: [games]
@SCHEDULE@
  workflow_dispatch:
    inputs:
      allow-shrink:
        description: Publish even if games of the live site are missing
        type: boolean
        default: false

env:
  # Where placings is installed from. Change the commit to upgrade.
  PLACINGS_SOURCE: @SOURCE@
  # The arena's folder in this repository.
  ARENA: .
  # Names the artifact and the deploy. A run keeps the artifacts of its earlier attempts.
  DEPLOY_ID: pages-${{ github.run_id }}-${{ github.run_attempt }}

permissions: {}

concurrency:
  group: ${{ github.event_name == 'pull_request' && github.ref || 'pages' }}
  cancel-in-progress: false

jobs:
  # One job builds and deploys, so that a re-run never deploys an old build over newer games.
  publish:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps: &steps
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: pages
        uses: actions/configure-pages@v6
        continue-on-error: ${{ github.event_name == 'pull_request' }}
      - uses: astral-sh/setup-uv@v10.0.1
        with:
          enable-cache: false
      # The pins have wheels for these versions of Python.
      # polars reads any games in Parquet, and chess finds the positions of any in PGN.
      - name: Install placings, with the versions that its commit pins
        run: |
          uv pip install --python ">=3.11,<3.15" --no-deps --target "$RUNNER_TEMP/pins" "$PLACINGS_SOURCE"
          uv tool install --python ">=3.11,<3.15" --constraints "$RUNNER_TEMP/pins/placings/constraints.txt" \
            --with polars --with chess "$PLACINGS_SOURCE"
      - name: Build the site
        env:
@SECRETS@
          SITE: ${{ steps.pages.outputs.base_url }}
          ALLOW_SHRINK: ${{ inputs.allow-shrink }}
        run: |
          args=(-c "$ARENA" -o _site --url "$SITE" --previous "$SITE" --summary "$GITHUB_STEP_SUMMARY")
@FORM@
          if [ "$ALLOW_SHRINK" = true ]; then args+=(--allow-shrink); fi
          placings build "${args[@]}"
          echo "$DEPLOY_ID" >_site/deploy.txt
      - uses: actions/upload-pages-artifact@v5
        if: github.event_name != 'pull_request'
        with:
          name: ${{ env.DEPLOY_ID }}
      - id: deploy
        if: github.event_name != 'pull_request'
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ env.DEPLOY_ID }}
      - name: Check the live site
        if: github.event_name != 'pull_request'
        env:
          SITE: ${{ steps.deploy.outputs.page_url }}
        run: placings live "$SITE" _site

  preview:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
    steps: *steps
