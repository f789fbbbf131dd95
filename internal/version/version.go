// Package version says which aakit this is.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Number is the release. Generated files name only this, so that they, and the
// simulators built from them, stay the same from one commit to the next.
const Number = "0.2.0"

// Info describes this program.
type Info struct {
	Build    string `json:"build"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Version  string `json:"version"`
}

// Current returns what aakit version prints.
func Current() Info {
	return Info{Build: build(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Version: Number}
}

func (i Info) String() string {
	return fmt.Sprintf("aakit %s (build %s, %s, %s)", i.Version, i.Build, i.Go, i.Platform)
}

// Stamp names the release and the build, for a file of results.
func Stamp() string { return Number + " (" + build() + ")" }

// build returns the module version that Go stamped into the program, which
// names the commit, or "unknown".
func build() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "unknown"
}
