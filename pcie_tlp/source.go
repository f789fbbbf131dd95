package pcie_tlp

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/spec"
)

// Source is on whose behalf a request is made: a device function and, with a
// PASID prefix, a process that uses it.
type Source struct {
	Requester  spec.SID
	HasPASID   bool
	PASID      uint32
	Privileged bool
}

// Source returns who made a request.
func (t *TLP) Source() Source {
	s := Source{Requester: t.Requester}
	for prefix := range slices.Chunk(t.Prefixes, DW) {
		if prefix[0] == spec.PrefixPASID {
			word := uint64(binary.BigEndian.Uint32(prefix))
			s.HasPASID, s.PASID, s.Privileged = true, uint32(spec.PasidValue.Get(word)), spec.PasidPrivileged.IsSet(word)
		}
	}
	return s
}

// Transaction is what a request and its completions have in common. A PASID is
// no part of it, since completions carry none.
type Transaction struct {
	Requester spec.SID
	Tag       uint16 // all ten bits
}

// Transaction returns that of a request or of a completion.
func (t *TLP) Transaction() Transaction { return Transaction{t.Requester, t.Tag} }

// TransactionOf is Transaction for a TLP as the ports carry it. It is zero if
// the header is not whole.
func TransactionOf(tlp []byte) Transaction {
	var t TLP
	_ = t.DecodePort(tlp)
	return t.Transaction()
}

// Compare orders transactions by requester, then by tag.
func (a Transaction) Compare(b Transaction) int {
	return cmp.Or(cmp.Compare(a.Requester, b.Requester), cmp.Compare(a.Tag, b.Tag))
}

// Subject is what a message is about, and whom it is for. Messages with the same one keep their order.
type Subject struct {
	Code   uint8
	Target spec.SID
}

// SubjectOf returns that of a message that is routed by ID.
func SubjectOf(message []byte) Subject {
	var t TLP
	_ = t.Decode(message) // it is zero if the header is not whole
	return Subject{t.Code, spec.SID(spec.MsgTarget.Get(t.Body))}
}
