package main

import (
	"fmt"
	"io"

	"github.com/aakit/aakit/verif"
)

const maxRaces = 1_000_000

// isGeneratedRace reports whether a job came from --races.
func isGeneratedRace(job verif.Job) bool { return job.Race && job.File == "" }

func printRaces(w io.Writer, t verif.RaceTally) {
	if t == (verif.RaceTally{}) {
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
