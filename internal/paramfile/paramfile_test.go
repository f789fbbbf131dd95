package paramfile

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/spec"
)

func read(t *testing.T, text string) (spec.Params, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("p.toml", []byte(text), 0o666))
	return Read("p.toml")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := spec.Defaults()
	want.Logs, want.DataWidth = 1024, 64
	for _, text := range []string{
		"logs = 1024\ndata_width = 64\n",
		"\xEF\xBB\xBFlogs = 1_024\r\n\r\n\tdata_width\t=\t0x40 # narrow",
		string(Format(want)),
	} {
		if got, err := read(t, text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestEveryBadValueIsPlaced(t *testing.T) {
	_, err := read(t, "logs = 2000\nhaw = \"48\"\nwalkers = 2\nflush = 1\n[unit]\nlogs = 1\n")
	require.Error(t, err)
	got := strings.Split(err.Error(), "\n")
	want := []string{
		"p.toml:1: logs is 2000, but must be 0 to 1024",
		"p.toml:2: haw must be a whole number",
		`p.toml:4: unknown parameter "flush"`,
		"p.toml:5: parameters do not go in a table",
	}
	require.Len(t, got, len(want))
	for i := range want {
		assert.True(t, strings.HasPrefix(got[i], want[i]), "got %s, want %s", got[i], want[i])
	}
}
