name: setup-uv
description: Stands in for astral-sh/setup-uv. Each job starts with no tools installed.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/uv/bin"
        ln -sf "$STAND_IN_UV" "$RUNNER_TEMP/uv/bin/uv"
        echo "$RUNNER_TEMP/uv/bin" >>"$GITHUB_PATH"
        echo "UV_TOOL_BIN_DIR=$RUNNER_TEMP/uv/bin" >>"$GITHUB_ENV"
        echo "UV_TOOL_DIR=$RUNNER_TEMP/uv/tools" >>"$GITHUB_ENV"
