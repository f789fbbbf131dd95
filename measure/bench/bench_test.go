package bench

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
	"github.com/aakit/aakit/verif"
)

func config(t *testing.T, only ...string) Config {
	rtl := verif.GeneratedRTL(rtlgen.Options{Params: spec.Defaults()})
	t.Cleanup(func() { rtl.Close() })
	return Config{RTL: rtl, Requests: 1000, Latency: TargetLatency, Bursts: TargetBursts, Only: only}
}

func run(t *testing.T, c Config) []Figure {
	t.Helper()
	figures, err := Run(t.Context(), c)
	require.NoError(t, err)
	return figures
}

// These figures are counts of cycles, so unlike the timed ones they can be a test.
func TestRTLMeetsItsTargets(t *testing.T) {
	c := config(t, rtlGroup)
	c.Requests = 3000
	figures := run(t, c)
	for _, f := range figures {
		if f.Missed() || f.Value <= 0 {
			t.Errorf("%s is %g, but should be %s %g", f.Name, f.Value, f.Target.Relation, f.Target.Bound)
		}
	}
	if len(figures) != 9 {
		t.Errorf("got %d figures", len(figures))
	}
}

func TestFewBurstsBoundThroughput(t *testing.T) {
	c := config(t, "put8_per_cycle")
	c.Bursts = 16
	if got, want := run(t, c)[0].Value, 16.0/TargetLatency; math.Abs(got-want) > 0.01 || c.judged() {
		t.Errorf("%g puts a cycle, where Little's law gives %g", got, want)
	}
}

func TestHarnessRatioHasBothRates(t *testing.T) {
	c := config(t, "harness_ratio")
	c.Requests = minRequests
	if f := run(t, c); len(f) != 3 || f[2].Value <= 0 || f[0].Value != f[1].Value/f[2].Value {
		t.Errorf("got %v", f)
	}
}

func TestWindowLiesBetweenTwoRequests(t *testing.T) {
	c := counter{window: window{requests: 10}}
	for cycle := range uint64(4 * (warmUp + 20)) {
		c.observe(sim_wrap.Event{Channel: "rx_req", Cycle: cycle, First: cycle%4 == 0, Bytes: 32})
		c.observe(sim_wrap.Event{Channel: "w", Cycle: cycle, Bytes: int(cycle % 2)})
	}
	if c.cyclesEach() != 4 || c.writeUse() != 0.5 || c.completionUse() != 0 {
		t.Errorf("got %+v", c.window)
	}
}

// spoiled changes the last byte of the header or payload of one request.
type spoiled struct {
	dut.Unit
	countdown int
}

func (s *spoiled) Send(tlp []byte) error {
	if s.countdown--; s.countdown == 0 {
		tlp[len(tlp)-1] ^= 0x40
	}
	return s.Unit.Send(tlp)
}

func TestWrongResultsAreCaught(t *testing.T) {
	for want, a := range map[string]area{
		"page at 0x1000000000 differ at byte 191": {pages: 1, rights: plain},
		"records of log 0 differ at byte 287":     {pages: 1, rights: redirected},
		"completions with tag 0x2 differ":         {pages: 1, rights: plain, get: true},
	} {
		run := func() (err error) {
			defer rig.Catch(&err)
			s := newSide(&spoiled{rig.Value(model.New(spec.Defaults())), 3}, workload{size: 64, areas: []area{a}})
			s.sendUpTo(10)
			s.finish()
			return nil
		}
		if err := run(); !errors.Is(err, ErrWrong) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadConfigs(t *testing.T) {
	small := spec.Defaults()
	small.MaxPayload = 128
	for want, spoil := range map[string]func(*Config){
		`no figure "put9"`:      func(c *Config) { c.Only = []string{"put9"} },
		"requests is 0":         func(c *Config) { c.Requests = 0 },
		"latency is 0":          func(c *Config) { c.Latency = 0 },
		"takes 0 bursts":        func(c *Config) { c.Bursts = 0 },
		"payloads of 256 bytes": func(c *Config) { c.RTL = verif.GeneratedRTL(rtlgen.Options{Params: small}) },
	} {
		c := config(t, "put256_bus_use")
		spoil(&c)
		if _, err := Run(t.Context(), c); errors.Is(err, ErrWrong) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRatesAndPlot(t *testing.T) {
	p := point{"plain put", 256, 32}
	if p.gbps(500) != 128 || p.clockMHz(400) != 1562.5 || math.Round(pcieLinks[2].gbps(256)) != 230 {
		t.Errorf("got %g Gb/s, %g MHz and a wire rate of %g", p.gbps(500), p.clockMHz(400), pcieLinks[2].gbps(256))
	}
	svg, err := plot([]point{{"plain put", 128, 30}, p}, 256, 500, "a note")
	for _, label := range []string{"500 MHz", "plain put", "Gen3 x16", "Gen4 x16", "a note"} {
		if err != nil || !bytes.Contains(svg, []byte(label)) {
			t.Errorf("the plot lacks %q (%v)", label, err)
		}
	}
}
