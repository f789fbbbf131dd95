package child

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOutboxKeepsOrderAndNeverWaitsBeforeAFlush(t *testing.T) {
	r, w := io.Pipe() // blocks every write until it is read
	o := newOutbox(w)
	var want []byte
	for n := range uint64(batchBytes) {
		o.filling, want = appendMessage(o.filling, Result, nil, n), appendMessage(want, Result, nil, n)
		o.offer()
	}
	assert.Less(t, len(o.filling), len(want), "nothing was sent ahead of the flush")
	go func() { w.CloseWithError(o.flush()) }()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes of %d, equal: %v, error: %v", len(got), len(want), bytes.Equal(got, want), err)
	}
}
