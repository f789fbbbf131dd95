package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aakit/aakit/internal/outside"
	"github.com/aakit/aakit/spec"
)

// bugRegister is an unlisted offset. A vector writes there to switch a planted
// bug on, so that one build serves all of them, and the model takes no notice.
const bugRegister = 0x4000

// plantedLogic stands between the ports and the generated unit, whose own
// signals end in _unit where they are tampered with.
const plantedLogic = `
  reg [7:0]  bug;
  reg [55:0] rare;    // the address that a rare bug waits for, written above the bug's number
  reg        chosen;  // the register write under way is to the bug register
  reg [63:0] written;
  reg        armed;   // the hang has begun
  always @(posedge clk) begin
    if (s_axil_awvalid && s_axil_awready) chosen <= s_axil_awaddr == 23'h4000;
    if (s_axil_wvalid && s_axil_wready) written <= s_axil_wdata;
    if (s_axil_bvalid && s_axil_bready && chosen) {rare, bug} <= written;
    if (bug == 4 && rx_req_tlp_valid && rx_req_tlp_ready) armed <= 1;
    if (rst) {bug, chosen, armed} <= 0;
  end

  wire is_header = m_axi_wdata_unit[63:0] == (bug == 5 ? {8'd0, rare} : 64'h2000);
  wire is_put    = m_axi_wstrb_unit == 32'h0000ff00;
  wire lose      = bug == 2 && tx_cpl_tlp_hdr[47:40] == 8'd1;
  assign m_axi_wdata      = m_axi_wdata_unit ^ ({255'd0, (bug == 1 || bug == 5) && is_header} << 177);  // DOMAIN
  assign tx_cpl_tlp_valid = tx_cpl_tlp_valid_unit && !lose;
  assign m_axi_wstrb      = bug == 3 && is_put ? 32'h000fff00 : m_axi_wstrb_unit;
  assign quiet            = quiet_unit && !armed;

  // Bugs that only a race can show: none does harm to a unit that is otherwise quiet.
  wire lose_arm = bug == 6 && m_axi_bvalid && s_axil_wstrb == 8'h0f && s_axil_wdata[31:0] == 32'd1;
  wire miss_iva = bug == 7 && !quiet_unit && rx_req_tlp_valid && s_axil_awvalid && s_axil_awaddr == 23'hf0;
  assign s_axil_wdata_unit = s_axil_wdata ^ {32'd0, miss_iva, 30'd0, lose_arm};
  assign m_axi_bresp_unit  = bug == 8 ? 2'b01 : m_axi_bresp;  // no reservation is ever lost
`

const firstLog = ".g_many.u_words.u_ram.words[0]" // of an aa_log_table

// Number 10 is no bug. It sets the counters that no stimulus can take to their wrap to all ones.
var woundUp = []struct{ file, increment, counter string }{
	{"aa_counters.v", "count_q + 1'b1;", "count_q"},
	{"aa_counters.v", "before_q <= 0;", "before_q"},
	{"aa_log_claim.v", "if (rst) starts_q <= 1'b0;", "{u_seqs.u_table" + firstLog + ", u_drops.u_table" + firstLog + ", u_shown_drops" + firstLog + "}"},
}

// planted returns a folder of RTL whose top module is wrapped in plantedLogic. Its tests
// all pass --quick, so that they share one build.
func planted(t *testing.T) string {
	t.Helper()
	dir := generated(t)
	for _, w := range woundUp {
		replaceIn(t, filepath.Join(dir, w.file), w.increment,
			fmt.Sprintf("%s else if (%s.bug == 10) %s <= ~0;", w.increment, spec.TopModule, w.counter))
	}
	var ports, wires, connections []string
	for _, group := range spec.Defaults().Ports() {
		for _, p := range group.Ports {
			direction, net := map[bool]string{false: "input", true: "output"}[p.Output], p.Name
			if strings.Contains(plantedLogic, " "+p.Name+"_unit") {
				net += "_unit"
				wires = append(wires, fmt.Sprintf("  wire [%d:0] %s;\n", p.Width-1, net))
			}
			ports = append(ports, fmt.Sprintf("%s wire [%d:0] %s", direction, p.Width-1, p.Name))
			connections = append(connections, fmt.Sprintf(".%s(%s)", p.Name, net))
		}
	}
	path := filepath.Join(dir, spec.TopModule+".v")
	top := textOf(t, path)
	text := strings.Replace(top, "module "+spec.TopModule, "module generated_unit", 1) +
		fmt.Sprintf("module %s (%s);\n%s  generated_unit unit (%s);\n%sendmodule\n",
			spec.TopModule, strings.Join(ports, ", "), strings.Join(wires, ""), strings.Join(connections, ", "), plantedLogic)
	put(t, path, text)
	return dir
}

// tourWithBug switches a bug on in place of a comment, so that no line moves.
func tourWithBug(t *testing.T, bug int) string {
	return saved(t, "tour.vec", strings.Replace(tourVector(t), "# A put and a get", fmt.Sprintf("reg.write %#x 4 %d #", bugRegister, bug), 1))
}

func TestPlantedBugsFailVerify(t *testing.T) {
	dir := planted(t)
	aakit(t, "", "verify", "--rtl", dir, "--quick", tourWithBug(t, 0)).want(t, exitOK, "1 passed")

	for i, bug := range []struct {
		name string
		want []string
	}{
		{"wrong record field", []string{"tour.vec:22: request 3 (MWr from 01:00.0, 8 bytes at 0x2000): record 0 of log 0: DOMAIN differs", "model:     DOMAIN 0x1", "rtl:       DOMAIN 0x3 at cycle"}},
		{"lost completion", []string{"tour.vec:21: request 2 (MRd from 01:00.0, tag 1, 8 bytes at 0x1008): a completion is missing"}},
		{"stray write", []string{"stray write of 4 bytes to memory at 0x10010", "requests 1 to 4"}},
		{"hang", []string{"tour.vec:23: ", "hang", "at cycle"}},
	} {
		t.Run(bug.name, func(t *testing.T) {
			file := tourWithBug(t, i+1)
			aakit(t, "", "verify", "--rtl", dir, "--quick", file).want(t, exitCheckFailed, append(bug.want, "--waves")...)

			filled := t.TempDir()
			aakit(t, "", "vectors", "-o", filled, file).want(t, exitOK)
			if bug.name != "stray write" { // which may leave memory as it was, where no expectation can see it
				aakit(t, "", "run", filepath.Join(filled, "tour.vec"), "--rtl", dir, "--quick").want(t, exitCheckFailed, "FAIL on the RTL")
			}
		})
	}
}

// generatedWithBug returns a folder of RTL, and the file of it in which wrong stands in place of right.
func generatedWithBug(t *testing.T, name, right, wrong string) (dir, file string) {
	t.Helper()
	dir = generated(t)
	file = filepath.Join(dir, name)
	replaceIn(t, file, right, wrong)
	return dir, file
}

// Icarus is done with so short a case before Verilator would have built it.
func TestAFlushComparisonThatIgnoresTheWrapFails(t *testing.T) {
	dir, _ := generatedWithBug(t, "aa_slot.v", "reached = !past_mark[`AA_COUNT_BITS-1]", "reached = event_i[`AA_LOG_EVENT_COUNT] >= mark_q")
	aakit(t, "", "verify", "--rtl", dir, "--sim", "icarus", "--timing", "steady", "wraps/flush-parked").
		want(t, exitCheckFailed, "FAIL  wraps/flush-parked", "order-flush")
}

func TestAJoinedFetchThatIsNotReplayedFails(t *testing.T) {
	dir, _ := generatedWithBug(t, "aa_context.v", "_REPLAY] = !fetches && !good_q", "_REPLAY] = 1'b0")
	aakit(t, "", "verify", "--rtl", dir, "--sim", "icarus", "probes/mended-among-fetches").want(t, exitCheckFailed, "ends with UR, not SC")
}

func TestCountersWrapOnTheRTL(t *testing.T) {
	dir := planted(t)
	aakit(t, "", "run", "--rtl", dir, "--quick", filepath.Join(outside.Root(t), "model", "testdata", "wraps.vec")).want(t, exitOK, "PASS")
}
