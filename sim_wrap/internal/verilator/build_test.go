package verilator

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/source"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/internal/tool/mock_tool"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

// header is the part of Verilator's header that declares the ports of a unit.
func header(p spec.Params) string {
	var b strings.Builder
	for _, group := range p.Ports() {
		for _, port := range group.Ports {
			fmt.Fprintf(&b, "VL_%sW(&%s,%d,0,1);\n", map[bool]string{false: "IN", true: "OUT"}[port.Output], port.Name, port.Width-1)
		}
	}
	return b.String()
}

// fakeTools stands in for Verilator and the compiler, and lists the files that they make.
type fakeTools struct {
	version string
	mutex   sync.Mutex
	made    []string
}

func (f *fakeTools) run(_ context.Context, c tool.Command) ([]byte, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if i := slices.Index(c.Args, "--Mdir"); i >= 0 {
		makefile := "VM_CLASSES_FAST += \\\n\tVdut \\\n\nVM_GLOBAL_FAST += \\\n\tverilated \\\n\n"
		return nil, tool.WriteFiles(c.Args[i+1], map[string]string{"Vdut.h": header(spec.Defaults()), "Vdut_classes.mk": makefile})
	}
	if i := slices.Index(c.Args, "-o"); i >= 0 && filepath.IsAbs(c.Args[i+1]) {
		f.made = append(f.made, filepath.Ext(c.Args[i+1]))
		return nil, os.WriteFile(c.Args[i+1], nil, 0o666)
	}
	return []byte(f.version), nil
}

func job(t *testing.T, verilog string, optimize bool) Job {
	sources, err := source.Read("", map[string][]byte{source.ListName: []byte("top.v"), "top.v": []byte(verilog)})
	require.NoError(t, err)
	return Job{Sources: sources, Top: "top", Params: spec.Defaults(), Optimize: optimize}
}

func TestOnlyWhatChangedIsBuilt(t *testing.T) {
	var tools fakeTools
	runner := mock_tool.NewMockRunner(gomock.NewController(t))
	runner.EXPECT().Run(gomock.Any(), gomock.Any()).DoAndReturn(tools.run).AnyTimes()
	builder := Builder{runner, cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}}
	for _, step := range []struct {
		why, verilog, version string
		optimize              bool
		made                  string
	}{
		{"a cold cache", "a", "1", false, ".o .so"},
		{"the same again", "a", "1", false, ""},
		{"optimised", "a", "1", true, ".so"},
		{"other sources", "b", "1", true, ".so"},
		{"quick, where fast is built", "b", "1", false, ""},
		{"new tools", "b", "2", true, ".o .so"},
	} {
		tools.version, tools.made = step.version, nil
		library, err := builder.Build(t.Context(), job(t, step.verilog, step.optimize))
		require.NoError(t, err, step.why)
		require.Equal(t, step.made, strings.Join(tools.made, " "), step.why)
		library.Close()
	}
}

func TestEveryMissingToolIsNamed(t *testing.T) {
	t.Setenv("CXX", "")
	runner := mock_tool.NewMockRunner(gomock.NewController(t))
	runner.EXPECT().Run(gomock.Any(), gomock.Any()).Times(2).DoAndReturn(func(_ context.Context, c tool.Command) ([]byte, error) {
		return nil, &tool.MissingError{Name: c.Name}
	})
	_, err := Builder{Runner: runner}.Build(t.Context(), job(t, "", true))
	assert.ErrorContains(t, err, "package verilator")
	assert.ErrorContains(t, err, "package g++")
}

func TestWrongPortsAreNamed(t *testing.T) {
	p := spec.Defaults()
	for _, c := range []struct{ old, new, want string }{
		{"VL_OUTW(&quiet,0,0,1);", "", "lacks the port quiet, an output of width 1"},
		{"irq_data,31", "irq_data,15", "irq_data of module top is an output of width 16"},
		{"INW(&irq_ready", "OUT8(&irq_ready", "must be an input of width 1"},
		{"VL_INW(&rst", "VL_IN8(&scan,0,0); VL_INW(&rst", "has an input scan"},
		{"VL_INW(&rst", "VL_OUT8(&debug,0,0); VL_INW(&rst", "<nil>"},
	} {
		err := checkPorts([]byte(strings.Replace(header(p), c.old, c.new, 1)), "top", p)
		assert.Contains(t, fmt.Sprint(err), c.want)
	}
}

func TestPinsHoldEveryPortAtItsWidest(t *testing.T) {
	p := spec.Defaults()
	p.DataWidth, p.HAW, p.AXIIDWidth = 512, 52, 16
	places := pins.Layout(p)
	assert.Len(t, places, strings.Count(header(p), "\n")-1, "every port but the clock has a place")
	for _, place := range places {
		assert.LessOrEqual(t, place.Width, 8*place.Bytes, place.Name)
	}
}
