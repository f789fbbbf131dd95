// Package outside finds test data that this project's code did not produce:
// translations from QEMU, tables and register traffic from Linux, TLPs from
// other PCIe libraries. It is kept beside the checkout, in ../shared/data.
package outside

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the checkout")
	return ""
}

// Path returns the path of a data file. It skips the test if the whole folder
// is absent; a file missing from the folder is left for the test to fail on.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(t), "..", "shared", "data")
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		t.Skipf("no outside data: %s is absent", dir)
	}
	return filepath.Join(dir, name)
}

// Glob returns the data files that match pattern, and fails if there is none.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(Path(t, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "no outside data matches %s", pattern)
	return paths
}

// Rows decodes a data file that holds one JSON value after another.
func Rows[T any](t testing.TB, name string) []T {
	t.Helper()
	f, err := os.Open(Path(t, name))
	require.NoError(t, err)
	defer f.Close()
	var rows []T
	for dec := json.NewDecoder(f); dec.More(); {
		var row T
		require.NoError(t, dec.Decode(&row), "%s: row %d", name, len(rows)+1)
		rows = append(rows, row)
	}
	require.NotEmpty(t, rows, "%s has no rows", name)
	return rows
}
