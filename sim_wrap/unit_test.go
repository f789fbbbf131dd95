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

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var toy = sim_wrap.Design{Params: spec.Defaults(), Dir: "testdata/toy", Top: "toy"}

func check(t testing.TB, err error) {
	t.Helper()
	require.NoError(t, err)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

// buildToy uses one variant for every test, as each build is slow.
func buildToy(t *testing.T) *sim_wrap.Simulator {
	sim := must(sim_wrap.Build(t.Context(), toy, sim_wrap.Waves))(t)
	t.Cleanup(func() { check(t, sim.Close()) })
	return sim
}

func start(t *testing.T, sim *sim_wrap.Simulator, o sim_wrap.Options) *sim_wrap.Unit {
	u := must(sim.Start(context.Background(), o))(t)
	t.Cleanup(func() { check(t, u.Close()) })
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
	check(t, u.ReadMem(addr, b[:]))
	return b[0]
}

func TestRequestsReachMemoryAndComeBack(t *testing.T) {
	sim := buildToy(t)
	for seed := range uint64(20) {
		u := start(t, sim, sim_wrap.Options{Seed: seed, Stalls: seed%2 == 1, RandomLatency: seed%4 > 1})
		check(t, u.WriteMem(0x2000, bytes.Repeat([]byte{7}, 32)))
		check(t, u.FailMem(dut.PageFailure(0x3000)))
		for _, tlp := range [][]byte{put(0x1000, 0, 9), put(0x3000, 0, 5), get(0x1000, 1), get(0x2000, 2), get(0x3000, 3)} {
			check(t, u.Send(tlp))
		}
		out := must(u.Settle())(t)
		if len(out.Completions) != 3 || out.Completions[0].TLP[43] != 9 || out.Completions[1].TLP[12] != 7 || len(out.Completions[2].TLP) != 12 {
			t.Fatalf("seed %d: completions %x", seed, out.Completions)
		}
		if w := out.Writes; len(w) != 1 || w[0].Addr != 0x1000 || w[0].Size != 32 || w[0].Cycle >= out.Cycle {
			t.Fatalf("seed %d: writes %v, quiet at %d", seed, w, out.Cycle)
		}
		if out = must(u.Settle())(t); len(out.Completions)+len(out.Writes) > 0 {
			t.Fatalf("seed %d: a second Settle repeats %v", seed, out)
		}
		check(t, u.HealMem())
		check(t, u.Send(put(0x3020, 0, 6)))
		check(t, u.WriteMem(0x3021, []byte{8})) // after the put, which the mirror has not yet heard of
		if got := []byte{peek(t, u, 0x3000), peek(t, u, 0x3020), peek(t, u, 0x3021)}; !bytes.Equal(got, []byte{0, 6, 8}) {
			t.Fatalf("seed %d: memory holds %v", seed, got)
		}
		check(t, u.WriteReg(0, 8, 0x1111_2222_3333_4444))
		check(t, u.WriteReg(4, 4, 0x5555_6666))
		if lo, all := must(u.ReadReg(0, 4))(t), must(u.ReadReg(0, 8))(t); lo != 0x3333_4444 || all != 0x5555_6666_3333_4444 {
			t.Fatalf("seed %d: the register reads %#x and %#x", seed, lo, all)
		}
		check(t, u.Close())
	}
}

func TestSeedDecidesTheRun(t *testing.T) {
	sim := buildToy(t)
	run := func(seed uint64) (unreset uint64, events []sim_wrap.Event) {
		u := start(t, sim, sim_wrap.Options{Seed: seed, Stalls: true, RandomLatency: true,
			Trace: func(e sim_wrap.Event) { events = append(events, e) }})
		defer u.Close() // the next run gets this one's process
		for i := range 100 {
			check(t, u.Send(put(uint32(32*i), 0, 1)))
		}
		unreset = must(u.ReadReg(0, 8))(t)
		return unreset, events
	}
	state1, first := run(1)
	state2, other := run(2)
	state3, again := run(1)
	if diff := cmp.Diff(first, again); diff != "" || state1 != state3 || len(first) != 5*100+2 {
		t.Errorf("one seed gave states %#x and %#x, %d events, and this difference:\n%s", state1, state3, len(first), diff)
	}
	if state1 == state2 || cmp.Equal(first, other) {
		t.Error("two seeds gave the same state or the same timing")
	}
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
			check(t, u.Send(put(0, 0, 0)))
			before := must(u.Settle())(t).Cycle
			check(t, u.Send(c.tlp))
			_, err := u.Settle()
			f, ok := errors.AsType[*sim_wrap.Failure](err)
			if !ok || f.Rule != c.rule || !strings.Contains(f.Detail, c.detail) || f.Cycle < before {
				t.Fatalf("after cycle %d got %v, want %s with %q", before, err, c.rule, c.detail)
			}
			if again := u.WriteReg(0, 4, 0); again != err {
				t.Errorf("the next call returned %v", again)
			}
		})
	}
}

func TestRacingHostDoesNotWait(t *testing.T) {
	u := start(t, buildToy(t), sim_wrap.Options{Latency: 50})
	race := u.Racing()
	check(t, race.Send(put(0, 0, 1)))
	check(t, race.Send(put(32, 0, 2)))
	check(t, race.Advance(40))
	check(t, race.WriteReg(0, 4, 1))
	if peek(t, race, 0) != 0 {
		t.Error("the put landed before memory's latency had passed")
	}
	check(t, race.Advance(40))
	check(t, race.Reset())
	if a, b := peek(t, u, 0), peek(t, u, 32); a != 1 || b != 0 {
		t.Errorf("memory holds %d and %d; the reset should have lost only the second put", a, b)
	}
}

func TestCancellingIsNotAFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	u := must(buildToy(t).Start(ctx, sim_wrap.Options{}))(t)
	defer u.Close()
	check(t, u.Advance(1<<60))
	go cancel()
	if _, err := u.Settle(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWavesCoverTheWindow(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a wave.vcd")
	u := start(t, buildToy(t), sim_wrap.Options{Waves: sim_wrap.Window{File: file, From: 20, To: 29}})
	check(t, u.Advance(100))
	check(t, u.Close())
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
	check(t, u.Send(put(0x40, 0, 3)))
	must(u.Settle())(t)
	if took := must(u.Replay())(t); took <= 0 {
		t.Errorf("the replay took %v", took)
	}
	if _, err := start(t, sim, sim_wrap.Options{}).Replay(); err == nil {
		t.Error("a unit that recorded nothing was replayed")
	}
}

func TestBadOptionsAreNotFailures(t *testing.T) {
	sim := buildToy(t)
	for _, o := range []sim_wrap.Options{
		{Latency: -1},
		{CoverageFile: filepath.Join(t.TempDir(), "coverage.dat")},
		{Waves: sim_wrap.Window{File: filepath.Join(t.TempDir(), "no folder", "a.vcd")}},
	} {
		_, err := sim.Start(t.Context(), o)
		if _, failure := errors.AsType[*sim_wrap.Failure](err); err == nil || failure {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}
