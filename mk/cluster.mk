# The long tests of the cluster's libraries: see docs/guides/cluster-libraries.md.

.PHONY: test-vgas

test-vgas: ## Test migration and paging with 72 seeds, and check that the tests catch planted bugs
	go test ./model/cluster/vgas -run 'TestRandom|TestRevocation' -seeds 72
	AAKIT_LONG=1 go test ./model/cluster/vgas -run TestPlanted
