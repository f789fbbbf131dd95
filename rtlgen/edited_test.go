package rtlgen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEditedGoesByContent(t *testing.T) {
	for _, c := range []struct{ prefix, file, old, new, want string }{
		{"", "aa_turn.v", "\n", "\r\n", ""},
		{"nic0", paramsFile, "#", "# my", ""},
		{"nic0", "nic0_aa_turn.v", "&&", "||", "nic0_aa_turn.v"},
		{"", "aa_types.vh", "\n", "\n\n", "aa_types.vh"},
		{"", listFile, "aa_turn.v", "./aa_turn.v", listFile},
		{"", "aa_params.vh", "`endif", "`define MINE\n`endif", "aa_params.vh"},
	} {
		dir := generate(t, Options{Params: narrow(), Prefix: c.prefix})
		write(t, dir, c.file, strings.ReplaceAll(read(t, dir, c.file), c.old, c.new))
		assert.Equal(t, c.want, must(ReadFolder(dir))(t).Edited(dir), "with %q for %q in %s", c.new, c.old, c.file)
	}
	dir := generate(t, Options{Params: narrow(), Skeleton: true})
	assert.NotEmpty(t, must(ReadFolder(dir))(t).Edited(dir), "a skeleton counts as the kit's own unit")
}
