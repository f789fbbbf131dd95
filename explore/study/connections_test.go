package study

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAllToAllIsLimitedByItsMessages(t *testing.T) {
	for steps, want := range map[int]bool{32: true, 33: false} {
		p := connectionsPlan{plan: &plan{Options: Options{Ops: steps}}}
		assert.Equal(t, want, p.fitsAllToAll(256), "%d steps", steps)
	}
}

func TestSideTablesHoldTheNodeThatIsTheRTL(t *testing.T) {
	p := &plan{Options: Options{Nodes: []int{100}, RTLNodes: []int{40}}}
	assert.Equal(t, 41, p.sideNodes())
}
