package probe

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The real unit fails a probe if its harness is not the one that the probe asked for.
func TestAFailedCheckNamesItsLine(t *testing.T) {
	p := spec.Defaults()
	sim := must(sim_wrap.Build(t.Context(), sim_wrap.Design{Params: p, Files: must(rtlgen.Files(p))}, sim_wrap.Fast))
	defer sim.Close()
	for name, c := range map[string]struct {
		spoil         func(*sim_wrap.Options)
		summary, line string
	}{
		"atomic-unreserved": {func(o *sim_wrap.Options) { o.NoExclusives = false }, "ends with SC, not CA", "r.ends(atomic, spec.StatusCA)"},
		"puts-overlap":      {func(o *sim_wrap.Options) { o.Bursts = 3 }, "3 puts overlap, not 128", "puts overlap"},
	} {
		probe := All()[slices.IndexFunc(All(), func(p Probe) bool { return p.Name == Suite+"/"+name })]
		_, err := probe.Run(func(o sim_wrap.Options) (*sim_wrap.Unit, error) {
			c.spoil(&o)
			return sim.Start(t.Context(), o)
		}, sim_wrap.Options{})
		v, ok := errors.AsType[*Violation](err)
		if !ok || !strings.Contains(v.Summary, c.summary) {
			t.Fatalf("%s: got %v", name, err)
		}
		if line := strings.Split(string(must(os.ReadFile("../../../"+v.File))), "\n")[v.Line-1]; !strings.Contains(line, c.line) {
			t.Errorf("%s: %v points at %s", name, v, line)
		}
	}
}

// The probes' descriptions are their only list. The plan's test finds a probe that serves no rule.
func TestEveryProbeStatesItsRule(t *testing.T) {
	for _, p := range All() {
		if p.Doc == "" || strings.HasPrefix(p.Doc, "§") == p.Stock {
			t.Errorf("%s must state its rule, and cite the architecture unless it is Stock: %q", p.Name, p.Doc)
		}
	}
}
