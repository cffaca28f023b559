PYTHON ?= python3
EXTRAS ?= dev
VENV := .venv
BIN := $(VENV)/bin
comma := ,
INSTALLED := $(VENV)/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: demo test lint wheel-check bench

demo: $(VENV)/installed
	@mkdir -p demo-output
	@echo "Reading examples/reviews.csv. The first run takes longer, as it compiles some code."
	@echo
	@$(BIN)/sentirule report examples/reviews.csv -o demo-output/report.html 2>demo-output/log.txt \
		|| { cat demo-output/log.txt; exit 1; }
	@echo
	@$(BIN)/sentirule explain "Looks lovely, but the lid leaks."
	@echo
	@echo "Open demo-output/report.html in a browser to read the whole report."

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
