package monitor

import (
	"testing"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

// readWith is a script of one read, which spoil makes illegal.
func readWith(name, rule string, spoil func(*pins.Address)) script {
	return script{name, rule, func(r *rig, bad bool) {
		a := address(0, frame+spec.PageSize-lanes)
		if bad {
			spoil(&a)
		}
		r.show(pins.Pins{AR: waits(a)})
	}}
}

// atomic plays an exclusive pair on 8 bytes.
func (r *rig) atomic(readResp uint8, writeID uint16, strobe uint64) {
	a := address(3, frame+8)
	a.Lock, a.Size, a.Cache = true, 3, 2
	r.show(pins.Pins{AR: moves(a)})
	r.show(pins.Pins{R: moves(pins.ReadData{ID: 3, Resp: readResp, Last: true})})
	a.ID = writeID
	r.show(pins.Pins{AW: moves(a), W: moves(pins.WriteData{Strobe: strobe, Last: true})})
}

func TestAXI(t *testing.T) {
	twoBeats := address(0, frame)
	twoBeats.Len = 1
	playScripts(t, []script{
		{"valid falls", "axi-stable", func(r *rig, bad bool) {
			r.show(pins.Pins{AR: waits(address(0, frame))})
			r.show(pins.Pins{AR: pins.Channel[pins.Address]{Beat: address(0, frame), Valid: !bad}})
		}},
		{"address changes", "axi-stable", func(r *rig, bad bool) {
			r.show(pins.Pins{AW: waits(address(0, frame))})
			r.show(pins.Pins{AW: moves(address(pick[uint16](bad, 1, 0), frame))})
		}},
		{"strobed data changes", "axi-stable", func(r *rig, bad bool) {
			w := pins.WriteData{Strobe: 1, Last: true}
			r.show(pins.Pins{W: waits(w)})
			w.Data[pick(bad, 0, 1)]++
			r.show(pins.Pins{W: moves(w)})
		}},
		readWith("wrapping burst", "axi-burst", func(a *pins.Address) { a.Burst = 2 }),
		readWith("wide beat", "axi-burst", func(a *pins.Address) { a.Size = 6 }),
		readWith("page crossed", "axi-4k", func(a *pins.Address) { a.Len = 1 }),
		readWith("not cacheable", "axi-attributes", func(a *pins.Address) { a.Cache = 2 }),
		readWith("exclusive and cacheable", "axi-attributes", func(a *pins.Address) { a.Lock, a.Size = true, 3 }),
		readWith("privileged", "axi-attributes", func(a *pins.Address) { a.Prot = 3 }),
		readWith("exclusive on a whole beat", "axi-exclusive", func(a *pins.Address) { a.Lock, a.Cache = true, 2 }),
		{"early WLAST, data first", "axi-wlast", func(r *rig, bad bool) {
			r.show(pins.Pins{W: moves(pins.WriteData{Last: bad})})
			r.show(pins.Pins{AW: moves(twoBeats), W: moves(pins.WriteData{Last: true})})
		}},
		{"no WLAST", "axi-wlast", func(r *rig, bad bool) {
			r.show(pins.Pins{AW: moves(twoBeats), W: moves(pins.WriteData{})})
			r.show(pins.Pins{W: moves(pins.WriteData{Last: !bad})})
		}},
		{"strobe below the address", "axi-strobes", func(r *rig, bad bool) {
			r.show(pins.Pins{AW: moves(address(0, frame+4)), W: moves(pins.WriteData{Strobe: pick[uint64](bad, 0xF8, 0xF0), Last: true})})
		}},
		{"write after a refused exclusive read", "axi-exclusive", func(r *rig, bad bool) {
			r.atomic(pick[uint8](bad, spec.RespOkay, spec.RespExOkay), 3, 0xFF00)
		}},
		{"exclusive write with another ID", "axi-exclusive", func(r *rig, bad bool) { r.atomic(spec.RespExOkay, pick[uint16](bad, 2, 3), 0xFF00) }},
		{"exclusive write of part", "axi-exclusive", func(r *rig, bad bool) { r.atomic(spec.RespExOkay, 3, pick[uint64](bad, 0xF00, 0xFF00)) }},
	})
}

func TestAXILite(t *testing.T) {
	playScripts(t, []script{
		{"response before the data", "axil-response", func(r *rig, bad bool) {
			r.show(pins.Pins{RegAW: moves(pins.RegAddress{})})
			inOrder(bad, func() { r.show(pins.Pins{RegW: moves(pins.RegWrite{})}) }, func() { r.show(pins.Pins{RegB: moves(pins.RegReply{})}) })
		}},
		{"second response", "axil-response", func(r *rig, bad bool) {
			r.regReads(0, 0)
			r.show(pins.Pins{RegR: pins.Channel[pins.RegReply]{Valid: bad}})
		}},
		{"error", "axil-response", func(r *rig, bad bool) {
			r.show(pins.Pins{RegAR: moves(pins.RegAddress{})})
			r.show(pins.Pins{RegR: moves(pins.RegReply{Resp: pick[uint8](bad, spec.RespSlvErr, spec.RespOkay)})})
		}},
		{"OKAY to part of a DW", "axil-response", func(r *rig, bad bool) { r.writeBytes(0, 0, pick[uint8](bad, 0x1F, 0xF), spec.RespOkay) }},
		{"SLVERR to no byte", "axil-response", func(r *rig, bad bool) { r.writeBytes(0, 0, pick[uint8](bad, 0, 0x70), spec.RespSlvErr) }},
		{"a refused write changes nothing", "order-publish", func(r *rig, bad bool) {
			r.enableLog(0)
			r.writeBytes(spec.LogReg(0, spec.LogCtl), 0, pick[uint8](bad, 0x1F, 0xF), pick[uint8](bad, spec.RespSlvErr, spec.RespOkay))
			r.regReads(spec.LogReg(0, spec.LogCtl), 0)
			r.notify(32)
		}},
		{"data changes", "axil-stable", func(r *rig, bad bool) {
			r.show(pins.Pins{RegAR: moves(pins.RegAddress{})})
			r.show(pins.Pins{RegR: waits(pins.RegReply{Data: 1})})
			r.show(pins.Pins{RegR: moves(pins.RegReply{Data: pick[uint64](bad, 2, 1)})})
		}},
	})
}

// replyWith is a script of one completion, which spoil makes illegal.
func replyWith(name, rule string, spoil func(*pins.TLP)) script {
	return script{name, rule, func(r *rig, bad bool) {
		r.get(0, 4)
		beat := reply(1, 2, 3, 4)
		if bad {
			spoil(&beat)
		}
		r.show(pins.Pins{Completion: waits(beat)})
	}}
}

func TestStreams(t *testing.T) {
	playScripts(t, []script{
		replyWith("no sop", "tlp-framing", func(b *pins.TLP) { b.First = false }),
		replyWith("no eop", "tlp-framing", func(b *pins.TLP) { b.Last = false }),
		replyWith("extra strobe", "tlp-framing", func(b *pins.TLP) { b.Strobe = 3 }),
		replyWith("not a completion", "tlp-header", func(b *pins.TLP) { b.Header[1] = spec.TlpType.Set(b.Header[1], spec.TypeMem) }),
		replyWith("fourth DW", "tlp-header", func(b *pins.TLP) { b.Header[0]++ }),
		replyWith("too long", "tlp-header", func(b *pins.TLP) { b.Header[1] = spec.TlpLength.Set(b.Header[1], 129) }),
		replyWith("another tag", "tlp-unexpected", func(b *pins.TLP) { b.Header[1] |= spec.TlpTag9.Put(1) }),
		{"answered twice", "tlp-unexpected", func(r *rig, bad bool) {
			for range pick(bad, 1, 2) {
				r.get(0, 4)
			}
			r.complete(1, 2, 3, 4)
			r.complete(1, 2, 3, 4)
		}},
		{"payload changes", "tlp-stable", func(r *rig, bad bool) {
			r.get(0, 4)
			beat := reply(1, 2, 3, 4)
			r.show(pins.Pins{Completion: waits(beat)})
			beat.Data[pick(bad, 3, 4)]++
			r.show(pins.Pins{Completion: moves(beat)})
		}},
		{"interrupt changes", "irq-stable", func(r *rig, bad bool) {
			r.show(pins.Pins{IRQ: waits(pins.Message{Data: 1})})
			r.show(pins.Pins{IRQ: moves(pins.Message{Data: pick[uint32](bad, 2, 1)})})
		}},
	})
}

func TestQuiet(t *testing.T) {
	offered := pins.Pins{Quiet: true, Request: waits(beatOf(pcie_tlp.NewGet(device, 1, iova, 4).Bytes()))}
	playScripts(t, []script{
		{"write in flight", "quiet", func(r *rig, bad bool) {
			r.write(0, frame, 1)
			inOrder(bad, func() { r.answer(0) }, r.quiet)
		}},
		{"interrupt on offer", "quiet", func(r *rig, bad bool) { r.show(pins.Pins{Quiet: bad, IRQ: waits(logMessage)}) }},
		{"wakes by itself", "quiet", func(r *rig, bad bool) {
			r.quiet()
			if !bad {
				r.get(0, 4)
			}
			r.show(pins.Pins{})
		}},
		{"takes a request that it had left", "quiet", func(r *rig, bad bool) {
			r.enableLog(0)
			r.logPuts(256)
			r.repeat(patience, offered)
			if !bad {
				r.setHead(32)
			}
			taken := offered
			taken.Request.Ready = true
			r.show(taken)
		}},
		{"leaves a request with no log full", "hang", func(r *rig, bad bool) {
			r.enableLog(0)
			r.logPuts(pick(bad, 1, 256))
			r.repeat(2*baseSilence, offered)
		}},
	})
}

func TestProgress(t *testing.T) {
	const limit = 3 * baseSilence
	playScripts(t, []script{
		{"a time limit is not a hang, but ends", "hang", func(r *rig, bad bool) {
			r.enableLog(0)
			r.setReg(spec.RegWaitLimit, limit)
			r.get(0, spec.FlushBytes)
			r.repeat(pick(bad, 3*limit, 2*limit), pins.Pins{})
		}},
		{"the limit runs from reset", "hang", func(r *rig, bad bool) {
			r.enableLog(0)
			if bad {
				r.setReg(spec.RegWaitLimit, 0)
			}
			r.get(0, spec.FlushBytes)
			r.repeat(limit, pins.Pins{})
		}},
		{"a time limit that cannot be running", "hang", func(r *rig, bad bool) {
			r.setReg(spec.RegWaitLimit, 0xFFFF_FFFF)
			r.repeat(pick(bad, 2*baseSilence, baseSilence), pins.Pins{})
		}},
		{"a long queue is not a livelock", "livelock", func(r *rig, bad bool) {
			r.setReg(spec.RegIQA, 7)
			r.setReg(spec.RegGCMD, uint32(spec.GcmdQIE.Put(pick[uint64](bad, 0, 1))))
			for range spec.QueueMinSlots << 7 {
				r.read(frame)
			}
		}},
	})
}
