package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
	"github.com/aakit/aakit/verif/mutate"
)

func TestMutateListsADrawAndFindsItsMutantsAgain(t *testing.T) {
	listed := aakit(t, "", "mutate", "--count", "3", "--seed", "5", "--list", "--json").want(t, exitOK)
	mutants := decodeJSON[[]mutate.Mutant](t, listed.stdout)
	require.Len(t, mutants, 3)
	m := mutants[1]
	alone := aakit(t, "", "mutate", "--count", "1", "--only", m.ID, "--list").want(t, exitOK, m.File, m.ID, m.Original, m.Mutated)
	assert.Equal(t, 1, strings.Count(alone.stdout, "original:"), "mutants that --only lists")
}

func TestMutateRefusesBadInput(t *testing.T) {
	for args, message := range map[string]string{
		"--count 0":          "at least 1",
		"--only aa_fifo-0":   `no mutant "aa_fifo-0"`,
		"--only=":            "--only needs a value",
		"--goal 101":         "percentage",
		"--random -1":        "--random -1",
		"--races 1 smoke":    "cannot go with them",
		"--set data_width=3": "data_width",
	} {
		aakit(t, "", append([]string{"mutate"}, strings.Fields(args)...)...).want(t, exitBadInput, message)
	}
}

func TestMutateWithoutItsToolsKillsNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.Empty(t, aakit(t, "", "mutate", "--json", "smoke").want(t, exitBadInput, "verilator is needed").stdout)
}

func TestMutateKillsSomeWithTheSmokeSuite(t *testing.T) {
	longtest.Only(t, "test-long")
	r := aakit(t, "", "mutate", "--goal", "95", "smoke").want(t, exitCheckFailed, "survived:", "rerun:", "of 200 mutants", "below the goal")
	assert.NotContains(t, r.stdout, "killed 0 ", "the selector selects nothing")
}
