package race

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/pcie_tlp"
)

// memory follows the host memory that requests reach.
type memory struct {
	// shadow has the host's writes, and those of the requests judged so far.
	shadow sparse.Memory

	// Since the last drain:
	writes    map[uint64][]uint64 // for each DW, the cycles of the unit's writes that no request has yet explained
	additions []addition          // by a CPU, and not yet in shadow
	added     map[uint64]bool     // the DWs that a CPU added to
	stored    map[uint64]bool     // the DWs that the host wrote while there were requests
}

// An addition is a CPU's atomic add.
type addition struct {
	addr         uint64
	size         int
	value, cycle uint64
}

func (a addition) overlaps(addr uint64, size int) bool {
	return a.addr < addr+uint64(size) && addr < a.addr+uint64(a.size)
}

// addTo adds value to a little-endian number of up to 8 bytes.
func addTo(number []byte, value uint64) {
	copy(number, binary.LittleEndian.AppendUint64(nil, littleEndian(number)+value))
}

func littleEndian(number []byte) uint64 {
	var word [8]byte
	copy(word[:], number)
	return binary.LittleEndian.Uint64(word[:])
}

func mark(dws map[uint64]bool, addr uint64, size int) {
	for at := addr &^ (pcie_tlp.DW - 1); at < addr+uint64(size); at += pcie_tlp.DW {
		dws[at] = true
	}
}

func marked(dws map[uint64]bool, addr uint64, size int) bool {
	for n := 0; n < size && len(dws) > 0; n += pcie_tlp.DW {
		if dws[addr+uint64(n)] {
			return true
		}
	}
	return false
}

func (m *memory) read(addr uint64, size int) []byte {
	data := make([]byte, size)
	m.shadow.Read(addr, data)
	return data
}

// operand returns what memory holds at addr once CPUs have made their additions up to a cycle.
func (m *memory) operand(addr uint64, size int, cycle uint64) []byte {
	const widest = 16
	start := addr &^ (widest - 1)
	block := m.read(start, widest)
	for _, a := range m.additions {
		if a.overlaps(addr, size) && a.cycle <= cycle {
			addTo(block[a.addr-start:][:a.size], a.value)
		}
	}
	return block[addr-start:][:size]
}

// applyAdditions moves those that are picked into shadow.
func (m *memory) applyAdditions(pick func(addition) bool) {
	m.additions = slices.DeleteFunc(m.additions, func(a addition) bool {
		if !pick(a) {
			return false
		}
		number := m.read(a.addr, a.size)
		addTo(number, a.value)
		m.shadow.Write(a.addr, number)
		return true
	})
}

func (j *Judge) store(addr uint64, data []byte) {
	if marked(j.memory.added, addr&^(pcie_tlp.DW-1), len(data)+int(addr%pcie_tlp.DW)) {
		j.refuse("mem.add has changed these bytes since the last log.drain")
	}
	if len(j.requests) > 0 {
		mark(j.memory.stored, addr, len(data))
	}
	j.tables.write(addr, data, j.now)
	clear(j.tables.known)
	j.stop(j.unit.WriteMem(addr, data))
}

func (j *Judge) add(a addition) {
	number := j.readMem(a.addr, a.size)
	addTo(number, a.value)
	j.stop(j.unit.WriteMem(a.addr, number))
	j.memory.additions = append(j.memory.additions, a)
	mark(j.memory.added, a.addr, a.size)
}

// touched lists the DWs that the unit or a CPU's addition has written since the last drain.
func (m *memory) touched() []uint64 {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(m.writes)), maps.Keys(m.added))))
}

func (m *memory) beginRound() {
	m.writes, m.additions, m.added, m.stored = map[uint64][]uint64{}, nil, map[uint64]bool{}, map[uint64]bool{}
}

// checkMemory is called once every request has explained its writes.
func (j *Judge) checkMemory() {
	m := &j.memory
	m.applyAdditions(func(addition) bool { return true })
	for _, dw := range m.touched() {
		rule := ruleMemory
		if m.added[dw] {
			rule = ruleAtomic
		}
		if left := m.writes[dw]; len(left) > 0 {
			j.stop(violation(rule, left[0], "the unit wrote the DW at %#x more often than requests explain", dw))
		}
		if got, want := j.readMem(dw, pcie_tlp.DW), m.read(dw, pcie_tlp.DW); !bytes.Equal(got, want) {
			j.stop(violation(rule, j.now, "memory at %#x holds %s, not %s", dw, explain.Bytes(got), explain.Bytes(want)))
		}
	}
	m.beginRound()
}

// adoptMemory takes memory as it is, since a reset leaves requests half done.
func (j *Judge) adoptMemory() {
	for _, dw := range j.memory.touched() {
		j.memory.shadow.Write(dw, j.readMem(dw, pcie_tlp.DW))
	}
	j.memory.beginRound()
}
