package device

import (
	"bytes"
	"maps"
	"testing"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

func TestCutKeepsToPagesAndTheLimit(t *testing.T) {
	for size, want := range map[int]map[int]int{0: {0: 0}, 3: {0: 3}, 200: {0: 3, 3: 128, 131: 69}} {
		if got := maps.Collect(Cut(0xFFD, size, 128)); !maps.Equal(got, want) {
			t.Errorf("%d bytes are cut into %v, not %v", size, got, want)
		}
	}
}

func TestAReplyIsPutTogetherFromItsOwnCompletions(t *testing.T) {
	data, outstanding := bytes.Repeat([]byte("abc"), 64), Outstanding[string]{}
	get, other := (&Device{ID: 1}).Get(0, len(data)), (&Device{ID: 2}).Get(0, len(data))
	reply := outstanding.Await(&get, "get")
	for p := range get.Split(pcie_tlp.EveryRCB, 128, 64) {
		own, stray := get.Completion(0, spec.StatusSC, p, data[p.Offset:][:p.Size]), other.Completion(0, spec.StatusUR, p, nil)
		if reply.Done || outstanding.Receive(&stray) != nil || outstanding.Receive(&own) != reply {
			t.Fatalf("at byte %d, the reply is %+v", p.Offset, reply)
		}
	}
	if !reply.Done || !bytes.Equal(reply.Data, data) || len(outstanding) > 0 {
		t.Errorf("the reply is %+v, and %d are outstanding", reply, len(outstanding))
	}
}
