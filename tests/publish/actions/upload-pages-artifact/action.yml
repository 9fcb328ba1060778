name: upload-pages-artifact
description: Stands in for actions/upload-pages-artifact.
inputs:
  name:
    description: The artifact's name.
    default: github-pages
  path:
    description: The site's folder.
    default: _site
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: cp -R "$FOLDER" "$(mktemp -d "$STAND_IN_ARTIFACTS/XXXXXX")/$NAME"
