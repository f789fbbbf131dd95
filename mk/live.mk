# Linux on the unit: see docs/guides/live.md.

.PHONY: guest live test-live live-trixie

guest:
	@$(NEED) qemu-system-x86_64 verilator g++ gcc
	@scripts/fetch-guest >/dev/null

live: build guest ## Boot Debian's Linux with the RTL as its IOMMU, and run the checks there
	$(AAKIT) live --on rtl

test-live: guest ## Boot it in every other way, and on RTL with planted bugs (minutes)
	AAKIT_LONG=1 go test ./cmd/aakit -run TestLive -count 1 -timeout 60m -v

live-trixie: build ## Like live, with Debian 13's QEMU 10 and Linux 6.12
	@$(NEED) verilator g++ gcc
	guest=$$(scripts/fetch-guest trixie) && PATH="$$guest/wrappers:$$PATH" $(AAKIT) live --on rtl --kernel "$$guest/vmlinuz"
