package query

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/table"
	"github.com/aakit/aakit/spec"
)

// String tells the account in three parts: the walk, the rule and what follows.
func (a *account) String() string {
	var text strings.Builder
	if a.Line > 0 {
		fmt.Fprintf(&text, "line %d: ", a.Line)
	}
	fmt.Fprintf(&text, "%s: %s\n", a.heading, a.verdict())

	var walk []string
	for _, s := range a.Walk {
		row := fmt.Sprintf("%s[%#x]\tat %v\t%s\t%s", s.Table, s.Index, s.Address, s.Value, s.entry.Describe())
		if s.Cached {
			row += " (cached)"
		}
		walk = append(walk, row)
	}
	section(&text, "Walk", walk)
	section(&text, "Rule", []string{a.Rule.String()})
	section(&text, "Effects", a.effects())
	section(&text, "Notes", a.Notes)
	return text.String()
}

// section prints rows of tab-separated cells under a title, if there are any.
func section(w io.Writer, title string, rows []string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n  %s\n", title)
	columns := table.AlignLeft(w)
	for _, row := range rows {
		fmt.Fprintf(columns, "    %s\n", strings.TrimRight(row, "\t"))
	}
	columns.Flush()
}

func (a *account) verdict() string {
	switch t := &a.turn; {
	case a.Fault != "":
		return fmt.Sprintf("fault %s, %v", a.Fault, t.Fault)
	case a.PA != nil && t.MemoryFailed:
		return fmt.Sprintf("%s, at host address %v, where memory fails", a.Outcome, a.PA)
	case a.PA != nil:
		return fmt.Sprintf("%s, at host address %v", a.Outcome, a.PA)
	case a.Flush != nil:
		return fmt.Sprintf("a flush of log %d", t.Leaf.Log())
	case a.Record != nil:
		return fmt.Sprintf("%s, with a record for log %d", a.Outcome, a.Record.Log)
	}
	return a.Outcome
}

var recordStates = map[string]string{
	"dropped":     "it does not fit, so DROPPED advances and LOST is set",
	"failed":      "memory fails its write or its put's, so WRITE_FAILED is set and TAIL stops before it",
	"unpublished": "TAIL has stopped before it",
}

func (a *account) effects() (rows []string) {
	add := func(what, format string, args ...any) { rows = append(rows, what+"\t"+fmt.Sprintf(format, args...)) }
	switch t := &a.turn; {
	case t.FaultRecorded && t.Fault == spec.FaultNotInterrupt:
		add("fault record", "reason %s, requester %v", a.Fault, t.TLP.Requester)
	case t.FaultRecorded:
		add("fault record", "reason %s, requester %v, page %#x", a.Fault, t.TLP.Requester, a.faultPage)
	case a.Fault != "" && t.FPD:
		add("fault record", "none: the context has FPD")
	case a.Fault != "":
		add("fault record", "none: the records have overflowed")
	}
	for _, w := range a.Writes {
		add("write", "%v", w)
	}
	if r := a.Record; r != nil && r.summary != "" {
		add("record", "number %d of log %d: %s", r.Seq, r.Log, r.summary)
	}
	if r := a.Record; r != nil && r.State != "published" {
		add("record", "number %d of log %d is lost: %s", r.Seq, r.Log, recordStates[r.State])
	}
	if f := a.Flush; f != nil && f.Parked {
		add("flush", "%v", f)
	}
	for _, c := range a.Completions {
		data := explain.WithData(c.tlp.Payload)
		if a.Flush != nil && len(c.tlp.Payload) == spec.FlushBytes {
			data = fmt.Sprintf(": %s, DROPPED %d", a.Flush.Status, spec.FlushReplyDropped.Get(binary.LittleEndian.Uint64(c.tlp.Payload)))
		}
		add("completion", "%v%s", c.tlp, data)
	}
	for _, irq := range a.Interrupts {
		add("interrupt", "data %v to %v", irq.Data, irq.Address)
	}
	if rows == nil {
		return []string{"none"}
	}
	return rows
}

func (f *flush) String() string {
	switch {
	case f.Status == "":
		return "parks until HEAD has passed every earlier record"
	case f.Line == 0:
		return "parks, and later completes as " + f.Status
	}
	return fmt.Sprintf("parks, and at line %d completes as %s", f.Line, f.Status)
}
