package span

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/dut"
)

// TestAgainstABitmap compares Cover and Outside with marking one byte at a time.
func TestAgainstABitmap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func() dut.Write { return dut.Write{Addr: rng.Uint64N(100), Size: 1 + rng.IntN(20)} }
	var set Set
	for range 5000 {
		align := uint64(1) << rng.IntN(3)
		var writes []dut.Write
		var covered [128]bool
		for range rng.IntN(8) {
			w := draw()
			writes = append(writes, w)
			for addr := w.Addr &^ (align - 1); addr < end(w) || addr%align != 0; addr++ {
				covered[addr] = true
			}
		}
		set.Cover(writes, align)
		for addr, want := range covered {
			if got := slices.ContainsFunc(set, func(w dut.Write) bool { return Holds(w, uint64(addr)) }); got != want {
				t.Fatalf("%v at alignment %d gives %v, which is wrong at %d", writes, align, set, addr)
			}
		}

		w := draw()
		first := slices.Index(covered[w.Addr:end(w)], false)
		got, found := set.Outside(w)
		require.Equal(t, first >= 0, found, "%v outside %v", w, set)
		if found {
			want := dut.Write{Addr: w.Addr + uint64(first)}
			for end(want) < end(w) && !covered[end(want)] {
				want.Size++
			}
			require.Equal(t, want, got, "%v outside %v", w, set)
		}
	}
}
