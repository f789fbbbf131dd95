TEST_SHRINK = AAKIT_LONG=1 go test ./cmd/aakit -run 'Shrinks|FindPlantedRaces' -count 1 -timeout 30m -v

.PHONY: test-shrink

test-shrink: ## Find and shrink planted bugs and races (minutes)
	$(TEST_SHRINK)
