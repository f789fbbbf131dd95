# The long runs: see docs/guides/sign-off.md.

SIGNOFF_MATRIX ?= examples/regress/signoff.toml
SOAK_MATRIX ?= examples/regress/soak.toml
SIGNOFF := build/signoff

.PHONY: signoff soak

# $(call part,NAME,ARGUMENTS) runs one part, and gives the report its results
# if it got far enough to have any. A failure is remembered for the end.
part = echo "$(AAKIT) $(2)"; \
	$(AAKIT) $(2) --json >$(SIGNOFF)/$(1).json || status=1; \
	[ ! -s $(SIGNOFF)/$(1).json ] || parts="$$parts --$(1) $(SIGNOFF)/$(1).json"

signoff: build ## Run mutants, proofs, coverage, the regression and shrinking, and write build/signoff/report.html
	@$(NEED) verilator g++ yosys z3
	@mkdir -p $(SIGNOFF) && rm -f $(SIGNOFF)/*.json $(SIGNOFF)/report.html $(SIGNOFF)/junit.xml
	@status=0 parts=; \
	$(call part,mutants,mutate $(MUTATE_PARAMS) --count $(MUTANTS) --seed $(MUTATE_SEED) $(MUTATE_FLAGS)); \
	$(call part,proofs,prove --waves-dir $(SIGNOFF)/counterexamples $(PROVE_FLAGS)); \
	$(call part,coverage,cover -o $(SIGNOFF)/coverage $(COVER_FLAGS)); \
	$(call part,regression,regress $(SIGNOFF_MATRIX) -o $(SIGNOFF)/regress $(REGRESS_FLAGS)); \
	$(TEST_SHRINK) || status=1; \
	$(AAKIT) report -o $(SIGNOFF) $$parts && exit $$status

soak: build ## Run 10 million random requests over 14 parameter sets; run it again to resume
	@$(NEED) verilator g++
	$(AAKIT) regress $(SOAK_MATRIX) -o build/soak $(REGRESS_FLAGS)
