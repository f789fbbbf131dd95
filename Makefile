# The targets install the programs that they need: see scripts/install-tools.

AAKIT := bin/aakit
NEED := scripts/install-tools

# Nothing in aakit needs cgo, so it builds before a C compiler is installed.
export CGO_ENABLED := 0

.PHONY: verify build test test-long lint generate clean help

verify: build ## Cross-check the default RTL, and that with every feature, against the model
	@$(NEED) verilator g++
	$(AAKIT) verify
	$(AAKIT) verify -c examples/params/full.toml --timing steady

build: ## Build bin/aakit
	go build -o $(AAKIT) ./cmd/aakit

test: ## Run the tests
	@$(NEED) verilator g++ gcc iverilog yosys z3 qemu-system-x86_64
	go test -timeout 30m ./...

test-long: guest ## Run them with all that is too long for CI
	@$(NEED) iverilog yosys z3
	AAKIT_LONG=1 go test -timeout 3h ./...

lint: build ## Run the linters, and check that generated files are current
	@$(NEED) verilator
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go tool staticcheck ./...
	$(AAKIT) gen -o build/rtl --force
	$(AAKIT) gen -o build/rtl-full --force -c examples/params/full.toml
	$(AAKIT) gen -o build/rtl-small --force -c examples/params/small.toml
	verilator --lint-only -Wall -F build/rtl/files.f
	scripts/lint-slang build/rtl build/rtl-full build/rtl-small
	go test ./rtlgen/internal/docgen

generate: ## Rewrite the generated files
	go generate ./...

clean: ## Remove what the targets wrote
	rm -rf bin build dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Long runs and packaging.
include $(wildcard mk/*.mk)
