version: 2

build:
  os: ubuntu-24.04
  tools:
    python: "3.13"
  commands:
    - pip install nox uv
    - nox -s docs
    - mkdir -p "$READTHEDOCS_OUTPUT"
    - mv build/html "$READTHEDOCS_OUTPUT/html"
