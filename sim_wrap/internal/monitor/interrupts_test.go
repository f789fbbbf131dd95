package monitor

import (
	"testing"

	"github.com/aakit/aakit/internal/observer"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

var (
	eventMessage  = pins.Message{Addr: spec.InterruptBase + 0x10, Data: 0x51}
	deviceMessage = pins.Message{Addr: spec.InterruptBase, Data: 9}
	masked        = uint32(spec.EventIM.Mask())
)

func (r *rig) unmask(e observer.Event) {
	r.setReg(e.Data, 0xABCD_0000|eventMessage.Data) // of which the unit keeps 16 bits
	r.setReg(e.Addr, uint32(eventMessage.Addr))
	r.setReg(e.Control, 0)
	r.quiet()
}

func (r *rig) sendsEvent() { r.show(pins.Pins{IRQ: moves(eventMessage)}) }

func TestEvents(t *testing.T) {
	var scripts []script
	for _, e := range observer.Events {
		for _, offset := range []uint32{e.Status, e.Status &^ 7, e.Control} {
			scripts = append(scripts, script{"read passes the message", "order-event", func(r *rig, bad bool) {
				r.unmask(e)
				r.show(pins.Pins{IRQ: waits(eventMessage), RegAR: moves(pins.RegAddress{Addr: offset})})
				r.show(pins.Pins{IRQ: pick(bad, waits(eventMessage), moves(eventMessage)), RegR: moves(pins.RegReply{})})
			}}, script{"message after the mask is read back", "order-event", func(r *rig, bad bool) {
				r.unmask(e)
				r.setReg(e.Control, masked)
				inOrder(bad, r.sendsEvent, func() { r.regReads(offset, masked) })
			}})
		}
		scripts = append(scripts, script{"unmasked again", "order-event", func(r *rig, bad bool) {
			r.unmask(e)
			r.setReg(e.Control, masked)
			r.regReads(e.Control, masked)
			r.setReg(e.Control, pick(bad, masked, 0))
			r.sendsEvent()
		}}, script{"another register need not wait", "order-event", func(r *rig, bad bool) {
			r.unmask(e)
			r.show(pins.Pins{IRQ: waits(eventMessage), RegAR: moves(pins.RegAddress{Addr: pick(bad, e.Control, e.Data)})})
			r.show(pins.Pins{IRQ: waits(eventMessage), RegR: moves(pins.RegReply{})})
		}}, script{"a device sends the same message", "order-event", func(r *rig, bad bool) {
			r.unmask(e)
			r.setReg(e.Control, masked)
			r.regReads(e.Control, masked)
			r.send(pcie_tlp.NewPut(device, eventMessage.Addr, []byte{pick(bad, 0, byte(eventMessage.Data)), 0, 0, 0}))
			r.sendsEvent()
		}}, script{"a read that waits for irq is no hang", "hang", func(r *rig, bad bool) {
			r.unmask(e)
			r.show(pins.Pins{RegAR: moves(pins.RegAddress{Addr: pick(bad, e.Data, e.Control)})})
			r.repeat(2*baseSilence, pins.Pins{IRQ: waits(eventMessage)})
		}})
	}
	playScripts(t, append(scripts, script{"read passes a status word", "order-event", func(r *rig, bad bool) {
		r.setReg(spec.RegGCMD, uint32(spec.GcmdQIE.Mask()))
		r.write(4, frame, 1, 0, 0, 0)
		r.regReads(spec.RegFSTS, 0)
		inOrder(bad, func() { r.answer(4) }, func() { r.regReads(spec.RegICS, 0) })
	}}))
}

// behindInterrupt is a script in which act has to come after a device's interrupt has left.
func behindInterrupt(name string, act func(*rig)) script {
	return script{name, "order-behind-interrupt", func(r *rig, bad bool) {
		r.enableLog(0)
		r.send(deviceMSI())
		inOrder(bad, func() { r.show(pins.Pins{IRQ: moves(deviceMessage)}) }, func() { act(r) })
	}}
}

func deviceMSI() pcie_tlp.TLP {
	return pcie_tlp.NewPut(device, deviceMessage.Addr, []byte{byte(deviceMessage.Data), 0, 0, 0})
}

func TestNothingOvertakesAnInterrupt(t *testing.T) {
	playScripts(t, []script{
		behindInterrupt("write", ownWrite.incur),
		behindInterrupt("completion", (*rig).fence),
		behindInterrupt("record", func(r *rig) {
			r.put(0, 1)
			r.record(1, 0, 0)
			r.answer(1)
		}),
		behindInterrupt("posted_done", func(r *rig) {
			r.put(0)
			r.repeat(2, pins.Pins{PostedDone: true})
		}),
		behindInterrupt("interrupt", func(r *rig) {
			r.send(pcie_tlp.NewPut(device, deviceMessage.Addr, []byte{1, 0, 0, 0}))
			r.show(pins.Pins{IRQ: moves(pins.Message{Addr: deviceMessage.Addr, Data: 1})})
		}),
		{"a put with RO may", "order-behind-interrupt", func(r *rig, bad bool) {
			r.send(deviceMSI())
			put := pcie_tlp.NewPut(device, iova, []byte{1})
			put.Attr = pick[uint8](bad, pcie_tlp.AttrIDO, pcie_tlp.AttrRO)
			r.send(put)
			r.write(1, frame, 1)
		}},
		{"an earlier put of the same bytes gets the doubt", "order-behind-interrupt", func(r *rig, bad bool) {
			r.put(0, pick[byte](bad, 2, 1))
			r.send(deviceMSI())
			r.put(0, 1)
			r.write(1, frame, 1)
		}},
		{"a poisoned put is no interrupt", "order-behind-interrupt", func(r *rig, bad bool) {
			msi := deviceMSI()
			msi.EP = !bad
			r.send(msi)
			r.fence()
		}},
	})
}
