package bench

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
	"github.com/aakit/aakit/vtd"
)

func modelMeasurements() []measurement {
	return []measurement{
		{modelGroup, workload{}, []Figure{{Name: "model_hit_per_s", Work: "translations that hit, from 8 devices in turn", Target: atLeast(50e6)}},
			translations(workload{size: 8, areas: repeated(8, area{pages: hotPages, rights: plain, random: true}, true)})},
		{modelGroup, workload{}, []Figure{{Name: "model_miss_per_s", Work: "translations at random over 65,536 pages", Target: atLeast(10e6)}},
			translations(workload{size: 8, areas: []area{{pages: coldPages, rights: plain, random: true}}})},
		{modelGroup, activePut64, []Figure{
			{Name: "model_active_put_per_s", Work: "64-byte TLP bytes in, record published and consumed", Target: atLeast(5e6)},
			{Name: "model_active_put_allocations", Work: "allocations in a round of those", Target: atMost(0)},
		}, activePuts},
	}
}

// Rounds are many and short, so that other work on the machine hardly moves their median.
const (
	rounds        = 1024
	roundRequests = 1 << 13
	// Rounds take their addresses in turn from a pool that is too large for the processor to learn.
	poolRounds = 16
)

// timeRounds returns the median rate, and the fewest allocations of any round: the runtime's own count too.
func timeRounds(ctx context.Context, round func(number int) error) (perSecond, allocations float64, err error) {
	var before, after runtime.MemStats
	rates := make([]float64, rounds)
	runtime.GC()
	for i := 0; i < rounds && err == nil; i++ {
		runtime.ReadMemStats(&before)
		start := time.Now()
		err = round(i)
		rates[i] = roundRequests / time.Since(start).Seconds()
		runtime.ReadMemStats(&after)
		if n := float64(after.Mallocs - before.Mallocs); i == 0 || n < allocations {
			allocations = n
		}
		err = cmp.Or(err, ctx.Err())
	}
	slices.Sort(rates)
	return rates[rounds/2], allocations, err
}

func newModel(c Config, w workload) (*model.Unit, []*host.Log) {
	unit := rig.Value(model.New(c.RTL.Params()))
	return unit, w.setUp(rig.New(unit))
}

func translations(w workload) func(context.Context, Config) ([]float64, error) {
	return func(ctx context.Context, c Config) (_ []float64, err error) {
		defer rig.Catch(&err)
		unit, _ := newModel(c, w)
		requests := make([]lookup, poolRounds*roundRequests)
		for i := range requests {
			from, iova, _ := w.target(i)
			requests[i] = lookup{from.Requester, uint32(iova - firstIOVA)}
		}
		rate, _, err := timeRounds(ctx, func(round int) error {
			return translateAll(unit, requests[round%poolRounds*roundRequests:][:roundRequests])
		})
		return []float64{rate}, err
	}
}

// A lookup is a request in little space, so that the pool leaves the processor's caches to the model.
type lookup struct {
	from   spec.SID
	offset uint32 // from firstIOVA
}

// translateAll is no closure, because Go inlines no calls into the closures of a function that it has inlined.
func translateAll(unit *model.Unit, requests []lookup) error {
	var result vtd.Translation
	for _, r := range requests {
		offset := uint64(r.offset)
		if unit.Translate(vtd.Request{Requester: r.from, Addr: firstIOVA + offset}, &result); result.Addr != firstFrame+offset {
			return wrongf("the model translates %#x to %#x", firstIOVA+offset, result.Addr)
		}
	}
	return nil
}

func activePuts(ctx context.Context, c Config) (_ []float64, err error) {
	defer rig.Catch(&err)
	const batch = 256
	unit, logs := newModel(c, activePut64)
	var tlps [batch][]byte
	for i := range tlps {
		tlps[i] = activePut64.request(i)
	}
	consumed := 0
	handle := func(r *host.Record) { consumed += len(r.Data) }
	rate, allocations, err := timeRounds(ctx, func(int) (err error) {
		consumed = 0
		for sent := 0; sent < roundRequests && err == nil; sent += batch {
			err = handleBatch(unit, tlps[:], logs, handle)
		}
		if want := roundRequests * activePut64.size; err == nil && consumed != want {
			return wrongf("the model's logs held %d bytes of data, not %d", consumed, want)
		}
		return err
	})
	return []float64{rate, allocations}, err
}

func handleBatch(unit *model.Unit, tlps [][]byte, logs []*host.Log, handle func(*host.Record)) error {
	for _, tlp := range tlps {
		if err := unit.Send(tlp); err != nil {
			return err
		}
	}
	for _, log := range logs {
		if _, err := log.Consume(handle); err != nil {
			return err
		}
	}
	_, err := unit.Settle()
	return err
}
