package model

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// windable is a unit whose counters a write to an unlisted offset winds up to all ones.
type windable struct{ *Unit }

func (u windable) WriteReg(offset uint32, size int, value uint64) error {
	if offset == 0x4000 {
		r, l := &u.regs, &u.logs.Logs[0]
		for _, counter := range []*uint32{&r.Malformed, &r.Unsupported, &r.Poisoned, &r.Ignored, &r.MemErrors, &l.Seq, &l.Dropped} {
			*counter = math.MaxUint32
		}
	}
	return u.Unit.WriteReg(offset, size, value)
}

func TestCountersWrap(t *testing.T) {
	const path = "testdata/wraps.vec"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	c, err := vectors.Parse(path, text)
	require.NoError(t, err)
	unit, err := New(spec.Defaults())
	require.NoError(t, err)
	assert.NoError(t, vectors.Play(c, windable{unit}))
}
