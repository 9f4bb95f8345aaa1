# Save as .github/workflows/links.yml, and replace OWNER with the account that holds mendlink.
name: Links

on:
  pull_request:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  links:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # --since needs the history.
          persist-credentials: false

      # A saved cache never changes, so each run saves under a new key and starts from the latest.
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/mendlink-cache
          key: mendlink-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mendlink-

      # A pull request fails only on what it broke; the daily run fails on every dead link.
      - uses: OWNER/mendlink@main
        env:
          MENDLINK_SINCE: ${{ github.event.pull_request.base.sha }}
        with:
          args: . --output "${{ runner.temp }}/links.html"
          cache-dir: ${{ runner.temp }}/mendlink-cache

      # Also after a failure: the history of failures is what tells a dead link from a short outage.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/mendlink-cache
          key: mendlink-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: link-report
          path: ${{ runner.temp }}/links.html
