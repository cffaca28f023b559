PYTHON ?= python3
EXTRAS ?= dev
VENV := .venv
BIN := $(VENV)/bin
comma := ,
INSTALLED := $(VENV)/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: demo test lint wheel-check bench

demo: $(VENV)/installed
	mkdir -p demo-output
	$(BIN)/sentirule train examples/reviews.csv -o demo-output/reviews.sentirule
	$(BIN)/sentirule evaluate examples/reviews.csv --cv 3
	$(BIN)/sentirule explain "Looks lovely, but the lid leaks."
	$(BIN)/sentirule predict examples/reviews.csv -o demo-output/predictions.csv
	$(BIN)/sentirule report examples/reviews.csv -o demo-output/report.html

# Kernels do not check bounds in use, so the tests compile their own copies that do.
test: $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(abspath $(VENV))/checked-kernels $(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(INSTALLED)
	$(BIN)/python -m scripts.check_wheel

bench: $(VENV)/installed
	$(BIN)/pip install -q -e ".[bench,encoder,papers,spark]"
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$(EXTRAS)]"
	touch $@
