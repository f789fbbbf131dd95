package mutate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
	"github.com/aakit/aakit/spec"
)

func TestFlipsKillMutantsThatHideAParityError(t *testing.T) {
	longtest.Only(t, "test-long")
	full := spec.Defaults()
	full.IOVABits, full.PASIDBits, full.ATS = 57, spec.MaxPASIDBits, 1
	c := Config{Params: Config{Params: full, OtherParams: true}.otherParams()[0], flips: true}
	population, err := populationAt(c.Params)
	require.NoError(t, err)
	p := plan{population: population, chosen: func(Mutant) bool { return true }}
	for _, s := range p.sites {
		m := p.mutant(s, 0)
		if m.Operator == opZero && strings.HasPrefix(m.Source, "assign corrupt_o") && strings.HasPrefix(m.File, "aa_log") {
			p.built = append(p.built, m)
		}
	}
	require.NotEmpty(t, p.built)
	_, err = c.runBuild(t.Context(), p, p.built, nil, func(r Result) {
		assert.Contains(t, r.KilledBy, "with flipped bits", "%s: %s", r.ID, r.Source)
	})
	require.NoError(t, err)
}
