# Parity: see docs/develop/checkers.md. Each run is a fresh draw unless FLIP_SEED is set.

FLIPS ?= 20
FLIP_SEED ?= $(shell date +%s)

.PHONY: test-flips

test-flips: ## Flip bits in 20 live words of every RAM, in three units with parity (minutes)
	@$(NEED) verilator g++
	go test ./verif/internal/flip -count 1 -timeout 120m -flips $(FLIPS) -flip-seed $(FLIP_SEED)
