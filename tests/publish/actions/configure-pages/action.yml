name: configure-pages
description: Stands in for actions/configure-pages.
outputs:
  base_url:
    description: The site's address, with no slash at the end.
    value: ${{ steps.site.outputs.url }}
runs:
  using: composite
  steps:
    - id: site
      shell: bash
      run: echo "url=${STAND_IN_SITE:?The repository has no Pages site}" >>"$GITHUB_OUTPUT"
