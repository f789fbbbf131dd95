package replay

import (
	"bytes"
	"errors"
	"testing"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

const nodes = 3

var (
	chase = Chase{Nodes: nodes, Gets: 20, BlockBytes: 64, Overlap: true}
	sort  = Sort{Nodes: nodes, Keys: 2000, Compare: cluster.Nanosecond}
)

func TestEverySchemeMatchesTheReferenceAndRecovers(t *testing.T) {
	for _, scheme := range Schemes {
		for _, paths := range []int{1, 4} {
			for _, program := range []Program{chase, sort, Chase{Nodes: nodes, Gets: 80, BlockBytes: 4096}, Sort{Nodes: nodes, Keys: 1}} {
				r, err := Run(t.Context(), worktest.Config(nodes, paths), scheme, program)
				if err != nil || (r.Recovery == 0) != (scheme == Unlogged) {
					t.Errorf("%s, %+v on %d paths: recovered in %v: %v", scheme, program, paths, r.Recovery, err)
				}
			}
		}
	}
}

func TestOnlyActiveLoggingSendsNothingExtra(t *testing.T) {
	for scheme, each := range map[string]int{Unlogged: 1, "aa": 1, "rma": 2, "am": 2} {
		r, err := Run(t.Context(), worktest.Config(nodes, 1), scheme, chase)
		if worktest.OK(t, err); r.Stats.RemoteOps() != each*chase.TotalGets() {
			t.Errorf("%s sent %d operations for %d gets", scheme, r.Stats.RemoteOps(), chase.TotalGets())
		}
	}
}

// crashed runs a program and kills its last node, which must lose everything.
func crashed(t *testing.T, scheme string, program Program) (*session, *cluster.Node) {
	s, err := start(worktest.Config(nodes, 1), scheme, program)
	worktest.OK(t, err)
	t.Cleanup(func() { worktest.OK(t, s.cluster.Close()) })
	_, err = s.run(t.Context())
	victim := s.cluster.Node(nodes - 1)
	worktest.OK(t, errors.Join(err, victim.Kill()))
	exposed, _ := program.sizes()
	worktest.OK(t, work.Compare(victim, 0, make([]byte, exposed)))
	if err := program.check(s.cluster); !errors.Is(err, work.ErrWrong) {
		t.Fatalf("with a node wiped, the check gave %v", err)
	}
	return s, victim
}

func TestRecoveryNeedsEveryRecord(t *testing.T) {
	for name, damage := range map[string]func(entries [][]byte){
		"first removed": func(e [][]byte) { e[0] = nil },
		"third removed": func(e [][]byte) { e[2] = nil },
		"last removed":  func(e [][]byte) { e[len(e)-1] = nil },
		"last changed":  func(e [][]byte) { e[len(e)-1][work.EntryHeaderBytes] ^= 1 },
	} {
		for _, scheme := range Schemes[1:] {
			for _, program := range []Program{chase, sort} {
				s, victim := crashed(t, scheme, program)
				keeper, addr, journal := s.cluster.Node(0), s.of(victim.ID()), make([]byte, s.capacity)
				worktest.OK(t, keeper.Read(addr, journal))
				var entries [][]byte
				for rest := journal; work.At(rest, 1) != 0; rest = rest[len(entries[len(entries)-1]):] {
					entries = append(entries, rest[:work.EntryHeaderBytes+work.At(rest, 1)])
				}
				damage(entries)
				worktest.OK(t, errors.Join(keeper.Write(addr, make([]byte, len(journal))), keeper.Write(addr, bytes.Join(entries, nil))))
				if _, err := s.recover(t.Context(), victim); !errors.Is(err, work.ErrWrong) {
					t.Errorf("%s, %T, %s: recovery gave %v", scheme, program, name, err)
				}
			}
		}
	}
}

func TestThereIsNoRecoveryWithoutJournals(t *testing.T) {
	s, victim := crashed(t, Unlogged, chase)
	if _, err := s.recover(t.Context(), victim); !errors.Is(err, work.ErrWrong) {
		t.Errorf("recovery gave %v", err)
	}
}
