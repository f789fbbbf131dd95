package sim_wrap_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/fulldisk"
	"github.com/aakit/aakit/sim_wrap"
)

func TestACutIcarusBuildIsNotCached(t *testing.T) {
	fulldisk.Run(t, func(withRoom fulldisk.Limit) {
		t.Setenv("AAKIT_CACHE", t.TempDir())
		var err error
		withRoom(12<<10, func() { _, err = toyOnIcarus(t) })
		assert.ErrorIs(t, err, syscall.EFBIG)
		assert.ErrorContains(t, err, ".vvp")
		must(start(t, must(toyOnIcarus(t))(t), sim_wrap.Options{}).Settle())(t)
	})
}

func TestCutWavesAreAnErrorAndNoFailure(t *testing.T) {
	fulldisk.Run(t, func(withRoom fulldisk.Limit) {
		for name, sim := range map[string]*sim_wrap.Simulator{"Verilator": buildToy(t), "Icarus": must(toyOnIcarus(t))(t)} {
			for _, bug := range []string{"none", "finish"} {
				file := filepath.Join(t.TempDir(), "cut.vcd")
				var err error
				withRoom(1<<10, func() {
					u := must(sim.Start(t.Context(), sim_wrap.Options{Waves: sim_wrap.Window{File: file, To: 1000}, Plusargs: []string{"+bug=" + bug}}))(t)
					require.NoError(t, u.Send(put(0, 0, 1)))
					_, err = u.Settle()
					err = sim_wrap.Finish(u, err)
				})
				assert.ErrorIs(t, err, syscall.EFBIG, "%s with the bug %s", name, bug)
				assert.ErrorContains(t, err, file, "%s with the bug %s", name, bug)
				_, err = os.Stat(file)
				assert.ErrorIs(t, err, fs.ErrNotExist, "%s: the cut file is left", name)
			}
		}
	})
}
