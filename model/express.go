package model

import (
	"github.com/aakit/aakit/model/internal/accesslog"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

// expressTurn is takeTurn for a unit that needs no account of its turns. It is
// twice as fast for a plain put that neither faults nor waits, and hands the
// rest over. It adds no rule: a test holds its results equal to takeTurn's.
func (u *Unit) expressTurn(tlp []byte) bool {
	from, tag, addr, payload := pcie_tlp.PlainPut(tlp)
	if payload == nil || len(payload) > u.regs.mps() || vtd.InInterruptRange(addr) || !u.remap.Translating() {
		return u.takeTurn(tlp)
	}
	request := vtd.Request{Addr: addr, Requester: from, Access: vtd.Put}
	var t vtd.Translation
	u.remap.Translate(request, &t)

	log, logged := t.Leaf.Log(), t.Outcome != vtd.Allowed
	var data []byte
	if t.Leaf.Has(spec.PteWLD) {
		data = payload
	}
	if t.Fault != spec.FaultNone || logged && !u.logs.Takes(log, t.Domain, accesslog.Size(len(data))) {
		u.turn = Turn{Translation: t}
		_ = u.turn.TLP.DecodePort(tlp) // PlainPut has seen the header
		return u.translatedTurn(request)
	}

	allowed := t.Outcome != vtd.Redirected
	failed := allowed && !u.ports.Write(t.Addr, payload)
	if failed {
		u.regs.MemErrors++
	}
	if logged {
		var header accesslog.Header // a literal would be built aside and copied, which stalls the CPU
		header.Addr, header.Length, header.Requester, header.Tag = addr, len(payload), from, tag
		header.Domain, header.Kind, header.Allowed, header.Failed = t.Domain, spec.KindPut, allowed, failed
		header.FirstBE, header.LastBE = pcie_tlp.AllBytes, pcie_tlp.AllBytes
		u.logs.Append(log, &header, data, new(accesslog.Placement))
	}
	return true
}
