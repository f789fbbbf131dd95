package regress

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/internal/table"
	"github.com/aakit/aakit/internal/version"
	"github.com/aakit/aakit/verif"
)

// NotRun is the status of a case that has no result.
const NotRun verif.Status = "not run"

// Summary is the state of a whole regression.
type Summary struct {
	// OK says that every case has a result, none failed, and some passed on each set.
	OK          bool   `json:"ok"`
	Matrix      string `json:"matrix"`
	Fingerprint string `json:"fingerprint"`
	Aakit       string `json:"aakit"`
	Totals
	Sets   []Set   `json:"sets"`
	Groups []Group `json:"groups"` // the largest first
	Cases  []Case  `json:"cases"`
}

// Totals sums cases up.
type Totals struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	NotRun  int `json:"not_run"`
	// The requests are those of the cases that passed, each counted once
	// although it runs in two timings.
	Requests       int     `json:"requests"`
	RandomRequests int     `json:"random_requests"`
	Cycles         uint64  `json:"cycles"`
	Seconds        float64 `json:"seconds"` // by the clock, summed over the cases
}

// Add counts a case in.
func (t *Totals) Add(c Case) {
	switch c.Status {
	case verif.Pass:
		t.Passed++
		t.Requests += c.Requests
		if c.Random {
			t.RandomRequests += c.Requests
		}
	case verif.Fail:
		t.Failed++
	case verif.Skip:
		t.Skipped++
	default:
		t.NotRun++
	}
	t.Cycles += c.Cycles
	t.Seconds += c.Seconds
}

// Set is a parameter set and its results.
type Set struct {
	Name    string `json:"name"`
	Params  string `json:"params"`
	RTLHash string `json:"rtl_sha256"`
	Origin  string `json:"origin"` // a hash of the RTL that its parameters do not change
	Totals
}

// Case is the result of one case.
type Case struct {
	ID
	verif.Result
	Random  bool    `json:"random,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Group is the failures that share a signature.
type Group struct {
	ID        string `json:"id"`
	Signature string `json:"signature"`
	Cases     []ID   `json:"cases"`
	Example   Case   `json:"example"` // the one that fails after the fewest requests
}

// groupID abbreviates a failure's signature.
func groupID(f *verif.Failure) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(f.Signature())))
}

// Summarize sums up the results that are in the folder now, whichever shards wrote them.
// A run that was cut short by an error is never OK.
func (r *Regression) Summarize(cutShort bool) (*Summary, error) {
	h, err := r.store.read()
	if err != nil {
		return nil, err
	}
	s := &Summary{Matrix: r.file, Fingerprint: r.store.run, Aakit: version.Stamp(), Groups: []Group{}}
	for _, set := range r.matrix.Sets {
		s.Sets = append(s.Sets, Set{Name: set.Name, Params: set.rtl.Params().String(), RTLHash: set.digest, Origin: set.origin})
	}
	for _, e := range r.entries {
		record := h.current[e.ID]
		c := Case{ID: e.ID, Result: record.Result, Random: e.job.IsRandom(), Seconds: record.Seconds}
		c.Status = cmp.Or(c.Status, NotRun)
		if c.Failure != nil {
			c.Reproduce = e.command().Reproduce(e.job, e.Seed, c.Timing)
			s.group(c)
		}
		s.Cases = append(s.Cases, c)
		s.Sets[slices.Index(r.matrix.Sets, e.set)].Add(c)
		s.Add(c)
	}
	slices.SortStableFunc(s.Groups, func(a, b Group) int { return len(b.Cases) - len(a.Cases) })
	s.OK = !cutShort && s.Failed+s.NotRun == 0 && s.Untested() == nil
	return s, nil
}

// Untested returns the names of the parameter sets whose every case was skipped.
func (s *Summary) Untested() (names []string) {
	tested := map[string]bool{}
	for _, c := range s.Cases {
		tested[c.Set] = tested[c.Set] || c.Status != verif.Skip
	}
	for _, set := range s.Sets {
		if ran, hasCases := tested[set.Name]; hasCases && !ran {
			names = append(names, set.Name)
		}
	}
	return names
}

func (s *Summary) group(c Case) {
	id := groupID(c.Failure)
	i := slices.IndexFunc(s.Groups, func(g Group) bool { return g.ID == id })
	if i < 0 {
		i, s.Groups = len(s.Groups), append(s.Groups, Group{ID: id, Signature: c.Failure.Signature(), Example: c})
	}
	g := &s.Groups[i]
	if g.Cases = append(g.Cases, c.ID); c.Requests < g.Example.Requests {
		g.Example = c
	}
}

// SummaryName is the file in the folder of results that Save writes.
const SummaryName = "regress.json"

const maxSummaryBytes = 1 << 30

// Withdraw removes the summary that an earlier run left in a folder of results,
// so that it cannot be taken for that of a run which ends without one.
func Withdraw(dir string) error {
	file := filepath.Join(dir, SummaryName)
	var old struct{ Fingerprint string }
	if text, err := output.ReadBack(file, maxSummaryBytes); err != nil || json.Unmarshal(text, &old) != nil || old.Fingerprint == "" {
		return nil // there is none
	}
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) { // another shard may have been first
		return err
	}
	return nil
}

// Save writes a summary, even if ctx has ended.
func (r *Regression) Save(ctx context.Context, s *Summary) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return output.Write(ctx, r.store.dir, map[string][]byte{SummaryName: append(text, '\n')})
}

// Print writes the groups of failures and a table of the parameter sets.
func (s *Summary) Print(w io.Writer) error {
	for _, g := range s.Groups {
		fmt.Fprintf(w, "FAIL  %d with the signature %s, %s\nsuch as %v, %s\n%v\n", len(g.Cases), g.ID, g.Signature, g.Example.ID, g.Example.Timing, g.Example.Failure)
		if shrunk := g.Example.Shrunk; shrunk != nil {
			fmt.Fprintf(w, "  shrunk:    %s\n", cmp.Or(shrunk.Vector, "no; "+shrunk.Reason))
		}
		fmt.Fprintf(w, "  reproduce: %s\n\n", g.Example.Reproduce)
	}
	columns := table.AlignRight(w)
	fmt.Fprintln(columns, "passed\tfailed\tskipped\tnot run\trandom requests\tcycles\tseconds\t  parameter set")
	row := func(name string, t Totals) {
		fmt.Fprintf(columns, "%d\t%d\t%d\t%d\t%d\t%d\t%.0f\t  %s\n", t.Passed, t.Failed, t.Skipped, t.NotRun, t.RandomRequests, t.Cycles, t.Seconds, name)
	}
	for _, set := range s.Sets {
		row(set.Name, set.Totals)
	}
	row("(all)", s.Totals)
	if err := columns.Flush(); err != nil {
		return err
	}
	s.printOlder(w)
	_, err := fmt.Fprintf(w, "\n%s\n", s.verdict())
	return err
}

// printOlder tells of the cases that did not run with quite their set's parameters.
func (s *Summary) printOlder(w io.Writer) {
	for _, set := range s.Sets {
		count, params := 0, ""
		for _, c := range s.Cases {
			if c.Set == set.Name && c.Status != NotRun && c.Params != set.Params {
				count, params = count+1, c.Params
			}
		}
		if count > 0 {
			fmt.Fprintf(w, "\nOn %q, vectors of an older format took its defaults: %d ran with %s.\n", set.Name, count, params)
		}
	}
}

func (s *Summary) verdict() string {
	switch {
	case s.OK:
		return "PASS: the RTL agrees with the model"
	case s.Failed > 0:
		return fmt.Sprintf("FAIL: %d of %d cases failed", s.Failed, len(s.Cases))
	case s.Untested() != nil:
		return fmt.Sprintf("FAIL: every case was skipped on the parameter sets %q", s.Untested())
	case s.NotRun > 0:
		return fmt.Sprintf("INCOMPLETE: no case has failed, and %d of %d have not run", s.NotRun, len(s.Cases))
	}
	return "INCOMPLETE: no case has failed, but the run ended with an error"
}
