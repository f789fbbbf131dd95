package sparse

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// More pages are used than the table of recent ones holds, and accesses cross
// pages and the end of the address space.
func TestAgainstAMapOfBytes(t *testing.T) {
	var m Memory
	want := map[uint64]byte{}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		addr, data := r.Uint64N(200)<<30-r.Uint64N(64), make([]byte, r.IntN(100))
		for i := range data {
			data[i] = byte(r.Uint32())
		}
		if r.IntN(2) == 0 {
			m.Write(addr, data)
			for i, b := range data {
				want[addr+uint64(i)] = b
			}
			continue
		}
		m.Read(addr, data)
		for i, b := range data {
			if at := addr + uint64(i); b != want[at] {
				t.Fatalf("byte %#x is %#x, want %#x", at, b, want[at])
			}
		}
	}
}

// A memory of few pages keeps only parts of them, which every method must hide.
func TestPartsOfPagesAgainstAnArray(t *testing.T) {
	for seed := range uint64(300) {
		var m Memory
		var want [3 * PageSize]byte
		r := rand.New(rand.NewPCG(seed, 3))
		for range 20 {
			addr, data := r.Uint64N(2*PageSize), make([]byte, r.IntN(1<<r.IntN(13)))
			switch r.IntN(12) {
			case 0:
				if start := addr - addr%PageSize; *m.Peek(addr) != Page(want[start:]) {
					t.Fatalf("seed %d: the page at %#x differs", seed, start)
				}
			case 1, 2:
				if addr &^= 7; m.Word(addr) != binary.LittleEndian.Uint64(want[addr:]) {
					t.Fatalf("seed %d: the word at %#x differs", seed, addr)
				}
			case 3, 4, 5:
				for i := range data {
					data[i] = byte(r.Uint32())
				}
				m.Write(addr, data)
				copy(want[addr:], data)
			default:
				data = bytes.Repeat([]byte{0xFF}, len(data))
				if m.Read(addr, data); !bytes.Equal(data, want[addr:][:len(data)]) {
					t.Fatalf("seed %d: %d bytes at %#x differ", seed, len(data), addr)
				}
			}
		}
	}
}

func TestAPageStaysInPlace(t *testing.T) {
	var m Memory
	m.Write(0x800, []byte{1})
	page := m.Page(0)
	for i := range uint64(2 * fewPages) {
		m.Write(i*PageSize, []byte{2})
	}
	assert.Equal(t, []byte{2, 1}, []byte{page[0], page[0x800]})
}

func TestOnlyWrittenPagesAreListed(t *testing.T) {
	var m Memory
	m.Write(0x9000, []byte{1})
	m.Write(0x1FFF, []byte{2, 3})
	m.Read(0x5000, make([]byte, 8))
	var got []uint64
	for addr, page := range m.Pages() {
		got = append(got, addr+uint64(page[0]))
	}
	assert.Equal(t, []uint64{0x1000, 0x2003, 0x9001}, got, "addresses plus first bytes")
}

func TestScatteredWritesDoNotTakeAPageEach(t *testing.T) {
	var m Memory
	for page := range uint64(2 * manyPages) {
		m.Write(page*PageSize+8, []byte{7})
	}
	const last = (2*manyPages - 1) * PageSize
	if kept := len(m.pages[last/PageSize].data); kept != smallestBlock || m.Word(last+8) != 7 || m.Word(8) != 7 {
		t.Errorf("the last page keeps %d bytes, and reads %d", kept, m.Word(last+8))
	}
}
