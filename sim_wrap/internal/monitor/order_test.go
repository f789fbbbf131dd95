package monitor

import (
	"testing"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

// A debt is a put whose write or record, with ID 1, memory has yet to answer.
type debt struct {
	name  string
	incur func(*rig)
}

var (
	ownWrite = debt{"write", func(r *rig) {
		r.put(0x40, 1, 2, 3, 4)
		r.write(1, frame+0x40, 1, 2, 3, 4)
	}}
	ownRecord = debt{"record", func(r *rig) {
		r.enableLog(0xFFFF_FFE0) // so that TAIL wraps to 0
		r.put(0x40, 1, 2, 3, 4)
		r.record(1, 0xFFFF_FFE0, 0x40)
	}}
)

// mustWait is a script in which act has to come after the debt is answered.
func mustWait(name, rule string, d debt, act func(*rig)) script {
	return script{name + " before the " + d.name, rule, func(r *rig, bad bool) {
		d.incur(r)
		inOrder(bad, func() { r.answer(1) }, func() { act(r) })
	}}
}

func (r *rig) fence() {
	r.get(0x80, 0)
	r.complete(0, 0, 0, 0)
}

func (r *rig) deviceInterrupt() {
	r.send(deviceMSI())
	r.show(pins.Pins{IRQ: moves(deviceMessage)})
}

func (r *rig) flush(status spec.FlushStatus) {
	r.get(0x100, spec.FlushBytes)
	r.complete(byte(status), 0, 0, 0, 0, 0, 0, 0)
}

func (r *rig) logInterrupt() { r.show(pins.Pins{IRQ: moves(logMessage)}) }

// copiedPut has memory take a put's record, and give its own write a response.
func (r *rig) copiedPut(resp uint8) {
	r.enableLog(0)
	ownWrite.incur(r)
	r.record(2, 0, 0x40)
	r.answer(2)
	r.show(pins.Pins{B: moves(pins.Response{ID: 1, Resp: resp})})
}

func TestNothingOvertakesAWrite(t *testing.T) {
	playScripts(t, []script{
		mustWait("posted_done", "posted-done", ownWrite, (*rig).postedDone),
		mustWait("posted_done", "posted-done", ownRecord, (*rig).postedDone),
		mustWait("fence", "order-fence", ownWrite, (*rig).fence),
		mustWait("fence", "order-fence", ownRecord, (*rig).fence),
		mustWait("device interrupt", "order-interrupt", ownWrite, (*rig).deviceInterrupt),
		mustWait("device interrupt", "order-interrupt", ownRecord, (*rig).deviceInterrupt),
		mustWait("notify", "order-publish", ownRecord, func(r *rig) { r.notify(0) }),
		mustWait("TAIL", "order-publish", ownRecord, func(r *rig) { r.regReads(spec.DoorbellReg(0, spec.DoorbellTail), 0) }),
		mustWait("log interrupt", "order-log-interrupt", ownRecord, (*rig).logInterrupt),
		mustWait("done flush", "order-flush", ownRecord, func(r *rig) {
			r.setHead(0) // which the unit ignores until TAIL is there
			r.flush(spec.FlushDone)
		}),
		mustWait("whole get", "order-read", ownWrite, func(r *rig) {
			r.get(0x200, 4)
			r.read(frame + 0x200)
			r.complete(0, 0, 0, 0)
		}),
		{"only the get's read", "order-read", func(r *rig, bad bool) {
			ownWrite.incur(r)
			r.get(0x200, 4)
			inOrder(bad, func() { r.answer(1) }, func() { r.read(frame + 0x200) })
			r.complete(0, 0, 0, 0)
		}},
		{"a later put need not be waited for", "order-read", func(r *rig, bad bool) {
			inOrder(bad, func() { r.get(0x200, 4) }, func() { ownWrite.incur(r) })
			r.read(frame + 0x200)
			r.complete(0, 0, 0, 0)
			r.answer(1)
		}},
		{"a flush need not wait for a plain put", "order-read", func(r *rig, bad bool) {
			r.enableLog(0)
			ownWrite.incur(r)
			r.get(0x100, spec.FlushBytes)
			r.read(frame + 0x100) // of a table, if this is a flush
			r.complete(pick[byte](bad, 0x55, 0), 0, 0, 0, 0, 0, 0, 0)
			r.answer(1)
		}},
		{"of two like puts the later gets the doubt", "posted-done", func(r *rig, bad bool) {
			ownWrite.incur(r)
			r.answer(1)
			ownWrite.incur(r)
			r.repeat(pick(bad, 2, 1), pins.Pins{PostedDone: true})
			r.answer(1)
		}},
	})
}

func TestPostedDoneCounts(t *testing.T) {
	playScripts(t, []script{
		{"pulse for a get", "posted-done", func(r *rig, bad bool) {
			r.send(pick(bad, pcie_tlp.NewGet(device, 1, iova, 4), pcie_tlp.NewPut(device, iova, nil)))
			r.postedDone()
		}},
		{"no pulse for a message", "posted-done", func(r *rig, bad bool) {
			r.show(pins.Pins{Request: moves(beatOf([]byte{0x34, 15: 0}))})
			r.show(pins.Pins{PostedDone: !bad})
			r.quiet()
		}},
		{"only a full log holds a pulse back", "posted-done", func(r *rig, bad bool) {
			r.enableLog(0)
			r.logPuts(pick(bad, 1, 256))
			r.put(0, 1)
			r.quiet()
		}},
	})
}

func TestLogs(t *testing.T) {
	playScripts(t, []script{
		{"TAIL passes a hole", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			r.put(0, 1)
			r.record(1, 0, 0)
			r.put(4, 1)
			r.record(2, 32, 4)
			r.answer(2)
			inOrder(bad, func() { r.answer(1) }, func() { r.notify(64) })
		}},
		{"TAIL passes a failed record", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			r.put(0, 1)
			r.record(1, 0, 0)
			r.show(pins.Pins{B: moves(pins.Response{ID: 1, Resp: pick[uint8](bad, spec.RespSlvErr, spec.RespOkay)})})
			r.notify(32)
		}},
		{"TAIL passes a copied put's own write", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			ownWrite.incur(r)
			r.record(2, 0, 0x40)
			r.answer(2)
			inOrder(bad, func() { r.answer(1) }, func() { r.notify(32) })
		}},
		{"TAIL passes a put that memory failed", "order-publish", func(r *rig, bad bool) {
			r.copiedPut(pick[uint8](bad, spec.RespSlvErr, spec.RespOkay))
			r.notify(32)
		}},
		{"a failed put is reason to interrupt", "order-log-interrupt", func(r *rig, bad bool) {
			r.setReg(spec.LogReg(0, spec.LogThreshold), 64)
			r.copiedPut(pick[uint8](bad, spec.RespOkay, spec.RespDecErr))
			r.logInterrupt()
		}},
		{"a ring at address 0 is refused", "order-publish", func(r *rig, bad bool) {
			r.setReg(spec.LogReg(0, spec.LogBase), pick[uint32](bad, 1<<20, 0))
			r.setReg(spec.LogReg(0, spec.LogCtl), uint32(spec.LogCtlEN.Put(1)|spec.LogCtlSize.Put(spec.MinLogSize)))
			r.regReads(spec.DoorbellReg(0, spec.DoorbellTail), 32)
		}},
		{"so is a notify word there", "order-publish", func(r *rig, bad bool) {
			r.setReg(spec.LogReg(0, spec.LogBase), 1<<20)
			r.setReg(spec.LogReg(0, spec.LogCtl), uint32(spec.LogCtlEN.Put(1)|spec.LogCtlNotify.Put(pick[uint64](bad, 0, 1))|spec.LogCtlSize.Put(spec.MinLogSize)))
			r.regReads(spec.DoorbellReg(0, spec.DoorbellTail), 32)
		}},
		{"unconsumed record overwritten", "order-overrun", func(r *rig, bad bool) {
			r.enableLog(0)
			r.logPuts(256)
			r.setHead(pick[uint32](bad, 33, 32)) // the unit ignores the first
			r.record(1, 256*32, 0)
		}},
		{"flush done before HEAD moves", "order-flush", func(r *rig, bad bool) {
			r.enableLog(0)
			r.logPuts(2)
			r.setHead(32)
			r.flush(spec.FlushBusy)
			inOrder(bad, func() { r.setHead(64) }, func() { r.flush(spec.FlushDone) })
		}},
		{"interrupt below the threshold", "order-log-interrupt", func(r *rig, bad bool) {
			r.setReg(spec.LogReg(0, spec.LogThreshold), 64)
			r.enableLog(0)
			r.logPuts(1)
			r.get(0x100, pick(bad, 4, spec.FlushBytes)) // a parked flush is reason enough
			r.logInterrupt()
		}},
		{"a disabled log's ring is plain memory", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			r.setReg(spec.LogReg(0, spec.LogCtl), 0)
			r.regReads(spec.LogReg(0, spec.LogCtl), pick[uint32](bad, 1, 0))
			r.notify(32)
		}},
		{"a device that writes the notify word", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			r.put(notifyWord%spec.PageSize, pick[byte](bad, 64, 32), 0, 0, 0)
			r.notify(32)
		}},
	})
}
