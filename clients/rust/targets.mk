RUST_CLIENT := clients/rust
CARGO := cd $(RUST_CLIENT) && CARGO_TARGET_DIR=$(CURDIR)/build/rust cargo

.PHONY: rust lint-rust format-rust no-rust

# `make test` runs this client's tests through pytest, which builds it or says why it cannot.
ifneq ($(shell command -v cargo),)
lint: lint-rust
format: format-rust
else
lint: no-rust
endif

no-rust:
	@echo "Skipping the Rust client. To include it, install Rust 1.88 or newer."
	@test -z "$$CI"

rust: ## Build the Rust client's example bot.
	$(CARGO) build --quiet --example bot

lint-rust:
	$(CARGO) fmt --check
	$(CARGO) clippy --quiet --all-targets -- --deny warnings

format-rust:
	$(CARGO) fmt
