PYTHON ?= python3
BIN := .venv/bin

# Bounds-checked kernels are cached apart from the ordinary ones.
BOUNDS_CHECKED := NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/.venv/bounds-checked

# Further extras to test with, such as kenlm, which needs a C++ compiler.
MORE_EXTRAS ?=

.PHONY: demo test test-bounds

# The word-versus-morph experiment, on the sample that ships with the package.
demo: .venv/installed
	$(BIN)/smt-morph run demo --out runs/demo

test: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BOUNDS_CHECKED) $(BIN)/pytest -q tests/context tests/decode tests/tune tests/phrases
	$(BIN)/pytest -q -n 2 --dist loadfile

test-bounds: .venv/installed-for-tests
	$(BOUNDS_CHECKED) $(BIN)/pytest -q -n 2 --dist loadfile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0 --editable '.[cluster,neural,serve,test$(MORE_EXTRAS:%=,%)]'
	touch $@ .venv/installed
