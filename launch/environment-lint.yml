# Linters and type checkers, kept apart from the build so that users do not download them.
name: wsol-lint
channels:
  - conda-forge
dependencies:
  - clang=22.1.0
  - clang-tools=22.1.0
  - clang-format=22.1.0
  - shellcheck=0.11.0
  - ruff=0.14
  - mypy=1.19
  # What the Python package is checked against.
  - nanobind
  - numpy
  - pillow
  - pytest
