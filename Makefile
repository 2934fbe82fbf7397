PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# The word-versus-morph experiment, on the sample that ships with the package.
demo: .venv/installed
	$(BIN)/smt-morph run demo --out runs/demo

test: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest -q -n 2 --dist loadfile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0 --editable '.[cluster,neural,test]'
	touch $@ .venv/installed
