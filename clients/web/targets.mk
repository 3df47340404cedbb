WEB := clients/web
WEB_PACKAGES := $(WEB)/node_modules/.package-lock.json
WEB_PAGE := service/cardhall/service/web

.PHONY: web lint-web format-web

# Without npm, the TypeScript client's targets say what is skipped, and fail in CI.
ifneq ($(shell command -v npm),)
lint: lint-web
format: format-web
generate: web
endif

web: generate-typescript $(WEB_PACKAGES) ## Build the page that the server ships.
	@$(MAKE) --no-print-directory typescript
	cd $(WEB) && npm run --silent build -- --logLevel warn

lint-web: typescript $(WEB_PACKAGES)
	cd $(WEB) && npm run --silent lint
	cd $(WEB) && npm run --silent build -- --logLevel warn --outDir ../../build/web
	@diff -rq build/web $(WEB_PAGE) || { echo "The built page is out of date. Run: make web"; exit 1; }

format-web: $(WEB_PACKAGES)
	cd $(WEB) && npm run --silent format

$(WEB_PACKAGES): $(WEB)/package-lock.json
	cd $(WEB) && npm ci --no-audit --no-fund --loglevel error
