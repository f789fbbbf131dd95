package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var pagingProbes = []Probe{
	{Name: "ats-stalled-responses", Doc: "§page-requests: the unit's own responses back up behind tx_msg without loss, and shut out no register write or descriptor", ATS: true, Scalable: true, Steady: true, run: stalledResponses},
	{Name: "ats-page-request-order", Doc: "§page-requests: a descriptor follows earlier puts, and PQT and the next turn follow memory's answer to it", ATS: true, Scalable: true, Steady: true, run: pageRequestOrder},
	{Name: "ats-pause-awaits-descriptor", Doc: "no pause begins while a page request's descriptor is written", ATS: true, Scalable: true, Bare: true, Stock: true, Steady: true, run: pauseAwaitsDescriptor},
	{Name: "ats-page-event-waits", Doc: "§order: a read of PQT, PRS or PECTL waits for the page request event's message", ATS: true, Scalable: true, Steady: true, run: pageEventWaits},
	{Name: "ats-contexts-hit", Doc: "translated requests, translation requests and page requests find their contexts in the cache", ATS: true, Scalable: true, Stock: true, run: deviceContextsHit},
	{Name: "ats-right-changes", Doc: "§device-tlbs: a translation request sets D just if it returns W, whenever a CPU changes that right", ATS: true, Scalable: true, Steady: true, run: rightChanges},
	{Name: "ats-flag-fails", Doc: "§device-tlbs: a translation request whose flag cannot be set is recorded, and gets CA with 0x7D and no rights with 0x91", ATS: true, Scalable: true, harness: sim_wrap.Options{NoExclusives: true}, run: translationFlagFails},
}

// startPaging is startNested for a device that may ask for pages.
func (r *timedRig) startPaging(first host.DomainConfig) *host.PageQueue {
	r.Scalable()
	r.AllowATS()
	r.startNested(first)
	queue := rig.Value(r.Host.EnablePageQueue(host.PageQueueConfig{Event: host.Message{Addr: spec.InterruptBase, Data: 2}}))
	r.forget()
	return queue
}

func (r *timedRig) askForPage(group int) {
	r.SendMessage(pcie_tlp.PageRequest{From: nic, Group: uint16(group), Read: true, Last: true})
}

func (r *timedRig) askForTranslation(at rig.Place) pcie_tlp.TLP {
	return r.Send(pcie_tlp.NewTranslationRequest(nic, r.Device.NextTag(), at.IOVA, false).From(r.Device.Source()))
}

func deviceContextsHit(r *timedRig) {
	r.startPaging(host.DomainConfig{PresetFlags: true})
	at := r.Page(plain)
	for _, c := range []struct {
		name string
		send func()
	}{
		{"translation request", func() { r.askForTranslation(at) }},
		{"page request", func() { r.askForPage(0) }},
		{"translated put", func() {
			r.Device.HasPASID = false
			r.Send(r.Device.Put(at.IOVA, zeros(4)).Translated(at.Addr))
		}},
	} {
		for range 2 {
			r.forget()
			c.send()
			r.untilQuiet()
		}
		r.expect(len(r.accesses("ar", r.ContextEntry(), false)) == 0, "a second %s fetched its context again", c.name)
	}
}

func stalledResponses(r *timedRig) {
	const requests = 24
	r.startDevices() // in legacy mode, where each page request faults
	r.whileHeld("tx_msg", requests, r.askForPage)
	r.hold("tx_msg")
	r.Write64(spec.RegIOTLB, allPages)
	r.enqueue(forgetAll(nic))
	r.wait(heldUp)
	r.expect(r.count("tx_msg") == 0, "a register write waited for tx_msg")
	r.release()
	r.untilQuiet()
	responses := 0
	for _, e := range r.transfers["tx_msg"] {
		if group := int(field(e, spec.PageRspGroup)); field(e, spec.MsgCode) == spec.MsgInvalidate {
			r.expect(responses < requests, "an invalidate request waited for every response")
		} else {
			r.expect(group == responses, "response %d is for group %d", responses, group)
			responses++
		}
	}
	r.expect(responses == requests && r.count("tx_msg") == requests+1, "%d messages left, %d of them responses", r.count("tx_msg"), responses)
}

func pageRequestOrder(r *timedRig) {
	r.startPaging(host.DomainConfig{PresetFlags: true})
	at := r.Page(plain)
	for earlier, tail := range []uint64{0, 1} {
		var get pcie_tlp.TLP
		r.whileHeld("b", 1, func(int) {
			for range earlier {
				r.Put(at, zeros(8))
			}
			r.askForPage(0)
			get = r.Get(at, 8)
		})
		r.expect(r.count("aw") == 1, "there are %d writes before memory has answered the first", r.count("aw"))
		r.expect(spec.PageSlot.Get(r.Read32(spec.RegPQT)) == tail && r.count("irq") == 0, "software is told of a descriptor that memory has not answered")
		r.expect(!r.answered(get), "a get has passed a page request")
		r.post(spec.RegLinkCtl, 4, r.Read32(spec.RegLinkCtl)) // which must not make the request start again
		r.wait(heldUp)
		r.release()
		r.untilQuiet()
		got := spec.PageSlot.Get(r.Read32(spec.RegPQT))
		r.expect(got == tail+1, "one page request moved PQT from slot %d to %d", tail, got)
	}
}

func pauseAwaitsDescriptor(r *timedRig) {
	r.startPaging(host.DomainConfig{PresetFlags: true})
	r.whileHeld("b", 1, r.askForPage)
	r.post(spec.RegLinkCtl, 4, r.Read32(spec.RegLinkCtl))
	r.wait(heldUp)
	r.expect(r.count("reg_b") == 0, "a write that takes a pause was answered before the descriptor's was")
	r.release()
}

func pageEventWaits(r *timedRig) {
	r.startPaging(host.DomainConfig{PresetFlags: true})
	for _, offset := range []uint32{spec.RegPQT, spec.RegPRS, spec.RegPECTL} {
		r.Write32(spec.RegPRS, spec.PrsPPR.Mask())
		r.whileHeld("irq", 1, r.askForPage)
		r.readsPass(spec.RegPQH, spec.RegFSTS)
		r.stall(heldUp, []string{"irq"})
		r.Read32(offset)
		r.expect(r.count("irq") == 1, "a read of %s passed the event's message", r.name(offset))
	}
}

func translationFlagFails(r *timedRig) {
	r.startPaging(host.DomainConfig{})
	ask := r.askForTranslation(r.Page(plain))
	r.untilQuiet()
	r.ends(ask, spec.StatusCA)
	r.faulted(spec.FaultSecondFlagFailed)

	r.EnterPASID(host.DomainConfig{ID: mainDomain + 1, FirstStage: true}, 1)
	ask = r.askForTranslation(r.Page(plain))
	r.untilQuiet()
	entry := r.returned(ask)
	r.expect(entry == 0, "with 0x91 the entry is %#x, not 0", entry)
	r.faulted(spec.FaultFirstFlagFailed)
}

func rightChanges(r *timedRig) {
	const stride = 13
	r.startPaging(host.DomainConfig{})
	for _, rights := range []host.Rights{plain, host.R} {
		for delay, over := 0, false; !over; delay += stride {
			at := r.Page(rights)
			r.forget()
			ask := r.askForTranslation(at)
			r.wait(delay)
			over = r.answered(ask)
			r.Store(r.Entry(at, 1), r.Load(r.Entry(at, 1))^spec.PteW.Mask())
			r.untilQuiet()
			a := r.ends(ask, spec.StatusSC)
			entry, _ := a.Translation()
			dirty := spec.FsD.IsSet(r.Load(r.ProcessEntry(at, 1)))
			r.expect(entry.Read && entry.Write == dirty, "with a change after %d cycles the entry is %v, but the first stage's D is %t", delay, entry, dirty)
		}
	}
}
