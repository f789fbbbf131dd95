package accesslog

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/spec"
)

// Size is the size of a record with dataLen bytes of data.
func Size(dataLen int) int {
	return spec.RecordHeaderBytes + (dataLen+spec.RecordAlign-1)&^(spec.RecordAlign-1)
}

// Header is what a record's header says of its request.
type Header struct {
	Addr            uint64
	Length          int // in bytes
	Requester       spec.SID
	Prefix          spec.Prefix
	Tag, Domain     uint16
	Kind            spec.Kind
	FirstBE, LastBE uint8
	Allowed, Asked  bool
	Failed          bool // memory failed the request. Of a put, that fails the record and is not shown
}

// Placement is what became of a record.
type Placement struct {
	Addr        uint64 // of its header in host memory, unless it was dropped
	Size        int
	Seq         uint32
	Dropped     bool
	Wrapped     bool
	WriteFailed bool
	Published   bool
}

// Append gives a record to log n, which must not block it. The record claims
// space and is written, or is dropped if it does not fit (§logs). p starts as zero.
func (c *Controller) Append(n int, h *Header, data []byte, p *Placement) {
	l, size := &c.Logs[n], Size(len(data))
	if !c.Fits(n, size, h.Asked) {
		c.Drop(n, size, p)
		return
	}
	p.Size, p.Seq = size, l.Seq
	l.Seq++
	c.Records++
	if h.Failed && h.Kind == spec.KindPut {
		l.fail(p)
	}

	p.Addr = l.addr(l.Claimed)
	if window := c.ports.Window(p.Addr, size); window != nil {
		h.encode(window, p.Seq, data)
	} else {
		c.record = slices.Grow(c.record[:0], size)[:size]
		h.encode(c.record, p.Seq, data)
		c.write(l, c.record, p)
	}
	l.Claimed += uint32(size)

	if p.Published = !l.failed(); p.Published {
		l.Tail = l.Claimed
		if spec.LogCtlNotify.IsSet(l.Ctl) {
			c.ports.Store(l.NotifyAddr, l.Tail)
		}
	}
	if l.Armed {
		c.interruptIfDue(n)
	}
}

// Drop accounts for a record of size bytes that does not fit log n.
func (c *Controller) Drop(n, size int, p *Placement) {
	l := &c.Logs[n]
	*p = Placement{Size: size, Seq: l.Seq, Dropped: true}
	l.Seq++
	l.Dropped++
	l.Status |= spec.LogStatusLost.Mask()
}

func (l *Log) fail(p *Placement) {
	p.WriteFailed = true
	l.Status |= spec.LogStatusWriteFailed.Mask()
}

func (c *Controller) write(l *Log, record []byte, p *Placement) {
	for counter := l.Claimed; len(record) > 0; {
		addr, n := l.run(counter, len(record))
		if !c.ports.Write(addr, record[:n]) {
			l.fail(p)
		}
		p.Wrapped = addr < p.Addr
		record, counter = record[n:], counter+uint32(n)
	}
}

// encode fills record with the header, the data and the padding (§records).
func (h *Header) encode(record []byte, seq uint32, data []byte) {
	le, header := binary.LittleEndian, record[:spec.RecordHeaderBytes]
	le.PutUint64(header[0:], spec.RecAddr.Put(h.Addr))
	le.PutUint64(header[8:],
		spec.RecSeq.Put(uint64(seq))|spec.RecSize.Put(uint64(len(record)))|spec.RecLength.Put(uint64(h.Length)))
	le.PutUint64(header[16:],
		spec.RecDataLen.Put(uint64(len(data)))|spec.RecRequester.Put(uint64(h.Requester))|
			spec.RecTag.Put(uint64(h.Tag))|spec.RecDomain.Put(uint64(h.Domain)))
	le.PutUint64(header[24:],
		spec.RecKind.Put(uint64(h.Kind))|spec.RecAllowed.If(h.Allowed)|spec.RecFailed.If(h.Failed && h.Kind != spec.KindPut)|
			spec.RecAsked.If(h.Asked)|spec.RecFirstBE.Put(uint64(h.FirstBE))|spec.RecLastBE.Put(uint64(h.LastBE))|processBits(h.Prefix))
	if len(data)%spec.RecordAlign != 0 {
		clear(record[len(record)-spec.RecordAlign:])
	}
	copy(record[spec.RecordHeaderBytes:], data)
}

// processBits is what a header's last word says of a request's prefix.
func processBits(p spec.Prefix) uint64 {
	if !p.HasPASID() {
		return 0
	}
	return spec.RecHasPASID.Mask() | spec.RecPASID.Put(uint64(p.PASID())) | spec.RecPriv.If(p.Privileged())
}
