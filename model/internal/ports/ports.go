// Package ports is the model's surroundings: memory as the unit sees it, with
// its failures, and what the unit has put out.
package ports

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// Ports has no constructor: its zero value is zeroed memory that never fails.
type Ports struct {
	Own      sparse.Memory // in use unless there is a Backing
	Backing  dut.Memory
	Failures dut.Failures
	Out      dut.Output

	tlps    []byte                     // holds the TLPs of Out.Completions and Out.Messages
	word    [spec.PasidEntryBytes]byte // on the heap already, so that handing it to Backing does not allocate
	trouble error                      // the first error of Backing that TakeError has not returned
}

// HostRead reads as the host does, past any failure.
func (p *Ports) HostRead(addr uint64, data []byte) error {
	if p.Backing != nil {
		return p.Backing.Read(addr, data)
	}
	p.Own.Read(addr, data)
	return nil
}

// HostWrite writes as the host does, past any failure.
func (p *Ports) HostWrite(addr uint64, data []byte) error {
	if p.Backing != nil {
		return p.Backing.Write(addr, data)
	}
	p.Own.Write(addr, data)
	return nil
}

// Read is the unit's read within a page. It returns the status that a device
// would get: UR where nothing answers, and CA for any other failure.
func (p *Ports) Read(addr uint64, data []byte) spec.Status {
	if p.Failures.Read(addr, len(data)) {
		return spec.StatusCA
	}
	if p.Backing == nil {
		p.Own.Read(addr, data)
		return spec.StatusSC
	}
	switch err := p.Backing.Read(addr, data); {
	case p.answered("reading", addr, err):
		return spec.StatusSC
	case errors.Is(err, dut.ErrUnbacked):
		return spec.StatusUR
	}
	return spec.StatusCA
}

// Write is the unit's write within a page. It reports false if memory fails it.
func (p *Ports) Write(addr uint64, data []byte) bool {
	switch {
	case p.Failures.Write(addr, len(data)):
		return false
	case p.Backing == nil:
		copy(p.Own.Span(addr, len(data)), data)
	case !p.answered("writing", addr, p.Backing.Write(addr, data)):
		return false
	}
	p.wrote(addr, len(data))
	return true
}

// direct reports whether the unit can reach Own without any check.
func (p *Ports) direct() bool { return p.Backing == nil && len(p.Failures) == 0 }

// Window returns memory itself for the caller to fill, which saves the copy that Write makes.
// It returns nil if a write might fail, or the range is not in a page in current use.
func (p *Ports) Window(addr uint64, size int) []byte {
	if !p.direct() {
		return nil
	}
	window := p.Own.AtHand(addr, size)
	if window != nil {
		p.wrote(addr, size)
	}
	return window
}

func (p *Ports) wrote(addr uint64, size int) {
	p.Out.Writes = append(p.Out.Writes, dut.Write{Addr: addr, Size: size})
}

func (p *Ports) answered(doing string, addr uint64, err error) bool {
	if err != nil && p.trouble == nil && !errors.Is(err, dut.ErrUnbacked) {
		p.trouble = fmt.Errorf("%s memory at %#x: %w", doing, addr, err)
	}
	return err == nil
}

// TakeError returns, once, the first error that the unit met in the Backing.
func (p *Ports) TakeError() error {
	err := p.trouble
	if err != nil {
		p.trouble = nil
	}
	return err
}

// Load reads an aligned entry or descriptor.
func (p *Ports) Load(addr uint64, words []uint64) bool {
	for i := range words {
		word := p.Own.AtHand(addr+8*uint64(i), 8)
		if word == nil || !p.direct() {
			return p.loadByRead(addr, words)
		}
		words[i] = binary.LittleEndian.Uint64(word)
	}
	return true
}

func (p *Ports) loadByRead(addr uint64, words []uint64) bool {
	entry := p.word[:8*len(words)]
	if p.Read(addr, entry) != spec.StatusSC {
		return false
	}
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(entry[8*i:])
	}
	return true
}

// Exchange ends an exclusive pair: it writes updated where a Read has just found
// old, unless another master has changed that. If memory fails it, ok is false.
func (p *Ports) Exchange(addr uint64, old, updated []byte) (swapped, ok bool) {
	shared, contended := p.Backing.(dut.ContendedMemory)
	if !contended || p.Failures.Write(addr, len(updated)) {
		ok = p.Write(addr, updated)
		return ok, ok
	}
	swapped, err := shared.CompareAndSwap(addr, old, updated)
	if ok = p.answered("writing", addr, err); ok && swapped {
		p.wrote(addr, len(updated))
	}
	return swapped, ok
}

// Swap is Exchange for a 64-bit word.
func (p *Ports) Swap(addr, old, updated uint64) (swapped, ok bool) {
	both := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(p.word[:0], old), updated)
	return p.Exchange(addr, both[:8], both[8:])
}

// Store writes an aligned 32-bit word, and ignores a failure.
func (p *Ports) Store(addr uint64, word uint32) {
	if window := p.Own.AtHand(addr, pcie_tlp.DW); window != nil && p.direct() {
		binary.LittleEndian.PutUint32(window, word)
		p.wrote(addr, pcie_tlp.DW)
		return
	}
	p.Write(addr, binary.LittleEndian.AppendUint32(p.word[:0], word))
}

// Interrupt sends a message.
func (p *Ports) Interrupt(addr uint64, data uint32) {
	p.Out.Interrupts = append(p.Out.Interrupts, dut.Interrupt{Addr: addr, Data: data})
}

// Complete sends a completion.
func (p *Ports) Complete(cpl *pcie_tlp.TLP) {
	start := len(p.tlps)
	p.tlps = cpl.Append(p.tlps)
	p.Out.Completions = append(p.Out.Completions, dut.Completion{TLP: p.tlps[start:len(p.tlps):len(p.tlps)]})
}

// Message sends a TLP that is no completion.
func (p *Ports) Message(tlp []byte) {
	start := len(p.tlps)
	p.tlps = append(p.tlps, tlp...)
	p.Out.Messages = append(p.Out.Messages, dut.Completion{TLP: p.tlps[start:len(p.tlps):len(p.tlps)]})
}

// Drain returns the output so far. Later output reuses its storage.
func (p *Ports) Drain() dut.Output {
	out := p.Out
	p.Out = dut.Output{Completions: out.Completions[:0], Messages: out.Messages[:0], Interrupts: out.Interrupts[:0], Writes: out.Writes[:0]}
	p.tlps = p.tlps[:0]
	return out
}
