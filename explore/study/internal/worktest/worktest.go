// Package worktest helps the workloads' tests.
package worktest

import (
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// Config describes a cluster of default models, on a network with so many paths.
func Config(nodes, paths int) cluster.Config {
	c := cluster.Config{Nodes: nodes, Costs: cluster.DefaultCosts(), Seed: 1}
	c.Costs.Network.Paths = paths
	c.NewUnit = func(int) (dut.Unit, error) { return model.New(spec.Defaults()) }
	return c
}

// Corrupting makes the units flip a bit in each TLP whose payload has so many bytes.
func Corrupting(c cluster.Config, bytes int) cluster.Config {
	sound := c.NewUnit
	c.NewUnit = func(node int) (dut.Unit, error) {
		unit, err := sound(node)
		return corrupting{unit, bytes}, err
	}
	return c
}

type corrupting struct {
	dut.Unit
	bytes int
}

func (c corrupting) Send(tlp []byte) error {
	if len(tlp) == pcie_tlp.HeaderBytes(tlp[0])+c.bytes {
		tlp[len(tlp)-1] ^= 1
	}
	return c.Unit.Send(tlp)
}
