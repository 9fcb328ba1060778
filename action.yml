name: placings
description: Refit an arena's ratings, build its leaderboard and deploy it to GitHub Pages.
branding:
  icon: bar-chart-2
  color: green

inputs:
  config:
    description: The settings file, or the arena's folder.
    default: .
  games:
    description: Files, globs, folders or URLs, one a line, in place of the `games` setting.
    default: ""
  out:
    description: Where the site is written.
    default: _site
  url:
    description: The site's address. By default, the repository's Pages address.
    default: ""
  strict:
    description: Treat warnings as errors.
    default: "false"
  allow-shrink:
    description: Publish even if games of the live site are missing.
    default: "false"
  deploy:
    description: Deploy to GitHub Pages. A pull request is built and summarised, never deployed.
    default: "true"

outputs:
  url:
    description: The address of the deployed site; empty if nothing was deployed.
    value: ${{ steps.deploy.outputs.page_url }}

runs:
  using: composite
  steps:
    - id: pages
      if: inputs.url == ''
      uses: actions/configure-pages@v6
      # A run that does not deploy can do without the address.
      continue-on-error: ${{ inputs.deploy != 'true' || startsWith(github.event_name, 'pull_request') }}
    - uses: astral-sh/setup-uv@v10.0.1
      with:
        enable-cache: false
    - name: Build the site
      shell: bash
      # Inputs reach the script as variables, so that none can be read as shell code.
      env:
        CONFIG: ${{ inputs.config }}
        GAMES: ${{ inputs.games }}
        OUT: ${{ inputs.out }}
        SITE: ${{ inputs.url || steps.pages.outputs.base_url }}
        STRICT: ${{ inputs.strict }}
        ALLOW_SHRINK: ${{ inputs.allow-shrink }}
        OWN_REPOSITORY: ${{ github.action_repository }}
        OWN_REF: ${{ github.action_ref }}
      run: |
        args=(-c "$CONFIG" -o "$OUT" --url "$SITE" --previous "$SITE" --summary "$GITHUB_STEP_SUMMARY")
        if [ "$STRICT" = true ]; then args+=(--strict); fi
        if [ "$ALLOW_SHRINK" = true ]; then args+=(--allow-shrink); fi
        if [ -n "$OWN_REPOSITORY" ] && [ -n "$OWN_REF" ]; then
          args+=(--install-from "git+$GITHUB_SERVER_URL/$OWN_REPOSITORY@$OWN_REF")
        fi
        args+=(--)
        while read -r source; do
          if [ -n "$source" ]; then args+=("$source"); fi
        done <<<"$GAMES"
        uv tool run --python ">=3.11,<3.15" --constraints "$GITHUB_ACTION_PATH/constraints.txt" \
          --from "placings[chess,parquet] @ $GITHUB_ACTION_PATH" placings build "${args[@]}"
    # A run keeps the artifacts of its earlier attempts, so each attempt needs a name of its own.
    - id: stamp
      name: Name the deploy
      if: inputs.deploy == 'true' && !startsWith(github.event_name, 'pull_request')
      shell: bash
      env:
        OUT: ${{ inputs.out }}
        DEPLOY_ID: pages-${{ github.run_id }}-${{ github.run_attempt }}
      run: |
        echo "$DEPLOY_ID" >"$OUT/deploy.txt"
        echo "id=$DEPLOY_ID" >>"$GITHUB_OUTPUT"
    - if: steps.stamp.outputs.id
      uses: actions/upload-pages-artifact@v5
      with:
        name: ${{ steps.stamp.outputs.id }}
        path: ${{ inputs.out }}
    - id: deploy
      if: steps.stamp.outputs.id
      uses: actions/deploy-pages@v5
      with:
        artifact_name: ${{ steps.stamp.outputs.id }}
    - name: Check the live site
      if: steps.stamp.outputs.id
      shell: bash
      env:
        SITE: ${{ steps.deploy.outputs.page_url }}
        OUT: ${{ inputs.out }}
      run: |
        uv tool run --python ">=3.11,<3.15" --constraints "$GITHUB_ACTION_PATH/constraints.txt" \
          --from "placings[chess,parquet] @ $GITHUB_ACTION_PATH" placings live "$SITE" "$OUT"
