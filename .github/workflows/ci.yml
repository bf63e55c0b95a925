name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: requirements.lock
      - uses: actions/cache@v5
        with:
          path: ~/.cache/phytospec
          key: public-data-${{ hashFiles('src/phytospec/datasets/public/registry.toml') }}
      - run: make setup
      - name: Metrics against the base branch
        if: github.event_name == 'pull_request'
        run: .venv/bin/dvc metrics diff --md "origin/$GITHUB_BASE_REF" | tee -a "$GITHUB_STEP_SUMMARY"
      - run: bash .ci/run
