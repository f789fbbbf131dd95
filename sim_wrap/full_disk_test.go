package sim_wrap_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/aakit/aakit/internal/fulldisk"
	"github.com/aakit/aakit/sim_wrap"
)

func TestACutIcarusBuildIsNotCached(t *testing.T) {
	fulldisk.Run(t, func(withRoom fulldisk.Limit) {
		t.Setenv("AAKIT_CACHE", t.TempDir())
		var err error
		withRoom(12<<10, func() { _, err = toyOnIcarus(t) })
		if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), ".vvp") {
			t.Errorf("got %v", err)
		}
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
					check(t, u.Send(put(0, 0, 1)))
					_, err = u.Settle()
					err = sim_wrap.Finish(u, err)
				})
				if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), file) {
					t.Errorf("%s with the bug %s: got %v", name, bug, err)
				}
				if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: the cut file is left: %v", name, err)
				}
			}
		}
	})
}
