// Package longtest marks the tests, and the parts of tests, that take too long for CI.
package longtest

import (
	"os"
	"testing"
)

// Wanted says whether they are to run, as they do with AAKIT_LONG=1.
func Wanted() bool { return os.Getenv("AAKIT_LONG") != "" }

// Only skips a test unless they are. The make target is the one that runs it.
func Only(t testing.TB, target string) {
	t.Helper()
	if !Wanted() {
		t.Skipf("make %s runs this long test", target)
	}
}
