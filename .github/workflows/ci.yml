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
    name: ${{ matrix.session }} on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        session: [lint, tests, dask, boundscheck, minimums, docs, notebooks, build]
        python: ["3.11"]
        include:
          - { session: tests, python: "3.14" }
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
        env:
          SESSION: ${{ matrix.session }}
