#!/usr/bin/env bash
# Installs simtool with its test tools into .venv, and runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/python -m pip install --quiet torch==2.13.0
.venv/bin/python -m pip install --quiet --editable '.[test]'
PATH="$PWD/.venv/bin:$PATH" exec python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal "$@"
