package random

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/aakit/aakit/spec"
)

// noiseBytes is twice the longest run of bytes that is ever asked for.
const noiseBytes = 32 << 10

// dice is a case's only source of chance.
type dice struct {
	*rand.Rand
	noise []byte
}

func newDice(seed uint64, number int) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, uint64(number))), noise: make([]byte, 0, noiseBytes)}
	for len(d.noise) < noiseBytes {
		d.noise = binary.LittleEndian.AppendUint64(d.noise, d.Uint64())
	}
	return d
}

func (d *dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// between includes both ends.
func (d *dice) between(lo, hi int) int { return lo + d.IntN(hi-lo+1) }

// bits returns a number of n random bits.
func (d *dice) bits(n int) uint64 { return d.Uint64() >> (64 - n) }

// bit returns a word with one of the bits lo to hi set.
func (d *dice) bit(lo, hi int) uint64 { return 1 << d.between(lo, hi) }

// bitOf returns one of the bits of mask.
func (d *dice) bitOf(mask uint64) uint64 {
	for range d.IntN(bits.OnesCount64(mask)) {
		mask &= mask - 1
	}
	return mask & -mask
}

// sometimes returns the field's mask one time in n, and else 0.
func (d *dice) sometimes(n int, f spec.Field) uint64 { return f.If(d.oneIn(n)) }

// bytes returns n random bytes, which the caller must not change.
func (d *dice) bytes(n int) []byte { return d.noise[d.IntN(noiseBytes-n):][:n:n] }

// fresh returns a number of n bits that is not among those taken. It is often
// one bit off one of them, or all zeros or ones, to catch a short comparison.
func (d *dice) fresh(n int, taken []uint64) uint64 {
	for {
		v := d.bits(n)
		if len(taken) > 0 && d.oneIn(2) {
			v = pick(d, taken...) ^ d.bit(0, n-1)
		} else if d.oneIn(4) {
			v = pick[uint64](d, 0, 1<<n-1)
		}
		if !slices.Contains(taken, v) {
			return v
		}
	}
}

func pick[T any](d *dice, from ...T) T { return from[d.IntN(len(from))] }

// mix draws values by the weights of one table of a profile.
type mix[T any] struct {
	dice   *dice
	names  []string
	values []T
	upTo   []int // running totals of the weights
	last   int   // what was drawn last
	held   bool  // draw repeats it
}

// newMix gives each weight of a table its meaning.
func newMix[T any](d *dice, w weights, meanings map[string]T) *mix[T] {
	m := &mix[T]{dice: d, names: sortedKeys(w)}
	if !slices.Equal(m.names, sortedKeys(meanings)) {
		panic(fmt.Sprintf("the default profile weighs %s, but the generator has %s", list(w), list(meanings)))
	}
	total := 0
	for _, name := range m.names {
		total += w[name]
		m.values, m.upTo = append(m.values, meanings[name]), append(m.upTo, total)
	}
	return m
}

func (m *mix[T]) draw() T {
	if !m.held {
		m.last, _ = slices.BinarySearch(m.upTo, 1+m.dice.IntN(m.upTo[len(m.upTo)-1]))
	}
	return m.values[m.last]
}

// drawName draws afresh, and returns the name of the weight.
func (m *mix[T]) drawName() string {
	m.hold(false)
	return m.names[m.last]
}

// hold makes every draw give the same, fresh value, or ends that.
func (m *mix[T]) hold(on bool) {
	m.held = false
	m.draw()
	m.held = on
}
