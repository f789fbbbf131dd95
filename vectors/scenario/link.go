package scenario

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const tags = 1 << 10

// answer is what has come back for one repetition of a request.
type answer struct {
	request *request
	parts   []*part
}

// part is what has come back for one TLP.
type part struct {
	answer *answer
	data   []byte
	status spec.Status
	done   bool
}

// data is what the parts returned. A zero-length get returns a DW that means nothing.
func (a *answer) data() (all []byte) {
	for _, p := range a.parts {
		all = append(all, p.data...)
	}
	return all[:min(len(all), a.request.size)]
}

func (a *answer) status() string {
	for _, p := range a.parts {
		switch {
		case !p.done:
			return statusWaiting
		case p.status == spec.StatusUR:
			return statusUR
		case p.status != spec.StatusSC:
			return statusCA
		}
	}
	if a.request.flush {
		return flushStatuses.word(spec.FlushReplyStatus.Get(a.flushReply()))
	}
	return statusOK
}

func (a *answer) dropped() uint64 { return spec.FlushReplyDropped.Get(a.flushReply()) }

func (a *answer) flushReply() uint64 {
	var reply [spec.FlushBytes]byte
	copy(reply[:], a.data())
	return binary.LittleEndian.Uint64(reply[:])
}

func (r *runner) setLink(l host.Link) error {
	l.MaxPayload = cmp.Or(l.MaxPayload, r.unit.Params().MaxPayload)
	r.maxPayload = l.MaxPayload
	return r.host.SetLink(l)
}

// send sends every repetition of a request.
func (r *runner) send(q *request) error {
	if q.raw != nil {
		var t pcie_tlp.TLP
		if err := t.DecodePort(q.raw); err != nil {
			return err
		}
		if t.Type.IsNonPosted() {
			if _, err := r.await(r.newAnswer(q), t.Requester, int(t.Tag)); err != nil {
				return err
			}
		}
		return r.unit.Send(q.raw)
	}
	for i := range q.repeat {
		a := r.newAnswer(q)
		for _, t := range q.cut(q.addr+uint64(i)*q.stride, r.maxPayload) {
			t.EP, t.Tag = q.poisoned, uint16(max(q.tag, 0))
			if t.Type.IsNonPosted() {
				var err error
				if t.Tag, err = r.await(a, q.from, q.tag); err != nil {
					return err
				}
			}
			if err := r.unit.Send(t.Bytes()); err != nil {
				return err
			}
		}
	}
	return nil
}

// cut returns the TLPs that a device would send for the request at addr.
func (q *request) cut(addr uint64, maxPayload int) (tlps []pcie_tlp.TLP) {
	if q.kind.IsAtomic() {
		return append(tlps, pcie_tlp.NewAtomic(q.kind, q.from, 0, addr, q.payload))
	}
	for done := 0; done < q.size || tlps == nil; {
		at, n := addr+uint64(done), 0
		if q.kind == pcie_tlp.MWr {
			n = pcie_tlp.Fit(at, q.size-done, maxPayload)
			tlps = append(tlps, pcie_tlp.NewPut(q.from, at, q.payload[done:done+n]))
		} else {
			n = pcie_tlp.Fit(at, q.size-done, spec.PageSize)
			tlps = append(tlps, pcie_tlp.NewGet(q.from, 0, at, n))
		}
		done += n
	}
	return tlps
}

func (r *runner) newAnswer(q *request) *answer {
	a := &answer{request: q}
	if q.checked {
		r.answers[q] = append(r.answers[q], a)
	}
	return a
}

// await finds a tag for the next part of an answer. If the tag, or every tag,
// is in use, the device first waits for the unit to become quiet.
func (r *runner) await(a *answer, from spec.SID, tag int) (uint16, error) {
	id, free := r.freeTag(from, tag)
	if !free {
		if err := r.settle(); err != nil {
			return 0, err
		}
		r.stirred = true
		if id, free = r.freeTag(from, tag); !free {
			return 0, fmt.Errorf("tag %d is still held by the request on line %d", id.Tag, r.awaited[id].answer.request.line)
		}
	}
	r.awaited[id] = &part{answer: a}
	a.parts = append(a.parts, r.awaited[id])
	return id.Tag, nil
}

func (r *runner) freeTag(from spec.SID, tag int) (id pcie_tlp.Transaction, free bool) {
	if tag != anyTag {
		id = pcie_tlp.Transaction{Requester: from, Tag: uint16(tag)}
		return id, r.awaited[id] == nil
	}
	for i := 0; i < tags && !free; i++ {
		r.lastTag = (r.lastTag + 1) % tags
		id = pcie_tlp.Transaction{Requester: from, Tag: r.lastTag}
		free = r.awaited[id] == nil
	}
	return id, free
}

// receive adds a completion to its answer, and returns the request that it answers.
func (r *runner) receive(completion []byte) (*request, error) {
	var t pcie_tlp.TLP
	if err := t.DecodePort(completion); err != nil {
		return nil, err
	}
	id := t.Transaction()
	p := r.awaited[id]
	if p == nil {
		return nil, fmt.Errorf("the model sent a completion that nothing asked for: %v", t)
	}
	data, last := t.Returned()
	p.data, p.status, p.done = append(p.data, data...), t.Status, last
	if last {
		delete(r.awaited, id)
	}
	return p.answer.request, nil
}
