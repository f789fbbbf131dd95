package flip

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/paramfile"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

var (
	flipHits = flag.Int("flips", 1, "how many live words of each RAM to damage; more than 1 also adds cases and units")
	flipSeed = flag.Uint64("flip-seed", 1, "chooses the flips, the stalls and the random cases")
)

func thorough() bool { return *flipHits > 1 }

var (
	// These are not checked, so any flip counts. Any victim will do, and the stop's count of beats matters only once another RAM has failed.
	uncheckedRAMs = regexp.MustCompile(`\.(u_victims|u_stop)\.`)
	// Damage to these shows soon, if it is hidden from parity.
	tellingRAMs = regexp.MustCompile(`\.(u_context_cache|u_iotlb\.u_small\.g_way\[0\]|u_puts\.u_jobs|u_payload\.u_buffer\.g_lane\[0\]|u_to_ask|u_beats|u_seqs)\.`)
)

// flipUnits have small sizes. The first has every feature, and the others the RAMs and ports that it cannot have.
var flipUnits = []string{
	`shell = "generic", shell_clock = 0, pasid_bits = 4, ats = 1, data_width = 64`,
	`pasid_bits = 4, ats = 1, data_width = 64, max_payload = 4096`,
	`shell = "ultrascale", shell_irq = "write", data_width = 256`,
}

// flipBench is a unit whose every RAM is flipping_ram.v.
type flipBench struct {
	memories []rtlgen.Memory
	runs     []SoundRun
}

func newFlipBench(t *testing.T, unit string) *flipBench {
	const small = ", parity = 1, logs = 2, iotlb_sets = 2, iotlb_ways = 2, walk_entries = 2, walkers = 2, context_entries = 2, large_entries = 2, queue_depth = 4, get_depth = 4"
	p, _, err := paramfile.Parse("the unit", []byte(strings.ReplaceAll(unit+small, ", ", "\n")))
	require.NoError(t, err)
	written, err := rtlgen.Options{Params: p}.Write(t.TempDir(), false)
	require.NoError(t, err)

	b := &flipBench{memories: written.Memories}
	rtl := verif.GeneratedRTL(rtlgen.Options{Params: p, Use: map[string]string{"aa_ram": "flipping_ram.v"}})
	t.Cleanup(func() { assert.NoError(t, rtl.Close()) })
	timings, requests := []verif.Timing{verif.Steady, verif.Stalled}, 500
	if !thorough() {
		rtl.Variant, timings, requests = sim_wrap.Quick, timings[:1], 100
	}
	for i, timing := range timings {
		trials, err := Trials(p, timing, random.Run{Seed: *flipSeed + uint64(i), Requests: requests})
		require.NoError(t, err)
		for _, trial := range trials {
			trial.RTL = rtl
			run, err := Survey(t.Context(), trial, b.memories)
			require.NoError(t, err, trial.Job.Name)
			b.runs = append(b.runs, run)
		}
	}
	return b
}

// draw picks a bit of a word that one of the runs reads.
func (b *flipBench) draw(t *testing.T, dice *rand.Rand, m rtlgen.Memory) (SoundRun, Flip) {
	runs := slices.DeleteFunc(slices.Clone(b.runs), func(r SoundRun) bool { return !r.Reads(m) })
	require.NotEmpty(t, runs, "no case reads it")
	run := runs[dice.IntN(len(runs))]
	if other := runs[dice.IntN(len(runs))]; other.cycles < run.cycles && !thorough() {
		run = other
	}
	return run, run.Draw(dice, m)
}

// triesPerHit bounds the search for a live word.
const triesPerHit = 60

func (b *flipBench) testFlips(t *testing.T, dice *rand.Rand, m rtlgen.Memory) {
	hits, tries := 0, 0
	for ; hits < *flipHits && tries < triesPerHit+4**flipHits; tries++ {
		run, f := b.draw(t, dice, m)
		live, err := run.Try(t.Context(), f)
		require.NoError(t, err)
		if live || uncheckedRAMs.MatchString(f.ram) {
			hits++
		}
	}
	t.Logf("%d hits in %d flips", hits, tries)
	assert.NotZero(t, hits, "no flip met a live word")
}

// testHiddenFlips sees the same judge object when parity cannot help. Unless the RAM is a cache,
// the counters' is damaged soon after, so a stop must not excuse what came before it.
func (b *flipBench) testHiddenFlips(t *testing.T, dice *rand.Rand, m rtlgen.Memory) {
	counters := slices.IndexFunc(b.memories, func(m rtlgen.Memory) bool { return strings.Contains(m.Instance, "u_counters.") })
	for range triesPerHit {
		run, f := b.draw(t, dice, m)
		f.hidden = true
		flips := []Flip{f}
		if !cacheRAMs.MatchString(f.ram) {
			flips = append(flips, Flip{ram: run.reads[b.memories[counters].Instance][0].ram, cycle: f.cycle + 20})
		}
		if _, err := run.Try(t.Context(), flips...); err != nil {
			assert.ErrorIs(t, err, ErrBroken)
			return
		}
	}
	t.Error("no hidden flip was noticed")
}

func TestAFlippedBitIsAMissOrAStop(t *testing.T) {
	units := flipUnits
	if !thorough() {
		units = units[:1]
	}
	for n, unit := range units {
		t.Run(fmt.Sprint("unit ", n), func(t *testing.T) {
			b, telling := newFlipBench(t, unit), 0
			for i, m := range b.memories {
				tells := tellingRAMs.MatchString("." + m.Instance)
				if tells {
					telling++
				}
				t.Run(m.Instance, func(t *testing.T) {
					t.Parallel()
					dice := rand.New(rand.NewPCG(*flipSeed, uint64(i)))
					if b.testFlips(t, dice, m); tells {
						b.testHiddenFlips(t, dice, m)
					}
				})
			}
			assert.Equal(t, strings.Count(tellingRAMs.String(), "|")+1, telling, "tellingRAMs names a RAM that is gone")
		})
	}
}
