// Package work holds what the workloads of the studies share.
package work

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
)

// ErrWrong marks a result that differs from its sequential reference.
var ErrWrong = errors.New("wrong result")

// Wrongf describes such a result.
func Wrongf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrWrong, fmt.Sprintf(format, args...))
}

// Word is the size of a word of memory, in bytes. Words are little-endian.
const Word = 8

// Bytes encodes words.
func Bytes(words ...uint64) []byte {
	b := make([]byte, 0, Word*len(words))
	for _, w := range words {
		b = binary.LittleEndian.AppendUint64(b, w)
	}
	return b
}

// At decodes the ith word of b.
func At(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[Word*i:]) }

// Words decodes all of b.
func Words(b []byte) []uint64 {
	words := make([]uint64, len(b)/Word)
	for i := range words {
		words[i] = At(b, i)
	}
	return words
}

// Sum adds counts.
func Sum(counts []uint64) (total uint64) {
	for _, count := range counts {
		total += count
	}
	return total
}

// Hash mixes values into one, with the finalizer of SplitMix64.
func Hash(values ...uint64) (h uint64) {
	for _, v := range values {
		h += v + 0x9E3779B97F4A7C15
		h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
		h = (h ^ h>>27) * 0x94D049BB133111EB
		h ^= h >> 31
	}
	return h
}

// Noise returns words that depend on the seeds alone.
func Noise(count int, seeds ...uint64) []uint64 {
	words, seed := make([]uint64, count), Hash(seeds...)
	for i := range words {
		words[i] = Hash(seed, uint64(i))
	}
	return words
}

// Expose maps memory at its own address, on huge pages as tuned programs do.
// Logged accesses go to log 0.
func Expose(n *cluster.Node, addr, size uint64, rights host.Rights) error {
	return n.Map(cluster.Mapping{Addr: addr, Local: addr, Size: size, HugePages: true, Rights: rights})
}

// Flush waits for the handler of log 0 on a node, which must have dropped nothing.
func Flush(p *cluster.Proc, node int) error {
	dropped, err := p.Flush(node, 0)
	if dropped != 0 {
		return Wrongf("the log of node %d dropped %d records", node, dropped)
	}
	return err
}

// Compare checks that a node's memory holds want.
func Compare(n *cluster.Node, addr uint64, want []byte) error {
	got := make([]byte, len(want))
	if err := n.Read(addr, got); err != nil || bytes.Equal(got, want) {
		return err
	}
	i := 0
	for got[i] == want[i] {
		i++
	}
	return Wrongf("node %d has %#02x at %#x, and the reference %#02x", n.ID(), got[i], addr+uint64(i), want[i])
}

// EntryHeaderBytes is the size of what precedes the data of a journal's entry:
// a word for the data's address, and one for its size.
const EntryHeaderBytes = 2 * Word

// Entry encodes an entry of a journal.
func Entry(addr uint64, data []byte) []byte { return append(Bytes(addr, uint64(len(data))), data...) }
