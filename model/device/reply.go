package device

import (
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// Reply is what has come back for one request.
type Reply[T any] struct {
	For    T // what the caller sent the request for
	Data   []byte
	Status spec.Status // of the latest completion
	Done   bool
}

// Outstanding holds the replies that still lack their last completion.
type Outstanding[T any] map[pcie_tlp.Transaction]*Reply[T]

// Await returns the empty reply to a request whose tag is free.
func (o Outstanding[T]) Await(request *pcie_tlp.TLP, purpose T) *Reply[T] {
	reply := &Reply[T]{For: purpose}
	o[request.Transaction()] = reply
	return reply
}

// Receive adds a completion to its reply, and frees the tag if it is the last.
// It returns nil for a completion that nothing awaits.
func (o Outstanding[T]) Receive(completion *pcie_tlp.TLP) *Reply[T] {
	reply := o[completion.Transaction()]
	if reply == nil {
		return nil
	}
	data, last := completion.Returned()
	reply.Data, reply.Status, reply.Done = append(reply.Data, data...), completion.Status, last
	if last {
		delete(o, completion.Transaction())
	}
	return reply
}
