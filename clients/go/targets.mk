GO_CLIENT := clients/go

.PHONY: go lint-go format-go generate-go grpcurl no-go

# `make test` runs this client's tests through pytest, which builds it or says why it cannot.
ifneq ($(shell command -v go),)
lint: lint-go
format: format-go
generate: generate-go
else
lint generate: no-go
endif

no-go:
	@echo "Skipping the Go client. To include it, install Go 1.26 or newer."
	@test -z "$$CI"

go: ## Build the Go client's example bot.
	go -C $(GO_CLIENT) build -o $(CURDIR)/build/bin/go-bot ./examples/bot

lint-go: $(READY)
	$(BIN)/python scripts/generate.py go --check
	@! gofmt -l $(GO_CLIENT) | sed 's/$$/ needs: make format/' | grep .
	go -C $(GO_CLIENT) mod tidy -diff
	go -C $(GO_CLIENT) vet ./...
	go -C $(GO_CLIENT) tool -modfile tools/go.mod staticcheck ./...

format-go:
	gofmt -w $(GO_CLIENT)

generate-go: $(READY)
	$(BIN)/python scripts/generate.py go

grpcurl: ## Build grpcurl, which a test of the docs runs.
	GOBIN=$(CURDIR)/build/bin go install github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.3
