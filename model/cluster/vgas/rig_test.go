package vgas_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/internal/audit"
	"github.com/aakit/aakit/model/cluster/internal/clustertest"
	"github.com/aakit/aakit/model/cluster/vgas"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const (
	page         = vgas.PageSize
	nodes        = 4
	owner, guest = 1, 2 // domains
	microsecond  = cluster.Microsecond
)

// rig is a space whose errors fail the test.
type rig struct {
	*vgas.Space
	t       *testing.T
	cluster *cluster.Cluster
	book    audit.Book
	params  spec.Params
	running int // sessions that whileBusy outlasts
}

func newRig(t *testing.T, config vgas.Config, changes ...func(*cluster.Config, *spec.Params)) *rig {
	t.Helper()
	r := &rig{t: t, params: spec.Defaults()}
	c := cluster.Config{Nodes: nodes, Costs: cluster.DefaultCosts(), NameOrigins: true, NewUnit: func(int) (dut.Unit, error) {
		unit, err := model.New(r.params)
		return nodeBitsGuard{r.book.Watch(unit)}, err
	}}
	for _, change := range changes {
		change(&c, &r.params)
	}
	r.cluster = clustertest.New(t, c)
	var err error
	r.Space, err = vgas.New(r.cluster, config)
	require.NoError(t, err)
	return r
}

// reordering gives the network paths whose lengths differ by more than a round trip.
func reordering(seed uint64) func(*cluster.Config, *spec.Params) {
	return func(c *cluster.Config, _ *spec.Params) {
		c.Seed, c.Costs.Network.Paths, c.Costs.Network.PathSkewNS = seed, 4, 2500
	}
}

func (r *rig) alloc(node, domain, pages int) vgas.Addr {
	r.t.Helper()
	addr, err := r.Alloc(node, domain, uint64(pages)*page)
	require.NoError(r.t, err)
	return addr
}

type program func(*cluster.Proc, *vgas.Session) error

// start starts a program with a session.
func (r *rig) start(node, domain int, body program) {
	r.running++
	r.attach(node, domain, func(p *cluster.Proc, s *vgas.Session) error {
		defer func() { r.running-- }()
		return body(p, s)
	})
}

// whileBusy repeats a step until the programs of start have ended.
func (r *rig) whileBusy(node, domain int, step program) {
	r.attach(node, domain, func(p *cluster.Proc, s *vgas.Session) (err error) {
		for r.running > 0 && err == nil {
			err = step(p, s)
		}
		return err
	})
}

func (r *rig) attach(node, domain int, body program) {
	r.cluster.Node(node).Go(func(p *cluster.Proc) error {
		p.Domain = domain
		s, err := r.Attach(p)
		if err != nil {
			return err
		}
		return body(p, s)
	})
}

func (r *rig) run() {
	r.t.Helper()
	deadline := r.cluster.Now() + 500_000*microsecond
	r.whileBusy(0, owner, func(p *cluster.Proc, _ *vgas.Session) error {
		if p.Sleep(1000 * microsecond); p.Now() > deadline {
			return errors.New("the programs make no progress")
		}
		return nil
	})
	require.NoError(r.t, r.cluster.Run(r.t.Context()))
}

// do runs a program, and returns what the cluster counted meanwhile of TLPs and
// of records and messages handled.
func (r *rig) do(node, domain int, body func(*vgas.Session) error) (tlps, handled int) {
	r.t.Helper()
	before := r.cluster.Stats()
	r.start(node, domain, func(_ *cluster.Proc, s *vgas.Session) error { return body(s) })
	r.run()
	after := r.cluster.Stats()
	return after.TLPs - before.TLPs, after.Handled - before.Handled
}

func second[T any](_ T, err error) error { return err }

// nodeBitsGuard fails a run in which a request's address has more than the virtual bits.
type nodeBitsGuard struct{ dut.Unit }

func (g nodeBitsGuard) Send(wire []byte) error {
	var tlp pcie_tlp.TLP
	if err := tlp.DecodePort(wire); err != nil {
		return err
	}
	if addr := vgas.Addr(tlp.Addr); addr.Node() != 0 {
		return fmt.Errorf("the node bits of %v reached a unit", addr)
	}
	return g.Unit.Send(wire)
}
