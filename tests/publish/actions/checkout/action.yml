name: checkout
description: Stands in for actions/checkout. Clones a local repository.
inputs:
  repository:
    description: Another repository than the run's own.
  ref:
    description: By default the run's commit, or the tip of another repository.
  path:
    description: Where to put it.
    default: .
runs:
  using: composite
  steps:
    # act deletes a job's folder. With a link in its place, the tests can still look at it.
    - shell: bash
      run: |
        if [ ! -L "$GITHUB_WORKSPACE" ]; then
          kept="$(mktemp -d "$STAND_IN_KEPT/XXXXXX")/workspace"
          mv "$GITHUB_WORKSPACE" "$kept"
          ln -s "$kept" "$GITHUB_WORKSPACE"
        fi
    - shell: bash
      env:
        REPOSITORY: ${{ inputs.repository || github.repository }}
        REF: ${{ inputs.ref }}
        FOLDER: ${{ inputs.path }}
      run: |
        git clone -q "$STAND_IN_REPOSITORIES/$REPOSITORY" "$FOLDER"
        if [ -n "$REF" ]; then
          git -C "$FOLDER" checkout -q "${REF#refs/heads/}"
        elif [ "$REPOSITORY" = "$GITHUB_REPOSITORY" ]; then
          git -C "$FOLDER" reset -q --hard "$GITHUB_SHA"
        fi
