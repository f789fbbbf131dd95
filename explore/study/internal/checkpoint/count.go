package checkpoint

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

// Counts is the puts and gets to each page of one node.
type Counts [Pages]struct{ Puts, Gets int }

func (c *Counts) add(kind spec.Kind, addr uint64) {
	if page := &c[addr/spec.PageSize]; kind == spec.KindPut {
		page.Puts++
	} else {
		page.Gets++
	}
}

// Counted is the outcome of Count.
type Counted struct {
	Nodes []Counts
	Time  cluster.Time
}

// Count has every node put and get on pages of Zipf popularity. With watch,
// handlers count the accesses to each page, and their counts are checked
// against the origins' own.
func Count(ctx context.Context, config cluster.Config, accesses int, watch bool) (_ Counted, err error) {
	counts := make([]Counts, config.Nodes)
	config.Setup = everything{}.setUp
	synchronize := everything{}.synchronize
	if watch {
		synchronize = logged{}.synchronize
		config.Setup = func(n *cluster.Node) error {
			return logged{}.listen(n, cluster.Watch, func(_ *cluster.Proc, a *cluster.Access) error {
				counts[n.ID()].add(a.Kind, a.Addr)
				return nil
			})
		}
	}
	c, err := cluster.New(config)
	if err != nil {
		return Counted{}, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	want := make([]Counts, config.Nodes)
	elapsed, err := c.RunAll(ctx, func(p *cluster.Proc) error {
		skewedTraffic(p, config.Seed, accesses, want)
		return synchronize(p)
	})
	for id := 0; watch && err == nil && id < config.Nodes; id++ {
		if counts[id] != want[id] {
			err = work.Wrongf("node %d counted other accesses than were sent to it", id)
		}
	}
	return Counted{counts, elapsed}, err
}

// skewedTraffic sends one put for every two gets, and notes each in sent.
func skewedTraffic(p *cluster.Proc, seed uint64, accesses int, sent []Counts) {
	const threads = 16
	rng := rand.New(rand.NewPCG(seed, uint64(p.Node().ID())))
	pages := rand.NewZipf(rng, 1.1, 1, Pages-1)
	p.Parallel(threads, func(p *cluster.Proc, thread int) (err error) {
		for i, data := thread, make([]byte, putBytes); err == nil && i < accesses; i += threads {
			target, addr, kind := rng.IntN(len(sent)), pages.Uint64()*spec.PageSize, spec.KindGet
			if i%3 == 0 {
				kind = spec.KindPut
				p.Put(target, addr, data)
			} else {
				err = p.Get(target, addr, data)
			}
			sent[target].add(kind, addr)
		}
		return err
	})
}
