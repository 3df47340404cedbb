TYPESCRIPT := clients/typescript
TYPESCRIPT_PACKAGES := $(TYPESCRIPT)/node_modules/.package-lock.json

.PHONY: typescript lint-typescript format-typescript generate-typescript no-node

# `make test` runs this client's tests through pytest, which builds it or says why it cannot.
ifneq ($(shell command -v npm),)
lint: lint-typescript
format: format-typescript
generate: generate-typescript
else
lint generate: no-node
endif

no-node:
	@echo "Skipping the TypeScript client. To include it, install Node 20 or newer, with npm."
	@test -z "$$CI"

typescript: $(TYPESCRIPT)/dist/index.js ## Build the TypeScript client.

lint-typescript: $(READY) typescript
	$(BIN)/python scripts/generate.py typescript --check
	cd $(TYPESCRIPT) && npm run --silent lint

format-typescript: $(TYPESCRIPT_PACKAGES)
	cd $(TYPESCRIPT) && npm run --silent format

generate-typescript: $(READY) $(TYPESCRIPT_PACKAGES)
	$(BIN)/python scripts/generate.py typescript

$(TYPESCRIPT)/dist/index.js: $(TYPESCRIPT_PACKAGES) $(wildcard $(TYPESCRIPT)/src/*.ts $(TYPESCRIPT)/src/v1/*.ts)
	cd $(TYPESCRIPT) && npm run --silent build
	@touch $@

$(TYPESCRIPT_PACKAGES): $(TYPESCRIPT)/package-lock.json
	cd $(TYPESCRIPT) && npm ci --no-audit --no-fund --loglevel error
