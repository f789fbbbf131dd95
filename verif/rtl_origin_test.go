package verif

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

func TestEditsCountAndParametersDoNot(t *testing.T) {
	kit := rig.Value(GeneratedRTL(rtlgen.Options{Params: spec.Defaults()}).Origin())
	other := spec.Defaults()
	other.Logs, other.DataWidth, other.HAW = 0, 64, 39
	for file, addition := range map[string]string{"params.toml": "# a note\n", "aa_fifo.v": "\n", "aa_types.vh": "\n", listFile: "+define+FAST\n"} {
		dir := t.TempDir()
		rig.Value(rtlgen.Options{Params: other}.Write(dir, false))
		path := filepath.Join(dir, file)
		require.NoError(t, os.WriteFile(path, append(rig.Value(os.ReadFile(path)), addition...), 0o666))
		if same := rig.Value(rig.Value(OpenRTL(dir)).Origin()) == kit; same != (file == "params.toml") {
			t.Errorf("after an edit of %s, that the RTL is the kit's is %t", file, same)
		}
	}
}
