package main

import (
	"fmt"
	"io"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
)

func printJob(w io.Writer, r verif.Result, base spec.Params) {
	name := r.Name
	if r.Params != base.String() {
		name += " (" + r.Params + ")"
	}
	switch c, _ := r.Job.Case(); {
	case r.Status == verif.Skip:
		fmt.Fprintf(w, "skip  %s %s\n", r.Name, r.Reason)
	case r.Status == verif.Fail:
		fmt.Fprintf(w, "FAIL  %s, %s\n%v\n", name, r.Timing, r.Failure)
		if r.Waves != "" {
			fmt.Fprintf(w, "  waves:     %s\n", r.Waves)
		}
		fmt.Fprintf(w, "  reproduce: %s\n", r.Reproduce)
		printShrunk(w, r.Shrunk)
	case c != nil && c.Race:
		fmt.Fprintf(w, "ok    %s: %s\n", name, counted(r.Requests, "request"))
	case !r.Job.IsRandom():
		fmt.Fprintf(w, "ok    %s: %s, %s\n", name, counted(r.Requests, "request"), counted(r.Expectations, "expectation"))
	}
}

func printVerdict(w io.Writer, r *verif.Verdict) {
	if r.Outcomes != nil {
		fmt.Fprintf(w, "\nWhat became of the random requests:\n%v", r.Outcomes)
	}
	printRaces(w, r.Stats)
	verdict := "PASS: the RTL agrees with the model"
	if !r.OK {
		verdict = "FAIL"
	}
	fmt.Fprintf(w, "\n%s: %d passed, %d failed, %d skipped", verdict, r.Passed, r.Failed, r.Skipped)
	if r.NotRun > 0 {
		fmt.Fprintf(w, ", %d not run (--max-failures)", r.NotRun)
	}
	fmt.Fprintf(w, "; %s, %s, %s\n", counted(r.Requests, "request"), counted(r.Expectations, "expectation"), counted(int(r.Cycles), "cycle"))
}

// printShrunk ends the report of a failure, if --shrink was given.
func printShrunk(w io.Writer, s *verif.Shrunk) {
	switch {
	case s == nil:
	case s.Reason != "":
		fmt.Fprintf(w, "  shrunk:    no; %s\n", s.Reason)
	default:
		fmt.Fprintf(w, "  shrunk:    %s: %s in %s\n", s.Vector, counted(s.Requests, "request"), counted(s.Steps, "step"))
	}
}

func printRaces(w io.Writer, stats verif.Stats) {
	t := stats.Races
	if t == (verif.Stats{}).Races {
		return
	}
	fmt.Fprintln(w, "\nWhat the host met in its races:")
	for _, row := range []struct {
		count int
		what  string
	}{
		{t.Undecided, "requests with more than one allowed outcome"},
		{t.OldRoutes, "requests translated by an entry that was replaced and not yet invalidated"},
		{t.Mended, "requests that came after a faulting leaf was mended, and before any invalidation of it"},
		{t.Contended, "atomics whose operand a CPU changed while they were in flight"},
		{t.Records, "records read as soon as they were published"},
		{t.Dropped, "records dropped"},
		{t.Refused, "requests refused by a full log"},
		{t.Waits, "quiet points with a request waiting on a full log"},
		{t.Interrupts, "interrupts of armed logs"},
		{t.DeviceInterrupts, "interrupts of devices"},
		{t.Events, "fault and invalidation events"},
		{t.FlushesDone, "flushes done"},
		{t.FlushesOther, "flushes busy, timed out or disabled"},
		{t.BusyDisables, "logs disabled under traffic"},
		{t.BusyResets, "resets under traffic"},
	} {
		fmt.Fprintf(w, "%9d  %s\n", row.count, row.what)
	}
}
