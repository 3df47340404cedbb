PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
COMPILED_BIN := .venv-compiled/bin
COMPILED := .venv-compiled/ready
PEERS := .venv-compiled/peers
SOURCES := $(shell find engine service proto clients/python/cardhall -name __pycache__ -prune -o -type f -print)

# The tests start hundreds of processes, and without cached bytecode each compiles all its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve compiled bench test test-quick test-compiled lint format generate golden lock

serve: $(COMPILED) ## Start a server on cardhall.db. Pass flags as ARGS="--port 50052".
	@$(COMPILED_BIN)/cardhall serve $(ARGS)

compiled: $(COMPILED) ## Build the wheel, with the engine compiled, and install it in .venv-compiled.

bench: $(COMPILED) $(PEERS) ## Measure Cardhall against its peers. ARGS="engine server" picks groups.
	@$(COMPILED_BIN)/python -m benchmarks $(ARGS)

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

test-quick: $(READY) ## Run the tests that start no other program and are not marked slow.
	$(BIN)/pytest --numprocesses 2 --dist loadfile --quick $(ARGS)

test-compiled: $(READY) $(COMPILED) ## Test the compiled engine, and compare its games with the pure one's.
	.ci/check-compiled

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python scripts/generate.py --check
	$(BIN)/python scripts/generate.py blocking-client --check

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/buf format --write

generate: $(READY) ## Regenerate the code for proto/, and the blocking Python client.
	$(BIN)/python scripts/generate.py
	$(BIN)/python scripts/generate.py blocking-client

golden: $(READY) ## Write the golden files that are missing. Existing ones never change.
	PYTHONPATH=examples/games $(BIN)/python -m tests.write_golden

-include clients/*/targets.mk

lock: $(BIN)/uv ## Pin the dependencies again. ARGS=--upgrade moves them forward.
	$(BIN)/uv pip compile --quiet --universal --no-annotate --python-version 3.11 --all-extras --group dev --group bench \
		--custom-compile-command "make lock" --output-file constraints.txt $(ARGS) pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Cardhall needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(READY): $(BIN)/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable ".[parquet,postgres,rl]" --group dev
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --only-binary ray ray || \
		{ echo "Ray could not be installed for this Python, so its tests will be skipped."; test -z "$$CI"; }
	@touch $@

$(COMPILED): $(BIN)/uv pyproject.toml constraints.txt scripts/build_hook.py $(SOURCES)
	@echo "Building Cardhall. Compiling takes a minute or two."
	@rm -rf build/wheel
	@$(BIN)/uv build --quiet --wheel --python $(BIN)/python --out-dir build/wheel
	@$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-compiled
	@$(BIN)/uv pip install --quiet --compile-bytecode --python $(COMPILED_BIN)/python \
		--constraint constraints.txt --reinstall-package cardhall \
		"$$(echo build/wheel/*.whl)[parquet,postgres,rl]" h2 pytest pytest-asyncio pytest-timeout pytest-xdist trustme websockets
	@$(COMPILED_BIN)/cardhall --version | grep -q compiled || \
		echo "The engine is pure Python, which is slower. docs/engine.md says what compiling needs."
	@touch $@

$(PEERS): pyproject.toml constraints.txt benchmarks/peers/package.json | $(COMPILED)
	$(BIN)/uv pip install --quiet --python $(COMPILED_BIN)/python --constraint constraints.txt --group bench
	cd benchmarks/peers && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@
