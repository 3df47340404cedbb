PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: serve test lint format generate golden lock

serve: $(READY) ## Start a server on cardhall.db. Pass flags as ARGS="--port 50052".
	@$(BIN)/cardhall serve $(ARGS)

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python scripts/generate.py --check

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/buf format --write

generate: $(READY) ## Regenerate the code for proto/.
	$(BIN)/python scripts/generate.py

golden: $(READY) ## Write the golden files that are missing. Existing ones never change.
	$(BIN)/python -m tests.write_golden

-include clients/*/targets.mk

lock: $(BIN)/uv ## Pin the dependencies again. ARGS=--upgrade moves them forward.
	$(BIN)/uv pip compile --quiet --universal --no-annotate --python-version 3.11 --all-extras --group dev \
		--custom-compile-command "make lock" --output-file constraints.txt $(ARGS) pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Cardhall needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(READY): $(BIN)/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable ".[rl]" --group dev
	@touch $@
