name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Ubuntu ships Chromium only as a snap, and the browser tests need it on PATH.
    container: python:3.11-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # `make e2e` fetches PowerShell with it.
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  newest-python:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
          check-latest: true
      - run: make test

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      # The tests' own files are UTF-8. Processes that the tests start do not inherit this.
      PYTHONUTF8: "1"
    steps:
      # Fixtures are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --editable '.[dev]'
      # .ci/isolate is for Linux. The runner is thrown away, and each test has a home of its own.
      - name: Tests that assume nothing of the system
        run: >-
          python -m pytest -q -n auto
          tests/agents_md tests/language tests/recall tests/safety
          tests/app/test_hand_edits.py tests/app/test_machine.py tests/app/transfer/test_suggest.py
          tests/cli/test_resolve.py tests/reliability/test_windows.py
      - name: All tests, some of which assume Linux
        continue-on-error: true
        timeout-minutes: 25
        run: python -m pytest -q -n auto --continue-on-collection-errors --ignore tests/e2e --ignore tests/browser
