package suites

import (
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

type tlp = pcie_tlp.TLP

// The methods that end in TLP build a request from the current device, for a
// case to change before it sends it. The others send at once.

// nextTag steps through all 10-bit tags, by a stride that soon sets every bit.
func (b *bench) nextTag() uint16 {
	b.tag = (b.tag + 0x95) % (1 << 10)
	return b.tag
}

func (b *bench) putTLP(at place, data []byte) tlp { return pcie_tlp.NewPut(b.device, at.iova, data) }

func (b *bench) getTLP(at place, n int) tlp {
	return pcie_tlp.NewGet(b.device, b.nextTag(), at.iova, n)
}

func (b *bench) atomicTLP(op pcie_tlp.Type, at place, operands []byte) tlp {
	return pcie_tlp.NewAtomic(op, b.device, b.nextTag(), at.iova, operands)
}

// otherTLP is a TLP of any type that covers n bytes, with a payload if the type has one.
func (b *bench) otherTLP(kind pcie_tlp.Type, at place, n int) tlp {
	t := b.getTLP(at, n)
	if t.Type = kind; kind.HasData() {
		t.Payload = b.data(t.Size())
	}
	return t
}

// with returns t as change leaves it.
func with(t tlp, change func(*tlp)) tlp {
	change(&t)
	return t
}

func withEnables(t tlp, first, last uint8) tlp {
	t.FirstBE, t.LastBE = first, last
	return t
}

func withAT(t tlp, at uint8) tlp {
	t.AT = at
	return t
}

// hinted sets TH, with which a get has every byte enabled.
func hinted(t tlp) tlp {
	t.TH = true
	return t
}

func poisoned(t tlp) tlp {
	t.EP = true
	return t
}

func (b *bench) send(t tlp) tlp {
	b.must(b.unit.Send(t.Bytes()))
	return t
}

func (b *bench) put(at place, data []byte) tlp { return b.send(b.putTLP(at, data)) }

func (b *bench) get(at place, n int) tlp { return b.send(b.getTLP(at, n)) }

func (b *bench) atomic(op pcie_tlp.Type, at place, operands []byte) tlp {
	return b.send(b.atomicTLP(op, at, operands))
}

// add is the atomic for cases in which any will do: an 8-byte FetchAdd of 1.
func (b *bench) add(at place) tlp { return b.atomic(pcie_tlp.FetchAdd, at, pcie_tlp.Operands(8, 1)) }

func (b *bench) flush(at place) tlp { return b.get(at, spec.FlushBytes) }

// reaches checks that a put and a get both get through to a place.
func (b *bench) reaches(at place) {
	data := b.data(8)
	b.put(at, data)
	b.returns(b.get(at, 8), data)
	b.holds(at, data)
}

// blocked checks that a put, a get and an atomic all fault at a place, for one reason.
func (b *bench) blocked(at place, reason spec.Fault) {
	b.eachKind(at, func(t tlp) { b.faults(t, reason) })
}

// denied checks that neither a put nor a get has the right to a place.
func (b *bench) denied(at place) {
	b.faults(b.put(at, b.data(8)), spec.FaultWriteDenied)
	b.faults(b.get(at, 8), spec.FaultReadDenied)
}

// dropsMalformed sends TLPs back to back, and expects each only to be counted.
func (b *bench) dropsMalformed(tlps ...tlp) { b.drops(spec.RegMalformed, tlps...) }

func (b *bench) drops(counter uint32, tlps ...tlp) {
	for _, t := range tlps {
		b.send(t)
	}
	b.quiet()
	b.counted(counter, len(tlps))
}

// refuses sends requests back to back, and expects each to be refused and counted.
func (b *bench) refuses(counter uint32, tlps ...tlp) {
	for _, t := range tlps {
		b.send(t)
	}
	for _, t := range tlps {
		b.refused(t)
	}
	b.quiet()
	b.counted(counter, len(tlps))
}
