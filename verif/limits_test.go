package verif

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/scenario"
)

func wantLimit(t *testing.T, c vectors.Case, p spec.Params, want string) {
	t.Helper()
	c.FromUser = true
	if err := CheckLimits(t.Context(), &c, p, true); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", c.Name, err, want)
	}
}

func TestPagesAreLimitedWhoeverWritesThem(t *testing.T) {
	const above = 1 << 32 // the interrupt range
	for name, write := range map[string]func(addr uint64) vectors.Step{
		"host": func(addr uint64) vectors.Step { return vectors.Step{Op: vectors.MemWrite, Addr: addr, Data: []byte{1}} },
		"device": func(addr uint64) vectors.Step {
			return vectors.Step{Op: vectors.TLP, Data: pcie_tlp.NewPut(0x100, addr, []byte{1}).Bytes()}
		},
	} {
		for pages, want := range map[uint64]string{maxPages: "", maxPages + 1: name + ":262145: by here the case has written to more than 262144 pages"} {
			wantLimit(t, vectors.Case{Name: name, Steps: func(_ spec.Params, emit vectors.Sink) (err error) {
				for page := uint64(0); page < pages && err == nil; page++ {
					err = emit(write(above + page*spec.PageSize))
				}
				return err
			}}, spec.Defaults(), want)
		}
	}
}

// timeOuts is a scenario in which a flush is parked and times out, so many times over.
func timeOuts(t *testing.T, limit uint64, times int) vectors.Case {
	t.Helper()
	c, err := scenario.Parse("t.toml", fmt.Appendf(nil, `unit.wait_limit = %d
device.nic = {}
log.l = {}
map = {m = {rights = "WL"}, f = {rights = "FL"}}
step = [{put = "m", u32 = 1},
%s]`, limit, strings.Repeat("{flush = 'f', repeat = 2}, {heal = true},\n", times)))
	require.NoError(t, err)
	return *c
}

func TestTimeOutsAddUpToTheLimit(t *testing.T) {
	wantLimit(t, timeOuts(t, 1_000_000, 100), spec.Defaults(), "")
	wantLimit(t, timeOuts(t, 1_000_000, 101), spec.Defaults(), "t.toml:106: WAIT_LIMIT is 1000000, and by here the RTL would have spent 101000000 cycles")
	wantLimit(t, timeOuts(t, 1<<32-1, 0), spec.Defaults(), "")
}

func TestTheHostOfARaceMayForestallATimeOut(t *testing.T) {
	parks := timeOuts(t, 1<<32-1, 1)
	for want, end := range map[string][]vectors.Op{"": {vectors.LogDrain, vectors.WaitQuiet}, "WAIT_LIMIT is 4294967295": {vectors.WaitQuiet}} {
		wantLimit(t, vectors.Case{Name: "race", Race: true, Steps: func(p spec.Params, emit vectors.Sink) error {
			err := parks.Steps(p, func(s vectors.Step) error {
				if s.Op.CheckIn(true) != nil {
					return nil
				}
				return emit(s)
			})
			for i := 0; i < len(end) && err == nil; i++ {
				err = emit(vectors.Step{Op: end[i]})
			}
			return err
		}}, spec.Defaults(), want)
	}
}
