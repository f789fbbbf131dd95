package sim_wrap_test

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/sim_wrap"
)

// toyOnIcarus builds the toy with pairs of texts replaced.
func toyOnIcarus(t *testing.T, edits ...string) (*sim_wrap.Simulator, error) {
	edits = append(edits, "string bug;", "reg [127:0] bug;", "always_ff", "always")
	sim, err := sim_wrap.Build(t.Context(), editedToy(t, edits...), sim_wrap.Icarus)
	if err == nil {
		t.Cleanup(func() { sim.Close() })
	}
	return sim, err
}

func TestIcarusJudgesOnlyBitsWithMeaning(t *testing.T) {
	for _, c := range []struct {
		name, bug, rule, want string
		edits                 []string
	}{
		{name: "X while not valid"},
		{name: "X without a strobe", edits: []string{"{data, {35{1'b1}}}", "{8'hx, data[247:0], 1'b0, {34{1'b1}}}"}},
		{name: "X with a strobe", edits: []string{"{data, {35{1'b1}}}", "{data[255:16], 8'hx, data[7:0], {35{1'b1}}}"},
			rule: "unknown", want: "m_axi_wdata is X or Z in the bits 0xff00"},
		{name: "X in a completion", edits: []string{"{data, {8{!failed}}", "{data[255:1], 1'bx, {8{!failed}}"},
			rule: "unknown", want: "tx_cpl_tlp_data is X or Z in the bits 0x1"},
		{name: "no reset", edits: []string{"{busy, posted_done, m_axi_awvalid,", "{posted_done, m_axi_awvalid,"},
			rule: "unknown", want: "cycle 4: unknown: rx_req_tlp_ready is X or Z"},
		{name: "no driver", edits: []string{"{96'd0, ring}", "{96'd0, 1'bz}"}, rule: "unknown", want: "cycle 4: unknown: irq_valid is X or Z"},
		{name: "finish", bug: "finish", rule: "stopped", want: "$finish"},
		{name: "assertion", bug: "assert", rule: "stopped", want: "planted"},
		{name: "endless loop", bug: "oscillate", rule: "hang", want: "endless loop"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := start(t, must(toyOnIcarus(t, c.edits...))(t), sim_wrap.Options{Seed: 1, Stalls: true, Plusargs: []string{"+bug=" + c.bug}})
			err := cmp.Or(u.Send(put(0x1000, 0xBB, 7)), u.Send(get(0x1000, 1)))
			out, settled := u.Settle()
			err = cmp.Or(err, settled)
			if c.rule == "" {
				require.NoError(t, err)
				if len(out.Completions) != 1 || out.Completions[0].TLP[12] != 7 {
					t.Errorf("the get returned %v", out.Completions)
				}
			} else if f, ok := errors.AsType[*sim_wrap.Failure](err); !ok || f.Rule != c.rule || !strings.Contains(f.Error(), c.want) {
				t.Errorf("got %v, want the rule %s and %q", err, c.rule, c.want)
			}
		})
	}
}

func TestIcarusRecordsTheWindow(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mes ondes é")
	u := start(t, must(toyOnIcarus(t))(t), sim_wrap.Options{Waves: sim_wrap.Window{File: file, From: 10, To: 20}})
	require.NoError(t, cmp.Or(u.Advance(40), u.Close()))
	text := string(must(os.ReadFile(file))(t))
	for part, want := range map[string]bool{" busy ": true, "#95000\n": false, "#105000\n": true, "#205000\n": true, "#215000\n": false} {
		assert.Equal(t, want, strings.Contains(text, part), "whether the waveform has %q", part)
	}
}

func TestIcarusNamesBadRTL(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"busy, failed;", "busy failed;", "my toy.sv:47: syntax error"},
		{"[31:0]  irq_data", "[15:0]  irq_data", "port irq_data of module toy is an output of width 16"},
		{"clk, rst,", "clk, rst, scan,", "has an input scan"},
		{"irq_ready,", "irq_taken,", "irq_ready"},
	} {
		_, err := toyOnIcarus(t, c.old, c.new)
		assert.ErrorContains(t, err, c.want)
	}
}
