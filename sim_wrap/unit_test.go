package sim_wrap_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var toy = sim_wrap.Design{Params: spec.Defaults(), Dir: "testdata/toy", Top: "toy"}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// buildToy uses one variant for every test, as each build is slow.
func buildToy(t *testing.T) *sim_wrap.Simulator {
	sim := must(sim_wrap.Build(t.Context(), toy, sim_wrap.Waves))(t)
	t.Cleanup(func() { require.NoError(t, sim.Close()) })
	return sim
}

func start(t *testing.T, sim *sim_wrap.Simulator, o sim_wrap.Options) *sim_wrap.Unit {
	u := must(sim.Start(context.Background(), o))(t)
	t.Cleanup(func() { require.NoError(t, u.Close()) })
	return u
}

func get(addr uint32, tag byte) []byte {
	return binary.BigEndian.AppendUint32([]byte{0x00, 0, 0, 8, 3, 0, tag, 0xFF}, addr)
}

func put(addr uint32, tag, fill byte) []byte {
	return slices.Concat([]byte{0x40}, get(addr, tag)[1:], bytes.Repeat([]byte{fill}, 32))
}

func peek(t *testing.T, u *sim_wrap.Unit, addr uint64) byte {
	var b [1]byte
	require.NoError(t, u.ReadMem(addr, b[:]))
	return b[0]
}

func TestRequestsReachMemoryAndComeBack(t *testing.T) {
	sim := buildToy(t)
	for seed := range uint64(20) {
		u := start(t, sim, sim_wrap.Options{Seed: seed, Stalls: seed%2 == 1, RandomLatency: seed%4 > 1})
		require.NoError(t, u.WriteMem(0x2000, bytes.Repeat([]byte{7}, 32)))
		require.NoError(t, u.FailMem(dut.PageFailure(0x3000)))
		for _, tlp := range [][]byte{put(0x1000, 0, 9), put(0x3000, 0, 5), get(0x1000, 1), get(0x2000, 2), get(0x3000, 3)} {
			require.NoError(t, u.Send(tlp))
		}
		out := must(u.Settle())(t)
		if len(out.Completions) != 3 || out.Completions[0].TLP[43] != 9 || out.Completions[1].TLP[12] != 7 || len(out.Completions[2].TLP) != 12 {
			t.Fatalf("seed %d: completions %x", seed, out.Completions)
		}
		if w := out.Writes; len(w) != 1 || w[0].Addr != 0x1000 || w[0].Size != 32 || w[0].Cycle >= out.Cycle {
			t.Fatalf("seed %d: writes %v, quiet at %d", seed, w, out.Cycle)
		}
		out = must(u.Settle())(t)
		require.Zero(t, len(out.Completions)+len(out.Writes), "seed %d: a second Settle repeats %v", seed, out)
		require.NoError(t, u.HealMem())
		require.NoError(t, u.Send(put(0x3020, 0, 6)))
		require.NoError(t, u.WriteMem(0x3021, []byte{8})) // after the put, which the mirror has not yet heard of
		require.Equal(t, []byte{0, 6, 8}, []byte{peek(t, u, 0x3000), peek(t, u, 0x3020), peek(t, u, 0x3021)}, "seed %d", seed)
		require.NoError(t, u.WriteReg(0, 8, 0x1111_2222_3333_4444))
		require.NoError(t, u.WriteReg(4, 4, 0x5555_6666))
		require.Equal(t, uint64(0x3333_4444), must(u.ReadReg(0, 4))(t), "seed %d", seed)
		require.Equal(t, uint64(0x5555_6666_3333_4444), must(u.ReadReg(0, 8))(t), "seed %d", seed)
		require.NoError(t, u.Close())
	}
}

func TestSeedDecidesTheRun(t *testing.T) {
	sim := buildToy(t)
	run := func(seed uint64) (unreset uint64, events []sim_wrap.Event) {
		u := start(t, sim, sim_wrap.Options{Seed: seed, Stalls: true, RandomLatency: true,
			Trace: func(e sim_wrap.Event) { events = append(events, e) }})
		defer u.Close() // the next run gets this one's process
		for i := range 100 {
			require.NoError(t, u.Send(put(uint32(32*i), 0, 1)))
		}
		unreset = must(u.ReadReg(0, 8))(t)
		return unreset, events
	}
	state1, first := run(1)
	state2, other := run(2)
	state3, again := run(1)
	assert.Len(t, first, 5*100+2)
	assert.Equal(t, first, again)
	assert.Equal(t, state1, state3)
	assert.NotEqual(t, first, other)
	assert.NotEqual(t, state1, state2)
}

func TestBrokenRTLIsAFailure(t *testing.T) {
	sim := buildToy(t)
	for _, c := range []struct {
		bug          string
		tlp          []byte
		rule, detail string
	}{
		{"hang", put(0, 0xBB, 0), "hang", "quiet stays low"},
		{"spin", put(0, 0xBB, 0), "hang", "endless loop"},
		{"livelock", get(0, 0xBB), "livelock", "finished nothing"},
		{"oscillate", put(0, 0xBB, 0), "stopped", "converge"},
		{"finish", put(0, 0xBB, 0), "stopped", "$finish"},
		{"assert", put(0, 0xBB, 0), "stopped", "planted"},
		{"quiet", put(0, 0xBB, 0), "quiet", "memory access"},
	} {
		t.Run(c.bug, func(t *testing.T) {
			u := start(t, sim, sim_wrap.Options{Plusargs: []string{"+bug=" + c.bug}})
			require.NoError(t, u.Send(put(0, 0, 0)))
			before := must(u.Settle())(t).Cycle
			require.NoError(t, u.Send(c.tlp))
			_, err := u.Settle()
			f, ok := errors.AsType[*sim_wrap.Failure](err)
			if !ok || f.Rule != c.rule || !strings.Contains(f.Detail, c.detail) || f.Cycle < before {
				t.Fatalf("after cycle %d got %v, want %s with %q", before, err, c.rule, c.detail)
			}
			assert.Same(t, err, u.WriteReg(0, 4, 0), "the next call")
		})
	}
}

func TestRacingHostDoesNotWait(t *testing.T) {
	u := start(t, buildToy(t), sim_wrap.Options{Latency: 50})
	race := u.Racing()
	require.NoError(t, race.Send(put(0, 0, 1)))
	require.NoError(t, race.Send(put(32, 0, 2)))
	require.NoError(t, race.Advance(40))
	require.NoError(t, race.WriteReg(0, 4, 1))
	assert.Zero(t, peek(t, race, 0), "the put landed before memory's latency had passed")
	require.NoError(t, race.Advance(40))
	require.NoError(t, race.Reset())
	assert.Equal(t, []byte{1, 0}, []byte{peek(t, u, 0), peek(t, u, 32)}, "the reset should have lost only the second put")
}

func TestCancellingIsNotAFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	u := must(buildToy(t).Start(ctx, sim_wrap.Options{}))(t)
	defer u.Close()
	require.NoError(t, u.Advance(1<<60))
	go cancel()
	_, err := u.Settle()
	assert.ErrorIs(t, err, context.Canceled)
}

func TestWavesCoverTheWindow(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a wave.vcd")
	u := start(t, buildToy(t), sim_wrap.Options{Waves: sim_wrap.Window{File: file, From: 20, To: 29}})
	require.NoError(t, u.Advance(100))
	require.NoError(t, u.Close())
	var times []string
	text := string(must(os.ReadFile(file))(t))
	for line := range strings.Lines(text) {
		if line[0] == '#' {
			times = append(times, strings.TrimSpace(line))
		}
	}
	if len(times) != 20 || times[0] != "#200000" || times[19] != "#295000" || !strings.Contains(text, "scratch") {
		t.Errorf("the waveform has times %v", times)
	}
}

func TestReplay(t *testing.T) {
	sim := buildToy(t)
	u := start(t, sim, sim_wrap.Options{Record: true, Stalls: true})
	require.NoError(t, u.Send(put(0x40, 0, 3)))
	must(u.Settle())(t)
	assert.Positive(t, must(u.Replay())(t))
	_, err := start(t, sim, sim_wrap.Options{}).Replay()
	assert.Error(t, err, "a unit that recorded nothing was replayed")
}

func TestBadOptionsAreNotFailures(t *testing.T) {
	sim := buildToy(t)
	for _, o := range []sim_wrap.Options{
		{Latency: -1},
		{CoverageFile: filepath.Join(t.TempDir(), "coverage.dat")},
		{Waves: sim_wrap.Window{File: filepath.Join(t.TempDir(), "no folder", "a.vcd")}},
	} {
		_, err := sim.Start(t.Context(), o)
		assert.Error(t, err, "%+v", o)
		assert.NotErrorAs(t, err, new(*sim_wrap.Failure), "%+v", o)
	}
}
