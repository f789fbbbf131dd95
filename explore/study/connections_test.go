package study

import "testing"

func TestAllToAllIsLimitedByItsMessages(t *testing.T) {
	for steps, want := range map[int]bool{32: true, 33: false} {
		if got := (connectionsPlan{plan: &plan{Options: Options{Ops: steps}}}).fitsAllToAll(256); got != want {
			t.Errorf("whether %d steps of 256 nodes fit is %v", steps, got)
		}
	}
}

func TestSideTablesHoldTheNodeThatIsTheRTL(t *testing.T) {
	p := &plan{Options: Options{Nodes: []int{100}, RTLNodes: []int{40}}}
	if got := p.sideNodes(); got != 41 {
		t.Errorf("they have %d nodes", got)
	}
}
