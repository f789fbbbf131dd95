// Package bus drives the ports of a unit: the link, the register port and
// memory. Each driver sets its pins in Drive, from what earlier cycles showed
// it, and learns in Observe what moved.
package bus

import (
	"encoding/binary"
	"math/rand/v2"
)

// Timing is how the unit's surroundings behave. sim_wrap.Options documents it.
type Timing struct {
	Seed          uint64
	Stalls        bool
	Latency       int
	RandomLatency bool
	Bursts        int
	NoExclusives  bool
	OneBadBeat    bool
	EmptyLastBeat bool
	ResetCycles   int
}

// Dice makes the random choices of one run.
type Dice struct {
	// Cycle is the one that the drivers are about to drive.
	Cycle uint64

	source rand.PCG
	stalls bool
}

// NewDice returns the dice for a run with timing t.
func NewDice(t Timing) *Dice {
	d := &Dice{stalls: t.Stalls}
	d.source.Seed(t.Seed, 0x9E3779B97F4A7C15) // any constant will do for the second word
	return d
}

// Below returns a number from 0 to n-1.
func (d *Dice) Below(n int) int { return int(d.source.Uint64() >> 32 * uint64(n) >> 32) }

// Sometimes is true one time in n, and never in a run without stalls.
func (d *Dice) Sometimes(n int) bool { return d.stalls && d.Below(n) == 0 }

// junk is the value of lines that carry no meaning: 0 in a run without stalls.
func (d *Dice) junk() uint64 {
	if !d.stalls {
		return 0
	}
	return d.source.Uint64()
}

// litter fills data, a whole number of 64-bit words, with junk.
func (d *Dice) litter(data []byte) {
	if !d.stalls {
		clear(data)
		return
	}
	for i := 0; i < len(data); i += 8 {
		binary.LittleEndian.PutUint64(data[i:], d.source.Uint64())
	}
}

// longestStall stays far below any sensible WAIT_LIMIT.
const longestStall = 150

// stallOdds are the eighths of a phase's cycles that stall. Free phases are
// common, so that one slow channel often meets others at full speed.
var stallOdds = [...]int{0, 0, 0, 0, 0, 1, 1, 4, 4, 7, 8}

// A gate says in which cycles one channel may move. It goes through phases of
// differing intensity, from never stalling to one long stall.
type gate struct {
	left int  // cycles of this phase
	odds int  // from stallOdds
	lazy bool // ready waits for valid, as a receiver's may

	shutUntil uint64 // the cycle in which a stall that was asked for ends
}

func (g *gate) open(d *Dice) bool { return d.Cycle >= g.shutUntil && (!d.stalls || g.roll(d)) }

func (g *gate) roll(d *Dice) bool {
	if g.left == 0 {
		g.odds, g.lazy = stallOdds[d.Below(len(stallOdds))], d.Sometimes(6)
		g.left = 1 + d.Below(longestStall)
	}
	g.left--
	return g.odds == 0 || d.Below(8) >= g.odds
}

// ready is open for a receiver, given whether the sender was valid a cycle ago.
func (g *gate) ready(d *Dice, wasValid bool) bool {
	return g.open(d) && (wasValid || !g.lazy)
}
