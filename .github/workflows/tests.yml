# This workflow has been checked with actionlint, but it has never been run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
        include:
          # Intel Macs have their own pins of numba and NumPy.
          - system: macos-15-intel
            python: "3.13"
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      OPENBLAS_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # On Linux, this also installs the libraries that Qt needs.
      - name: Install
        run: python packaging/run.py test --version
      - name: Compile the solvers
        run: python packaging/run.py --compile-kernels
      - name: Self-test
        run: python packaging/run.py --self-test
        env:
          QT_QPA_PLATFORM: ${{ fromJSON('{"Linux":"offscreen","Windows":"windows","macOS":"cocoa"}')[runner.os] }}
      - name: Tests
        if: ${{ !cancelled() }}
        run: python packaging/run.py test -q

  lint-and-wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python packaging/run.py lint
      - run: python packaging/run.py wheels
