package verilator

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/aakit/aakit/internal/hdl"
)

//go:embed shim/toggles.h
var toggles []byte

// publicSignals is the configuration that lets toggles.h find every signal. It
// names them one by one, because a wildcard would take in genvars, for which
// Verilator 5.006 then writes C++ that does not compile, and arrays of bits,
// which it describes as vectors.
func publicSignals(sources map[string][]byte) []byte {
	config := []byte("`verilator_config\n")
	modules := hdl.MeasuredModules(sources)
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		for _, name := range modules[module].Names {
			config = fmt.Appendf(config, "public_flat_rd -module %q -var %q\n", module, name)
		}
	}
	return config
}
