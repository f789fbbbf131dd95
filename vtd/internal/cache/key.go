// Package cache is the model's caches. Those of contexts and of paging entries
// have the sizes, indexing and replacement that the parameters give the RTL.
package cache

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// fibonacci is 2^32 over the golden ratio. The top bits of a product with it make a good hash.
const fibonacci = 0x9E3779B1

// Source is a requester and its PASID, or the lack of one. The zero Source is none.
type Source uint64

// SourceOf leaves out the bits of the prefix that do not choose an address space.
func SourceOf(requester spec.SID, prefix spec.Prefix) Source {
	const kept = 0xFF<<24 | (1<<spec.MaxPASIDBits - 1)
	return 1<<63 | Source(prefix&kept)<<16 | Source(requester)
}

// DeviceAlone stands for the prefix of a line that holds a scalable context without a PASID entry.
const DeviceAlone spec.Prefix = 0xFF << 24

func (s Source) requester() spec.SID { return spec.SID(s) }
func (s Source) prefix() spec.Prefix { return spec.Prefix(s >> 16) }

// Tag names an address space: a domain, and above it the bits below. It has none of those
// in legacy mode, or for what all of a domain's PASIDs share. It is one word so that keys compare fast.
type Tag uint64

const (
	pasidShift = 16
	levelShift = 56 // of a Key's level, which lies above its tag

	domainBits Tag = 1<<pasidShift - 1
	ofPASID    Tag = 1 << (pasidShift + spec.MaxPASIDBits) // the bits between hold a PASID
	ofFirst    Tag = ofPASID << 1                          // the addresses are a first stage's input
	tagBits    Tag = 1<<levelShift - 1
)

func pasidTag(pasid uint32) Tag { return ofPASID | Tag(pasid)<<pasidShift }

// LeafTag is the tag of a context's translations.
func LeafTag(ctx *tables.Context) Tag {
	if !ctx.Scalable {
		return Tag(ctx.Domain)
	}
	return StageTag(ctx, ctx.HasFirst()) | pasidTag(ctx.PASID)
}

// StageTag is the tag of the entries of a context's first stage, or else of its second or only one.
func StageTag(ctx *tables.Context, first bool) Tag {
	if first {
		return Tag(ctx.Domain) | pasidTag(ctx.PASID) | ofFirst
	}
	return Tag(ctx.Domain)
}

// IsFirst reports whether the addresses are a first stage's.
func (t Tag) IsFirst() bool { return t&ofFirst != 0 }

// Shared is the tag of what all PASIDs of t's domain share.
func (t Tag) Shared() Tag { return t & domainBits }

// Stage is t without its PASID.
func (t Tag) Stage() Tag { return t & (domainBits | ofFirst) }

func (t Tag) pasid() uint32 { return uint32(t>>pasidShift) % (1 << spec.MaxPASIDBits) }

// Key names the addresses that a paging entry governs in an address space. The zero Key names none.
type Key struct {
	Region uint64 // the address, less the bits that the entry spans
	owner  Tag    // with the entry's level
}

// Key returns the key of the entry at a level that governs addr.
func (t Tag) Key(level uint8, addr uint64) Key {
	return Key{addr >> tables.Shift(int(level)), t | Tag(level)<<levelShift}
}

// Tag is the key's address space.
func (k Key) Tag() Tag { return k.owner & tagBits }

// In returns the key of the same addresses in another address space.
func (k Key) In(t Tag) Key { return Key{k.Region, k.owner&^tagBits | t} }

func (k Key) level() uint8 { return uint8(k.owner >> levelShift) }

// span returns the first and last address that the entry governs.
func (k Key) span() (first, last uint64) {
	shift := tables.Shift(int(k.level()))
	return k.Region << shift, (k.Region+1)<<shift - 1
}
