package cache

const hintBits = 11

// leafHints are slots, by a hash of the key.
type leafHints [1 << hintBits]uint16

// noHints is never written. It serves a cache until its first hit, so that a cluster's idle nodes stay small.
var noHints leafHints

// Leaves is one of the IOTLB's caches. It remembers where it found each key, so
// that most hits search no set: the processor cannot predict which way will match.
type Leaves struct {
	Pages
	hints *leafHints
}

// NewLeaves returns an empty cache. Both sizes are powers of two.
func NewLeaves(sets, ways int, policy Policy) Leaves {
	return Leaves{Pages: NewPages(sets, ways, policy), hints: &noHints}
}

// hint keeps apart neighbouring regions, and the same ones of neighbouring requesters and PASIDs. It goes by
// the source and not by the tag, so that the processor can follow it while it still looks for the context.
func (c *Leaves) hint(from Source, k Key) *uint16 {
	return &c.hints[(uint32(k.Region)+uint32(from)*fibonacci>>(32-hintBits))%(1<<hintBits)]
}

// Guess returns the line of k if its hint is right. After nil, Search must
// follow. The two are apart so that this one is inlined.
func (c *Leaves) Guess(from Source, k Key) *Line {
	if slot := int(*c.hint(from, k)); slot < len(c.lines) {
		if l := &c.lines[slot]; l.key == k {
			c.touch(l)
			return l
		}
	}
	return nil
}

// Search returns the line of k, or nil.
func (c *Leaves) Search(from Source, k Key) *Line {
	if !c.used {
		return nil
	}
	first := c.set(k) * c.ways
	ways := c.lines[first : first+c.ways]
	for way := range ways {
		if l := &ways[way]; l.key == k {
			if c.hints == &noHints {
				c.hints = new(leafHints)
			}
			*c.hint(from, k) = uint16(first + way)
			c.touch(l)
			return l
		}
	}
	return nil
}
