package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// smallStudies are quick runs of each study, which between them use every kind of access.
var smallStudies = map[string][]string{
	"hashtable":   {"--nodes", "3", "--ops", "16", "--collision-rate", "0.5"},
	"get-logging": {"--nodes", "2", "--ops", "4"},
	"sort":        {"--nodes", "2", "--ops", "100"},
	"checkpoint":  {"--nodes", "2", "--ops", "10", "--variant", "AA-Pages"},
	"nic":         {"--ops", "2", "--variant", "host"},
	"vgas":        {"--nodes", "3", "--ops", "80", "--variant", "forward"},
	"paging":      {"--nodes", "2", "--ops", "2", "--variant", "aa,drop"},
}

func TestEachStudyWritesATableAndAPlot(t *testing.T) {
	for name, args := range smallStudies {
		dir := filepath.Join(t.TempDir(), "new folder")
		printed := aakit(t, "", append([]string{"study", name, "-o", dir}, args...)...).want(t, exitOK).stdout
		text, _ := os.ReadFile(filepath.Join(dir, name+".csv"))
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil || len(rows) < 2 {
			t.Fatalf("%s.csv has %d rows: %v", name, len(rows), err)
		}
		for i, line := range strings.Split(printed, "\n")[1:][:len(rows)] {
			clock := "1000"
			if i == 0 {
				clock = "unit.clock_mhz"
			}
			if !slices.Equal(append(strings.Fields(line), clock), rows[i]) {
				t.Errorf("%s printed %q, but wrote %q", name, line, rows[i])
			}
		}
		svg, _ := os.ReadFile(filepath.Join(dir, name+".svg"))
		if !strings.Contains(string(svg), ">"+rows[1][0]+"</text>") {
			t.Errorf("%s.svg has no line for %s", name, rows[1][0])
		}
		if assumed := "Assumed: unit.clock_mhz=1000"; !strings.Contains(printed, assumed) || !strings.Contains(string(svg), assumed) {
			t.Errorf("the tables or the plot of %s do not state the clock", name)
		}
		if name == "hashtable" && !strings.Contains(string(text), "variant,nodes,collision_rate,remote_ops_per_insert,inserts_per_s,") ||
			name == "hashtable" && !strings.Contains(string(text), "\nrma,3,0.5,2.5,") {
			t.Errorf("hashtable.csv:\n%s", text)
		}
	}
}

// A run that passes has the reference's contents. Equal times show besides that
// the RTL walked, waited and interrupted just where the model did.
func TestAStudyIsTheSameWithANodeOnTheRTL(t *testing.T) {
	for name, node := range map[string]string{"hashtable": "1", "get-logging": "1", "vgas": "1", "paging": "0"} {
		var reports [2]any
		for i, more := range [][]string{nil, {"--rtl-node", node}} {
			out := aakit(t, "", slices.Concat([]string{"study", name, "--json"}, smallStudies[name], more)...).want(t, exitOK).stdout
			must(t, json.Unmarshal([]byte(out), &reports[i]))
		}
		if diff := cmp.Diff(reports[0], reports[1]); diff != "" {
			t.Errorf("%s (-model +RTL):\n%s", name, diff)
		}
	}
}

func TestStudyTakesItsOwnCostsAndTheExamples(t *testing.T) {
	own := filepath.Join(t.TempDir(), "own.toml")
	must(t, os.WriteFile(own, []byte(aakit(t, "", "study", "--print-costs").want(t, exitOK).stdout), 0o666))
	run := func(more ...string) string {
		return aakit(t, "", slices.Concat([]string{"study", "sort", "--variant", "aa"}, smallStudies["sort"], more)...).want(t, exitOK).stdout
	}
	defaults := run()
	if run("--costs", own) != defaults {
		t.Error("the printed costs are not the defaults")
	}
	examples, _ := filepath.Glob("../../examples/cluster/*.toml")
	if len(examples) == 0 {
		t.Fatal("no example was found")
	}
	for _, example := range examples {
		if run("--costs", example) == defaults {
			t.Errorf("%s changes nothing", example)
		}
	}
}

func TestStudyRefusesBadInputAndWritesNothing(t *testing.T) {
	for args, message := range map[string]string{
		"":                                  "name a study: hashtable,",
		"hash":                              `no study "hash"; the studies are hashtable,`,
		"hashtable --variant rdma":          `no variant "rdma"; it has aa-int,`,
		"hashtable --nodes 1,8":             "2 to 4096 nodes",
		"hashtable --nodes 1024 --ops 5000": "1 to 4096 operations",
		"hashtable --ops 0":                 "at least 1",
		"hashtable --collision-rate 25":     "from 0 to 0.95, not 25",
		"hashtable --rtl-node 2":            "nodes 0 to 1",
		"hashtable --set logs=0":            "no log 0 in a unit with logs = 0",
		"vgas --set logs=0":                 "no log 0 in a unit with logs = 0",
		"vgas --nodes 129":                  "2 to 128 nodes",
		"paging --set logs=0":               "no log 0 in a unit with logs = 0",
		"nic -o study.go/out":               "part of that path is a file",
		"--print-costs --json":              "[json print-costs] were all set",
		"nic --nodes 4":                     "takes no node counts",
		"nic --costs missing.toml":          "missing.toml",
		"nic --rtl somewhere":               "need --rtl-node",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		aakit(t, "", append([]string{"study", "-o", dir}, strings.Fields(args)...)...).want(t, exitBadInput, message)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("study %s made its folder", args)
		}
	}
}

// The RTL answers flushes that are released together in another order than the model.
func TestTheOrderOfAUnitsCompletionsChangesNoTime(t *testing.T) {
	args := []string{"study", "paging", "--nodes", "8", "--ops", "16", "--variant", "aa"}
	model := aakit(t, "", args...).want(t, exitOK).stdout
	if diff := cmp.Diff(model, aakit(t, "", append(args, "--rtl-node", "0")...).want(t, exitOK).stdout); diff != "" {
		t.Errorf("(-model +RTL):\n%s", diff)
	}
}
