# A nightly sync on GitHub Actions. Save it as .github/workflows/nightly-sync.yml in a PRIVATE repository: the cache
# and the report hold what was fetched, and whoever can read the repository can get at them.
#
# Beside it, commit a graphdb.toml with `report = "report.html"`, `longest_wait = "1h"` and a [[source]] for each
# address. Set the variable GRAPHDB_APP to where this program installs from, such as git+https://HOST/PATH@TAG,
# and the secrets of the services that you use.
name: Nightly sync

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly-sync

jobs:
  sync:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - name: Install
        run: uv tool install --python 3.13 "$GRAPHDB_APP"
        env:
          GRAPHDB_APP: ${{ vars.GRAPHDB_APP }}
      - name: Restore the workspace
        uses: actions/cache/restore@v4
        with:
          path: .graphdb
          key: graphdb-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: graphdb-
      - name: Sync
        timeout-minutes: 300 # which leaves time to save how far a first run got
        run: graphdb-app sync
        env:
          # The workflow's own token sees only this repository.
          GH_TOKEN: ${{ secrets.GH_TOKEN }}
          GH_HOST: ${{ vars.GH_HOST }}
          GITLAB_TOKEN: ${{ secrets.GITLAB_TOKEN }}
          GITLAB_HOST: ${{ vars.GITLAB_HOST }}
          JIRA_URL: ${{ vars.JIRA_URL }}
          JIRA_USER: ${{ secrets.JIRA_USER }}
          JIRA_API_TOKEN: ${{ secrets.JIRA_API_TOKEN }}
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
          retention-days: 7
      - name: Fail if a source is stale
        run: graphdb-app status --check
      - name: Stop the database
        if: always()
        run: graphdb-app db stop
      - name: Save the workspace
        if: always()
        uses: actions/cache/save@v4
        with:
          path: .graphdb
          key: graphdb-${{ github.run_id }}-${{ github.run_attempt }}
