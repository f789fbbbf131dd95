package pcie_tlp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/aakit/aakit/spec"
)

const (
	maxByteCount = spec.MaxLengthDW * DW // encoded as 0

	localPrefix    = 0x80 // the high nibble of a prefix's first byte
	endToEndPrefix = 0x90
	prefixNibble   = 0xF0
)

// Decode reads a TLP as it crosses the link: prefixes, header, payload and,
// with TD, a digest. It fails only if there is no whole header. The slices in t
// point into b.
func (t *TLP) Decode(b []byte) error {
	start := prefixBytes(b, localPrefix, endToEndPrefix)
	if err := t.decodeBare(b[start:]); err != nil {
		return err
	}
	if start > 0 {
		t.Prefixes = b[:start]
	}
	if end := len(t.Payload) - DW; t.TD && end >= 0 {
		t.Payload, t.Digest = t.Payload[:end], t.Payload[end:]
	}
	if t.TD {
		digest := ECRC(b[:len(b)-len(t.Digest)])
		t.badDigest = !bytes.Equal(t.Digest, digest[:])
	}
	return nil
}

// DecodePort reads a TLP as the unit's ports carry it: perhaps one PASID prefix,
// a header and a payload. There is no digest, whatever TD says, and any other
// prefix is an Undefined header. To a unit without pasid_bits, a TLP with
// Prefixes is malformed too.
func (t *TLP) DecodePort(b []byte) error {
	prefix, rest := SplitPrefix(b)
	err := t.decodeBare(rest)
	if prefix.HasPASID() {
		t.Prefixes = b[:DW]
	}
	return err
}

// decodeBare reads a header and a payload.
func (t *TLP) decodeBare(b []byte) error {
	if len(b) < 3*DW {
		return shortHeader(b)
	}
	hi, lo := binary.BigEndian.Uint64(b), uint64(binary.BigEndian.Uint32(b[2*DW:]))<<32
	byte0, size := byte(hi>>byte0Shift), 3*DW
	if spec.Tlp4DW.IsSet(hi) {
		if size = 4 * DW; len(b) < size {
			return shortHeader(b)
		}
		lo |= uint64(binary.BigEndian.Uint32(b[3*DW:]))
	}

	*t = TLP{}
	t.Payload = b[size:]
	t.Type, t.FourDW = typeOf[byte0], size == 4*DW
	if hi&optionBits != 0 {
		t.decodeOptions(hi)
	}
	if t.Length = int(spec.TlpLength.Get(hi)); t.Length == 0 && t.Type.hasLength() {
		t.Length = spec.MaxLengthDW
	}
	t.Requester = spec.SID(spec.ReqRequester.Get(hi))
	t.Tag |= uint16(spec.ReqTag.Get(hi))

	switch types[t.Type].class {
	case classMemory, classIO:
		t.FirstBE, t.LastBE = uint8(spec.ReqFirstBE.Get(hi)), uint8(spec.ReqLastBE.Get(hi))
		if !t.FourDW {
			lo >>= 32
		}
		t.Addr, t.PH = lo&spec.ReqAddr.Mask(), uint8(spec.ReqPH.Get(lo))
	case classConfig:
		t.FirstBE, t.LastBE = uint8(spec.ReqFirstBE.Get(hi)), uint8(spec.ReqLastBE.Get(hi))
		t.Completer, t.Addr = spec.SID(spec.CfgTarget.Get(lo)), spec.CfgRegister.Get(lo)*DW
	case classMessage:
		t.Routing, t.Code, t.Body = uint8(spec.MsgRouting.Get(hi)), uint8(spec.MsgCode.Get(hi)), lo
	case classCompletion:
		t.Completer, t.Status = spec.SID(spec.CplCompleter.Get(hi)), spec.Status(spec.CplStatus.Get(hi))
		t.Requester, t.Tag = spec.SID(spec.CplRequester.Get(lo)), tagTop(hi)|uint16(spec.CplTag.Get(lo))
		t.BCM, t.LowerAddr = spec.CplBCM.IsSet(hi), uint8(spec.CplLowerAddr.Get(lo))
		if t.ByteCount = int(spec.CplByteCount.Get(hi)); t.ByteCount == 0 {
			t.ByteCount = maxByteCount
		}
	default:
		t.Byte0 = byte0
	}
	return nil
}

// optionBits are the fields of a header's first word that most TLPs leave at zero.
var optionBits = spec.Mask(spec.TlpTC, spec.TlpAT, spec.TlpIDO, spec.TlpRO, spec.TlpNS, spec.TlpTH, spec.TlpTD, spec.TlpEP, spec.TlpTag9, spec.TlpTag8)

func (t *TLP) decodeOptions(hi uint64) {
	t.TC, t.AT, t.Tag = uint8(spec.TlpTC.Get(hi)), uint8(spec.TlpAT.Get(hi)), tagTop(hi)
	t.Attr = uint8(spec.TlpIDO.Get(hi)*AttrIDO | spec.TlpRO.Get(hi)*AttrRO | spec.TlpNS.Get(hi)*AttrNS)
	t.TH, t.TD, t.EP = spec.TlpTH.IsSet(hi), spec.TlpTD.IsSet(hi), spec.TlpEP.IsSet(hi)
}

func tagTop(hi uint64) uint16 { return uint16(spec.TlpTag9.Get(hi)<<9 | spec.TlpTag8.Get(hi)<<8) }

func shortHeader(b []byte) error {
	if len(b) == 0 {
		return fmt.Errorf("the TLP has no header")
	}
	return fmt.Errorf("the TLP's header has %d of its %d bytes", len(b), HeaderBytes(b[0]))
}

// Append encodes t after dst: Prefixes, header, Payload and Digest. It writes
// each field as it is, cut to fit, so it makes illegal TLPs too.
func (t *TLP) Append(dst []byte) []byte {
	byte0 := t.byte0()
	attr, tag := uint64(t.Attr), uint64(t.Tag)
	hi := uint64(byte0)<<byte0Shift | spec.TlpLength.Put(uint64(t.Length)) |
		spec.TlpTC.Put(uint64(t.TC)) | spec.TlpAT.Put(uint64(t.AT)) |
		spec.TlpIDO.Put(attr/AttrIDO) | spec.TlpRO.Put(attr/AttrRO) | spec.TlpNS.Put(attr/AttrNS) |
		spec.TlpTH.If(t.TH) | spec.TlpTD.If(t.TD) | spec.TlpEP.If(t.EP) |
		spec.TlpTag9.Put(tag>>9) | spec.TlpTag8.Put(tag>>8)
	sender := spec.ReqRequester.Put(uint64(t.Requester)) | spec.ReqTag.Put(tag)
	enables := spec.ReqFirstBE.Put(uint64(t.FirstBE)) | spec.ReqLastBE.Put(uint64(t.LastBE))

	var lo uint64
	switch types[t.Type].class {
	case classMemory, classIO:
		hi |= sender | enables
		if lo = t.Addr&spec.ReqAddr.Mask() | spec.ReqPH.Put(uint64(t.PH)); HeaderBytes(byte0) == 3*DW {
			lo <<= 32
		}
	case classConfig:
		hi |= sender | enables
		lo = spec.CfgTarget.Put(uint64(t.Completer)) | spec.CfgRegister.Put(t.Addr/DW)
	case classMessage:
		hi |= sender | spec.MsgCode.Put(uint64(t.Code))
		lo = t.Body
	case classCompletion:
		hi |= spec.CplCompleter.Put(uint64(t.Completer)) | spec.CplStatus.Put(uint64(t.Status)) |
			spec.CplBCM.If(t.BCM) | spec.CplByteCount.Put(uint64(t.ByteCount))
		lo = spec.CplRequester.Put(uint64(t.Requester)) | spec.CplTag.Put(tag) | spec.CplLowerAddr.Put(uint64(t.LowerAddr))
	default:
		hi |= sender
	}

	dst = binary.BigEndian.AppendUint64(append(dst, t.Prefixes...), hi)
	if HeaderBytes(byte0) == 4*DW {
		dst = binary.BigEndian.AppendUint64(dst, lo)
	} else {
		dst = binary.BigEndian.AppendUint32(dst, uint32(lo>>32))
	}
	return append(append(dst, t.Payload...), t.Digest...)
}

// Bytes encodes t into a new slice.
func (t TLP) Bytes() []byte {
	return t.Append(make([]byte, 0, len(t.Prefixes)+4*DW+len(t.Payload)+len(t.Digest)))
}

// ECRC returns the digest, as on the wire, of an encoded TLP that has none yet.
// It leaves out what a switch may change: local prefixes, Type's low bit and EP.
func ECRC(b []byte) (digest [DW]byte) {
	b = b[prefixBytes(b, localPrefix):]
	header := prefixBytes(b, localPrefix, endToEndPrefix)
	var first [8]byte
	n := copy(first[:], b[header:])
	binary.BigEndian.PutUint64(first[:], binary.BigEndian.Uint64(first[:])|spec.TlpType.Put(1)|spec.TlpEP.Mask())

	crc := crc32.ChecksumIEEE(b[:header])
	crc = crc32.Update(crc, crc32.IEEETable, first[:n])
	crc = crc32.Update(crc, crc32.IEEETable, b[header+n:])
	binary.LittleEndian.PutUint32(digest[:], crc)
	return digest
}

// prefixBytes measures the run of whole prefixes of the given sorts that starts b.
func prefixBytes(b []byte, sorts ...byte) int {
	n := 0
	for n+DW <= len(b) && bytes.IndexByte(sorts, b[n]&prefixNibble) >= 0 {
		n += DW
	}
	return n
}
