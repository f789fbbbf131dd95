.PHONY: test-handshakes

test-handshakes: ## Check the handshakes of every module of the kit under random cases and races, and on Icarus (minutes)
	@$(NEED) verilator g++ iverilog
	AAKIT_LONG=1 go test ./verif -run KeepTheirHandshakes -count 1 -timeout 60m
