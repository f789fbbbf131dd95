# Mutation testing: see docs/guides/sign-off.md. Each run is a fresh draw unless MUTATE_SEED is set.

MUTANTS ?= 200
MUTATE_PARAMS ?= -c examples/params/full.toml
MUTATE_SEED ?= $(shell date +%s)

.PHONY: mutate

mutate: build ## Plant 200 random bugs in the RTL and count those caught, into build/mutation.json
	@$(NEED) verilator g++
	@mkdir -p build
	$(AAKIT) mutate $(MUTATE_PARAMS) --count $(MUTANTS) --seed $(MUTATE_SEED) -o build/mutation.json
