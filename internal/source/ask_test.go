package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/tool"
)

func TestEditsOfFilesIncludedByMacroChangeTheDigest(t *testing.T) {
	for _, c := range []Compiler{Verilator, Icarus, Yosys} {
		dir, answers := t.TempDir(), cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}
		put := func(name, text string) {
			require.NoError(t, tool.WriteFiles(dir, map[string]string{name: text}))
		}
		put(ListName, "+incdir+early+late\ntop.v\n")
		put("top.v", "`define SITE \"my site/a.cfg\"\nmodule top;\n`include `SITE\nendmodule\n")
		put("late/b.cfg", "")
		seen := map[string]bool{}
		for _, edit := range [][2]string{
			{"late/my site/a.cfg", ""},
			{"late/my site/a.cfg", "`define MORE \"b.cfg\"\n`include `MORE\n"},
			{"late/b.cfg", "wire w;\n"},
			{"early/b.cfg", "wire hides_the_other;\n"},
		} {
			put(edit[0], edit[1])
			s := read(t, dir, nil)
			require.NoError(t, s.Ask(t.Context(), c, tool.System{}, answers, "top"))
			assert.False(t, seen[s.Digest()], "%s: writing %q to %s goes unnoticed", c.name, edit[1], edit[0])
			seen[s.Digest()] = true
		}
	}
}
