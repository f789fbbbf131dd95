package cluster_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
)

func TestAGetTakesTheSumOfItsPath(t *testing.T) {
	c, r := cluster.DefaultCosts(), newRig(t, 2)
	r.expose(0, page, cluster.Plain)
	get := func(p *cluster.Proc) error { return p.Get(0, 0, word(0)) }
	cold, warm := r.do(1, get), r.do(1, get)
	oneWay := 2*c.PCIe.LatencyNS + 2*(c.NIC.LatencyNS+c.NIC.PacketNS) + c.Network.LatencyNS + c.Memory.LatencyNS
	const serialising = 15 // the few bytes, on six links and ports
	assert.InDelta(t, c.CPU.PostNS+2*oneWay+c.Unit.GetCycles+c.CPU.CompleteNS, warm.Nanoseconds(), serialising, "a get")
	const entries = 2 + 4 // root, context and four levels
	assert.Equal(t, entries*(c.Memory.LatencyNS+c.Unit.WalkCycles), (cold - warm).Nanoseconds(), "its walk")
}

func TestTheNarrowestLinkLimitsAStream(t *testing.T) {
	const size = 4 << 20
	for name, test := range map[string]struct {
		change  func(*cluster.Costs)
		perPage float64
	}{
		"network": {func(*cluster.Costs) {}, (page + 40) / 12.5},
		"PCIe":    {func(c *cluster.Costs) { c.PCIe.GbytePerS = 1 }, page + 8*24},
		"unit":    {func(c *cluster.Costs) { c.Unit.ClockMHz, c.Unit.BeatCycles = 100, 1 }, page / 32 * 10},
		"NIC":     {func(c *cluster.Costs) { c.NIC.Processing = cluster.Programmable }, 400},
		"kernel":  {func(c *cluster.Costs) { c.NIC.Processing = cluster.OnHost }, 2000 + 2*page/10},
	} {
		r := newRig(t, 3, func(c *cluster.Config) { test.change(&c.Costs) })
		require.NoError(t, r.Node(0).Map(cluster.Mapping{Size: size, HugePages: true, Rights: cluster.Plain}))
		elapsed, err := r.RunAll(t.Context(), func(p *cluster.Proc) error {
			if p.Node().ID() != 0 { // two senders share the target's links
				p.Put(0, 0, make([]byte, size/2))
				p.Drain()
			}
			return nil
		})
		require.NoError(t, err)
		assert.InDelta(t, test.perPage, (elapsed / (size / page)).Nanoseconds(), test.perPage/50, "a page through a narrow %s", name)
	}
}

func TestOnlyAnInterruptTakesTimeFromTheApplication(t *testing.T) {
	const computing, handling = 100 * cluster.Microsecond, 10 * cluster.Microsecond
	c := cluster.DefaultCosts()
	called := map[cluster.Wake]cluster.Time{}
	for name, wake := range wakes {
		r := newRig(t, 2)
		require.NoError(t, r.Node(0).Handle(0, cluster.Handler{Wake: wake, Func: func(p *cluster.Proc, _ *cluster.Access) error {
			called[wake] = p.Now()
			p.Compute(handling)
			return nil
		}}))
		r.expose(0, page, cluster.Redirect)
		r.Node(1).Go(func(p *cluster.Proc) error { p.Put(0, 0, word(1)); return nil })
		delay := r.do(0, func(p *cluster.Proc) error { p.Compute(computing); return nil }) - computing
		want := 0.0
		if wake == cluster.Interrupt {
			want = handling.Nanoseconds() + c.CPU.InterruptNS + 2*c.Memory.CacheNS + c.CPU.DispatchNS + 2*c.CPU.RegisterNS
		}
		assert.InDelta(t, want, delay.Nanoseconds(), 1, "the application's delay with %s", name)
	}
	assert.Equal(t, c.CPU.InterruptNS, (called[cluster.Interrupt] - called[cluster.Poll]).Nanoseconds(), "an interrupt, beyond polling")
	assert.Equal(t, c.Memory.LatencyNS+c.Memory.CacheNS-2*c.Memory.ScratchpadNS, (called[cluster.Poll] - called[cluster.Scratchpad]).Nanoseconds(), "polling, beyond a scratchpad")
}

func TestEveryDefaultCostNamesItsOrigin(t *testing.T) {
	for line := range strings.Lines(cluster.DefaultCostsTOML()) {
		if setting, comment, _ := strings.Cut(line, "#"); strings.Contains(setting, "=") {
			assert.Regexp(t, `assumed|\[[124]\]|RTL|Gen3`, comment, "no origin: %s", line)
		}
	}
}

func TestReadCosts(t *testing.T) {
	read := func(text string) (cluster.Costs, error) {
		path := filepath.Join(t.TempDir(), "costs.toml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		return cluster.ReadCosts(path)
	}
	want := cluster.DefaultCosts()
	want.NIC.Processing, want.NIC.LatencyNS = cluster.OnHost, 7
	got, err := read("\ufeff[nic]\r\n\r\n\tprocessing = 'Host'\r\nlatency_ns = 7\r\n")
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for text, message := range map[string]string{
		"[nic]\nlatency = 1":             `costs.toml:2: unknown key "nic.latency"`,
		"[nic]\n\nlatency_ns = -1":       "costs.toml:3: nic.latency_ns is -1, but must be from 0 to 1000000",
		"[nic]\nlatency_ns = nan":        "costs.toml:2: nic.latency_ns is NaN",
		"[nic]\nqueue_depth = 0":         "costs.toml:2: nic.queue_depth is 0, but must be from 1",
		"[nic]\nprocessing = 'magic'":    `costs.toml:2: nic.processing is "magic"`,
		"[network]\ngbit_per_s = 'fast'": "costs.toml:2:",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, message)
	}
}

func TestAFetchedPayloadHoldsUpOnlyItsOwnTarget(t *testing.T) {
	c := cluster.DefaultCosts()
	r := newRig(t, 3, func(c *cluster.Config) {
		c.Setup = func(n *cluster.Node) error { return n.Map(cluster.Mapping{Size: page, Rights: cluster.Plain}) }
	})
	getAfterPut := func(putTo int) cluster.Time {
		return r.do(1, func(p *cluster.Proc) error {
			p.Put(putTo, 0, pattern(c.NIC.InlineBytes+1))
			return p.Get(0, 0, word(0))
		})
	}
	getAfterPut(0) // fills the unit's caches
	same, other := getAfterPut(0), getAfterPut(2)
	assert.GreaterOrEqual(t, (same - other).Nanoseconds(), 2*c.PCIe.LatencyNS+c.Memory.LatencyNS-c.CPU.PostNS)
}

func TestAtomicsTakeTheUnitOneAtATime(t *testing.T) {
	const threads, each = 32, 50
	c, r := cluster.DefaultCosts(), newRig(t, 3)
	r.expose(0, page, cluster.Plain)
	elapsed, err := r.RunAll(t.Context(), func(p *cluster.Proc) error {
		p.Parallel(threads, func(p *cluster.Proc, _ int) (err error) {
			for i := 0; err == nil && i < each; i++ {
				_, err = p.FetchAdd(0, 0, 1)
			}
			return err
		})
		return nil
	})
	require.NoError(t, err)
	assert.InDelta(t, 2*c.Memory.LatencyNS+c.Unit.AtomicGapCycles, (elapsed / (3 * threads * each)).Nanoseconds(), 1, "each atomic of a stream")
}
