package hashtable

import (
	"errors"
	"testing"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

func TestEveryVariantMatchesTheReference(t *testing.T) {
	const nodes, inserts = 5, 200
	for _, variant := range Variants {
		for _, paths := range []int{1, 4} {
			for _, o := range []Options{
				{},
				{CollisionRate: 0.5, OneAtATime: true},
				{CollisionRate: MaxCollisionRate, HandlerDelay: 2 * cluster.Microsecond, RingBytes: 8 << 10},
			} {
				o.Variant, o.Inserts = variant, inserts
				r, err := Run(t.Context(), worktest.Config(nodes, paths), o)
				if err != nil {
					t.Fatalf("%+v on %d paths: %v", o, paths, err)
				}
				// The simulator counts what was sent. This is what the algorithms should send.
				want := nodes * inserts
				if variant == "rma" {
					want += 3 * int(o.CollisionRate*nodes*inserts)
				} else if o.OneAtATime {
					want *= 2
				}
				if r.Insert.RemoteOps != want {
					t.Errorf("%+v: the inserts took %d operations, want %d", o, r.Insert.RemoteOps, want)
				}
			}
		}
	}
}

func TestTheCheckFindsADamagedTable(t *testing.T) {
	for name, damage := range map[string]func(e entry) (inBucket, inNextBucket entry){
		"lost":      func(entry) (entry, entry) { return 0, 0 },
		"changed":   func(e entry) (entry, entry) { return e ^ 1, 0 },
		"misplaced": func(e entry) (entry, entry) { return 0, e },
	} {
		r, err := start(worktest.Config(2, 1), Options{Variant: "aa-poll", Inserts: 1})
		worktest.OK(t, err)
		_, err = r.measure(t.Context())
		worktest.OK(t, errors.Join(err, r.check(r.cluster, r.script.want)))
		for key, e := range r.script.want {
			node, bucket := r.home(key)
			here, next := damage(e)
			worktest.OK(t, r.cluster.Node(node).Write(bucket, work.Bytes(uint64(here))))
			worktest.OK(t, r.cluster.Node(node).Write(bucket^cellBytes, work.Bytes(uint64(next))))
		}
		if err := r.check(r.cluster, r.script.want); !errors.Is(err, work.ErrWrong) {
			t.Errorf("a %s entry gave %v", name, err)
		}
		worktest.OK(t, r.cluster.Close())
	}
}

func TestAFullLogDelaysBystandersAndAFullQueueDoesNot(t *testing.T) {
	get := func(variant string) cluster.Time {
		r, err := Run(t.Context(), worktest.Config(2, 1), Options{Variant: variant, Inserts: 1000, HandlerDelay: cluster.Microsecond, RingBytes: 8 << 10, Bystander: true})
		if worktest.OK(t, err); r.Insert.Waits == 0 {
			t.Fatalf("%s never filled its ring", variant)
		}
		return r.BystanderGet
	}
	if log, queue := get("aa-poll"), get("am-poll"); log < 5*queue {
		t.Errorf("a plain get takes %v beside a full log, and %v beside a full queue", log, queue)
	}
}

func BenchmarkInserts(b *testing.B) {
	for _, variant := range Variants {
		b.Run(variant, func(b *testing.B) {
			for b.Loop() {
				_, err := Run(b.Context(), worktest.Config(1024, 1), Options{Variant: variant, Inserts: 128, CollisionRate: 0.25})
				worktest.OK(b, err)
			}
		})
	}
}
