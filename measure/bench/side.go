package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

func wrongf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrWrong, fmt.Sprintf(format, args...))
}

// side is a unit that runs a workload, with all that has come of it. The
// handler reaches the unit through it, so changing Unit changes how it waits.
type side struct {
	dut.Unit
	workload workload
	logs     []*host.Log
	sent     int

	streams map[string][]byte // what must come in order: a log's records, or the completions with one tag
	pages   map[uint64]bool   // written by the unit
}

func newSide(unit dut.Unit, w workload) (s *side, err error) {
	s = &side{Unit: unit, workload: w, streams: map[string][]byte{}, pages: map[uint64]bool{}}
	s.logs, err = w.setUp(s)
	return s, err
}

// sendUpTo sends requests until n have been sent.
func (s *side) sendUpTo(n int) error {
	for ; s.sent < n; s.sent++ {
		if err := s.Send(s.workload.request(s.sent)); err != nil {
			return err
		}
	}
	return nil
}

// poll takes the unit's output and consumes its logs.
func (s *side) poll() error {
	out, err := s.Settle()
	if err != nil {
		return err
	}
	for _, c := range out.Completions {
		var cpl pcie_tlp.TLP
		if err := cpl.DecodePort(c.TLP); err != nil {
			return wrongf("the completion at cycle %d: %v", c.Cycle, err)
		}
		name := fmt.Sprintf("completions with tag %#x", cpl.Tag)
		s.streams[name] = append(s.streams[name], c.TLP...)
	}
	for _, w := range out.Writes {
		for page := w.Addr / spec.PageSize; page*spec.PageSize < w.Addr+uint64(w.Size); page++ {
			s.pages[page] = true
		}
	}
	if len(out.Interrupts) > 0 {
		return wrongf("the unit sent an interrupt at cycle %d, although none was set up", out.Interrupts[0].Cycle)
	}
	for _, log := range s.logs {
		name := fmt.Sprintf("records of log %d", log.Number())
		if _, err := log.Consume(func(r *host.Record) { s.streams[name] = r.Append(s.streams[name]) }); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// explain tells a ring that cannot be read from a unit that has failed.
func (s *side) explain(err error) error {
	if _, failed := s.Settle(); failed != nil {
		return failed
	}
	return wrongf("%v", err)
}

// finish lets the RTL's side become quiet, and compares it with the model.
func (s *side) finish() error {
	for range 2 { // consuming may release a request that waited
		if err := s.poll(); err != nil {
			return err
		}
	}
	model, err := golden(s)
	if err != nil {
		return err
	}
	names := slices.Concat(slices.Collect(maps.Keys(model.streams)), slices.Collect(maps.Keys(s.streams)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := compare("the "+name, model.streams[name], s.streams[name]); err != nil {
			return err
		}
	}
	maps.Copy(s.pages, model.pages)
	return s.compareMemory(model)
}

func (s *side) compareMemory(model *side) error {
	var want, got [spec.PageSize]byte
	for _, page := range slices.Sorted(maps.Keys(s.pages)) {
		addr := page * spec.PageSize
		if err := cmp.Or(model.ReadMem(addr, want[:]), s.ReadMem(addr, got[:])); err != nil {
			return err
		}
		if want != got {
			return compare(fmt.Sprintf("the contents of the page at %#x", addr), want[:], got[:])
		}
	}
	return nil
}

func compare(what string, model, rtl []byte) error {
	if bytes.Equal(model, rtl) {
		return nil
	}
	at := 0
	for at < min(len(model), len(rtl)) && model[at] == rtl[at] {
		at++
	}
	return wrongf("%s differ at byte %d\n  model: [%.16x]\n  rtl:   [%.16x]", what, at, model[at:], rtl[at:])
}
