package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBenchPrintsItsFiguresByName(t *testing.T) {
	got := decodeJSON[jsonObject](t, aakit(t, "", "bench", "--only", "put8_per_cycle", "--requests", "100", "--json").want(t, exitOK).stdout)
	want := jsonObject{
		"put8_per_cycle": 1.0, "params": "defaults", "requests": 100.0, "latency": 100.0, "bursts": 256.0,
		"clock_mhz": 250.0, "memory_ns": 400.0, "handler_cycles": 256.0,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBenchStatesItsAssumptions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.svg")
	aakit(t, "", "bench", "--only", "put8_per_cycle", "--requests", "100", "--svg", path).
		want(t, exitOK, "assumed to be 250 MHz", "100 cycles (400 ns)", "every 256 cycles", "Gb/s at 250 MHz")
	if svg, err := os.ReadFile(path); err != nil || !strings.Contains(string(svg), "250 MHz") || !strings.Contains(string(svg), "(400 ns)") {
		t.Errorf("the plot lacks its assumptions (%v)", err)
	}
}

func TestBenchRefusesAFolderForItsPlot(t *testing.T) {
	aakit(t, "", "bench", "--svg", t.TempDir()).want(t, exitBadInput, "that is a folder, not a file")
}
