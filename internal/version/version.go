// Package version says which aakit this is.
package version

import "runtime/debug"

// Number is the release. Generated files name only this, so that they, and the
// simulators built from them, stay the same from one commit to the next.
const Number = "0.2.0"

// Build returns the module version that Go stamped into the program, which
// names the commit, or "unknown".
func Build() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "unknown"
}
