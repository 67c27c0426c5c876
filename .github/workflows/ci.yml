name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

permissions: {}

jobs:
  nox:
    name: ${{ matrix.session }} on Python ${{ matrix.python }}, ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        session: [lint, tests, dask, boundscheck, minimums, docs, notebooks, build]
        python: ["3.11"]
        os: [ubuntu-latest]
        include:
          - { session: tests, python: "3.14", os: ubuntu-latest }
          - { session: tests, python: "3.13", os: ubuntu-24.04-arm }
          - { session: tests, python: "3.13", os: macos-latest }
          - { session: tests, python: "3.12", os: windows-latest }
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the version comes from the tags
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install nox uv
      - run: nox --session "$SESSION"
        shell: bash # Windows's default reads variables differently
        env:
          SESSION: ${{ matrix.session }}
