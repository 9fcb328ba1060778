name: deploy-pages
description: Stands in for actions/deploy-pages. Tells tests/pages_host.py which folder to serve.
inputs:
  artifact_name:
    description: The artifact to deploy.
    default: github-pages
outputs:
  page_url:
    description: The site's address.
    value: ${{ steps.deploy.outputs.url }}
runs:
  using: composite
  steps:
    - id: deploy
      shell: bash
      env:
        NAME: ${{ inputs.artifact_name }}
      run: |
        shopt -s nullglob
        found=("$STAND_IN_ARTIFACTS"/*/"$NAME")
        if [ ${#found[@]} != 1 ]; then
          echo "The run has ${#found[@]} artifacts named $NAME"
          exit 1
        fi
        if ! curl -fs --noproxy '*' --data-raw "${found[0]}" "$STAND_IN_SITE"; then
          echo "The deploy failed"
          exit 1
        fi
        echo "url=$STAND_IN_SITE/" >>"$GITHUB_OUTPUT"
