# The tools come from PyPI; keep Ruff's range equal to the one in pyproject.toml.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: python
        additional_dependencies: &ruff ["ruff>=0.17,<0.18"]
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: python
        additional_dependencies: *ruff
        types: [python]
      - id: codespell
        name: codespell
        entry: codespell
        language: python
        additional_dependencies: ["codespell>=2.4"]
        types: [text]
      - id: zizmor
        name: zizmor
        entry: zizmor --offline
        language: python
        additional_dependencies: ["zizmor>=1.20"]
        files: ^\.github/(workflows/|dependabot\.yml)
