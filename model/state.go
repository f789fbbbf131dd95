package model

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/internal/accesslog"
	"github.com/aakit/aakit/spec"
)

// A saved state is this line and then a gzip stream, whose checksum catches
// damage, of gob values: a snapshot and its pages. Raise the version whenever a
// field that is saved changes its name or meaning, here or in a package below.
const (
	stateHeader  = "aakit-model-state %d\n"
	stateVersion = 2
)

type snapshot struct {
	Params   string // key=value words. Version 1 names only those off release 0.1's defaults
	Remap    []byte
	Logs     accesslog.State
	Regs     registers
	Link     link
	Backlog  []byte
	Failures dut.Failures
	Output   dut.Output

	OwnMemory bool
	Pages     []uint64 // addresses; their contents follow the snapshot
}

// Save writes the whole state: registers, caches, counters, waiting requests,
// parked flushes, failures, output that Settle has not returned, and memory,
// unless that came from WithMemory. It changes nothing, and lets no time pass.
func (u *Unit) Save(w io.Writer) error {
	remap, err := u.remap.MarshalBinary()
	if err != nil {
		return err
	}
	s := snapshot{
		Params: paramWords(u.params), Remap: remap, Logs: u.logs.State, Regs: u.regs, Link: u.link, Backlog: u.backlog.Bytes(),
		Failures: u.ports.Failures, Output: u.ports.Out, OwnMemory: u.options.memory == nil,
	}
	for addr := range u.ports.Own.Pages() {
		s.Pages = append(s.Pages, addr)
	}

	if _, err := fmt.Fprintf(w, stateHeader, stateVersion); err != nil {
		return err
	}
	zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only on a bad level
	values := gob.NewEncoder(zip)
	if err := values.Encode(&s); err != nil {
		return err
	}
	for _, addr := range s.Pages {
		if err := values.Encode(u.ports.Own.Peek(addr)[:]); err != nil {
			return err
		}
	}
	return zip.Close()
}

// Restore takes the state that Save wrote, reading r to its end. The unit must
// have the saved one's parameters and replacement policy, and keeps its own
// hooks. After an error it is as it was.
func (u *Unit) Restore(r io.Reader) error {
	s, memory, err := readState(bufio.NewReader(r))
	if err != nil {
		return err
	}
	saved, err := parseParams(s.Params)
	// These three leave no trace in a state: it holds WAIT_LIMIT itself.
	saved.WaitLimit, saved.AXICache, saved.AXICacheExclusive = u.params.WaitLimit, u.params.AXICache, u.params.AXICacheExclusive
	switch {
	case err != nil:
		return fmt.Errorf("the saved state's parameters: %w", err)
	case saved != u.params:
		return fmt.Errorf("the state was saved with other parameters (%v) than this unit's (%v)", saved, u.params)
	case s.OwnMemory && u.options.memory != nil:
		return errors.New("the state holds memory, but this unit's comes from WithMemory")
	case !s.OwnMemory && u.options.memory == nil:
		return errors.New("the state was saved without memory, so this unit needs WithMemory")
	}
	if err := u.remap.UnmarshalBinary(s.Remap); err != nil {
		return err
	}
	u.logs.State, u.regs, u.link = s.Logs, s.Regs, s.Link
	u.backlog.Reset()
	u.backlog.Write(s.Backlog)
	u.ports.Drain()
	u.ports.Own, u.ports.Failures, u.ports.Out = *memory, s.Failures, s.Output
	return nil
}

func paramWords(p spec.Params) string {
	var words []string
	for _, d := range spec.ParamDecls() {
		words = append(words, fmt.Sprintf("%s=%d", d.Key, d.Get(p)))
	}
	return strings.Join(words, " ")
}

func parseParams(words string) (spec.Params, error) {
	p := spec.FirstDefaults()
	for word := range strings.FieldsSeq(strings.TrimPrefix(words, "defaults")) {
		key, text, _ := strings.Cut(word, "=")
		value, err := strconv.Atoi(text)
		if err := cmp.Or(err, p.Set(key, value)); err != nil {
			return p, err
		}
	}
	return p, nil
}

func readState(r *bufio.Reader) (*snapshot, *sparse.Memory, error) {
	var version int
	if _, err := fmt.Fscanf(r, stateHeader, &version); err != nil {
		return nil, nil, fmt.Errorf("not a saved state of the model: %w", err)
	}
	if version < 1 || version > stateVersion {
		return nil, nil, fmt.Errorf("the saved state has version %d, and this model reads versions 1 to %d", version, stateVersion)
	}
	s, memory := new(snapshot), new(sparse.Memory)
	if err := readValues(r, s, memory); err != nil {
		return nil, nil, fmt.Errorf("the saved state is damaged: %w", err)
	}
	return s, memory, nil
}

func readValues(r io.Reader, s *snapshot, memory *sparse.Memory) error {
	zip, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	unzipped := bufio.NewReader(zip)
	values := gob.NewDecoder(unzipped)
	if err := values.Decode(s); err != nil {
		return err
	}
	var page []byte
	for _, addr := range s.Pages {
		if err := values.Decode(&page); err != nil {
			return err
		}
		memory.Write(addr, page)
	}
	_, err = io.Copy(io.Discard, unzipped) // the checksum is checked at the end
	return err
}
