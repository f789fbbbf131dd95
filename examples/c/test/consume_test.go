// Package test runs the C example. It has a folder of its own because Go takes
// C files beside a package for cgo's.
package test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

const (
	device   = spec.SID(0x0311)
	ringSize = 1 << spec.MinLogSize
	// The first record's data wraps round the ring, and the counters pass 2^32.
	firstHead = 1<<32 - 64
)

// ringFromRTL sends requests to simulated RTL, and returns log 0's ring and TAIL.
func ringFromRTL(t *testing.T, requests ...pcie_tlp.TLP) (ring []byte, tail uint32) {
	files, err := rtlgen.Files(spec.Defaults())
	require.NoError(t, err)
	sim, err := sim_wrap.Build(t.Context(), sim_wrap.Design{Params: spec.Defaults(), Files: files}, sim_wrap.Fast)
	require.NoError(t, err)
	defer sim.Close()
	unit, err := sim.Start(t.Context(), sim_wrap.Options{})
	require.NoError(t, err)
	defer unit.Close()

	r := rig.New(unit)
	r.Enter(host.DomainConfig{ID: 1, Active: true}, device)
	r.Mapped(host.Mapping{IOVA: 0x1000, Rights: host.WL | host.WLD | host.RL})
	r.Mapped(host.Mapping{IOVA: 0x2000, Rights: host.R | host.W | host.WL | host.RL | host.RLD})
	log := r.EnableLog(0, host.LogConfig{Size: ringSize, Start: firstHead})
	r.Must(r.Host.Enable(host.Options{Active: true}))
	for _, request := range requests {
		r.Send(request)
	}

	tail = rig.Value(log.Tail())
	ring = make([]byte, ringSize)
	require.NoError(t, unit.ReadMem(log.Addr(0), ring))
	return ring, tail
}

func TestConsumesARingThatTheRTLWrote(t *testing.T) {
	dir := t.TempDir()
	_, err := rtlgen.Options{Params: spec.Defaults()}.Write(dir, false)
	require.NoError(t, err)
	program, dump := filepath.Join(dir, "consume"), filepath.Join(dir, "ring")
	cc := exec.Command("gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", dir, "-o", program, "../consume.c")
	out, err := cc.CombinedOutput()
	require.NoError(t, err, "%s", out)

	long := bytes.Repeat([]byte{1, 2, 3, 4, 5, 6}, 10)
	ring, tail := ringFromRTL(t,
		pcie_tlp.NewPut(device, 0x1040, long),
		pcie_tlp.NewPut(device, 0x2000, []byte{0xCA, 0xFE}),
		pcie_tlp.NewGet(device, 1, 0x2000, 8),
		pcie_tlp.NewGet(device, 2, 0x1000, 4))
	require.NoError(t, os.WriteFile(dump, ring, 0o666))

	out, err = exec.Command(program, dump, fmt.Sprintf("%#x", firstHead), fmt.Sprintf("%010d", tail)).CombinedOutput()
	want := fmt.Sprintf(`0: redirected put from 03:02.1, 60 bytes at 0x1040 [%x]
1: performed put from 03:02.1, 4 bytes at 0x2000 []
2: performed get from 03:02.1, 8 bytes at 0x2000 [cafe000000000000]
3: refused get from 03:02.1, 4 bytes at 0x1000 []
`, long)
	assert.NoError(t, err)
	assert.Equal(t, want, string(out))

	out, err = exec.Command(program, dump, fmt.Sprint(tail), fmt.Sprint(tail+64)).CombinedOutput()
	assert.Error(t, err, "the unwritten part of the ring")
	assert.Contains(t, string(out), "not a record")
}
