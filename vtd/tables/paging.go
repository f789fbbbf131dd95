package tables

import "github.com/aakit/aakit/spec"

// The levels of paging tables. Level 1 holds the leaves of 4K pages.
const (
	HighestLeafLevel = 3 // its leaves are 1G pages
	MostLevels       = 5
)

// Shift is how many address bits one entry of the level spans. The remainder
// changes no result: it spares each shift by it a test for 64 or more.
func Shift(level int) uint { return uint(spec.PageShift+spec.LevelBits*(level-1)) % 64 }

// offsetBits has, by level, the address bits that one entry spans.
var offsetBits = func() (table [8]uint64) {
	for level := range table {
		table[level] = 1<<Shift(level) - 1
	}
	return table
}()

// Index is the number of the entry for addr in a table of the level.
func Index(level int, addr uint64) uint64 { return addr >> Shift(level) % (1 << spec.LevelBits) }

// The rights of a paging entry are its lowest bits.
var (
	readWrite = uint8(spec.Mask(spec.PteR, spec.PteW))
	allRights = readWrite | uint8(spec.Mask(spec.PteWL, spec.PteWLD, spec.PteRL, spec.PteRLD, spec.PteFL))
)

// Node is a good paging entry, decoded, with the rights of the entries above it.
// The zero Node stands for an entry that is absent or faulty.
type Node struct {
	Addr   uint64 // of the page, or of the next table
	Level  uint8  // of the table that holds the entry
	IsLeaf bool
	Terms  // apart, because Go keeps a struct in registers only up to four fields
}

// Terms are what a node lets a request do.
type Terms struct {
	Rights  uint8  // a leaf's bits R to FL; otherwise the R and W that all levels down to this one grant
	Granted uint8  // of a leaf: the R and W that all levels above it grant
	IUID    uint16 // the log of an active page
	Marks   Marks
}

// Marks are what only scalable mode says of a node. Their width leaves a Node no padding, so that it is copied as two words.
type Marks uint16

// The marks. The first four pass from an entry to those below it.
const (
	InFirstStage   Marks = 1 << iota // a path's Leaf never has this
	ReadOnly                         // a first-stage entry lacks RW
	SupervisorOnly                   // one lacks US
	Uncacheable                      // an entry lacks its accessed flag, or under SSADE lies in a page that takes no flags
	FirstClean                       // the first stage's leaf lacks its dirty flag
	SecondClean                      // under SSADE, the second stage's does
)

// unless returns m if an entry lacks a bit.
func (m Marks) unless(bit spec.Field, word uint64) Marks {
	if bit.IsSet(word) {
		return 0
	}
	return m
}

// Is reports whether the node has any of the marks.
func (n Node) Is(m Marks) bool { return n.Marks&m != 0 }

// Present reports whether there is an entry.
func (n Node) Present() bool { return n.Level != 0 }

// IsTable reports whether a walk goes on below n.
func (n Node) IsTable() bool { return n.Present() && !n.IsLeaf }

// Has reports whether a leaf has one of spec.PteR to spec.PteFL. Only in an
// active context does a leaf have more than R and W.
func (n Node) Has(right spec.Field) bool { return right.IsSet(uint64(n.Rights)) }

// GrantedAbove reports whether every level above a leaf grants spec.PteR or spec.PteW.
func (n Node) GrantedAbove(right spec.Field) bool { return right.IsSet(uint64(n.Granted)) }

// Log is the number of a leaf's log.
func (n Node) Log() int { return int(n.IUID) }

// Size is the size of a leaf's page in bytes, and 0 if there is no leaf.
func (n Node) Size() uint64 {
	if !n.IsLeaf {
		return 0
	}
	return 1 << Shift(int(n.Level))
}

// Translate returns where a leaf puts an address of its page.
func (n Node) Translate(addr uint64) uint64 { return n.Addr | addr&offsetBits[n.Level%8] }

func isLeaf(level uint8, word uint64) bool {
	return level == 1 || level <= HighestLeafLevel && spec.PtePS.IsSet(word)
}

// decodePaging judges an entry of the legacy or second-stage table that n points to, and makes n its node.
// If the entry is absent or faulty, good is false and n means nothing.
func (w *Walker) decodePaging(e *Entry, ctx *Context, n *Node) (good bool, fault spec.Fault) {
	word, level := e.Value[0], uint8(e.Table)
	if e.Unreadable && level == ctx.Levels {
		return false, spec.FaultContextInvalid // VT-d blames the pointer to the top table
	}
	if e.Unreadable {
		return false, spec.FaultTableAccess
	}

	rights, reserved := uint8(word)&readWrite, w.pagingReserved
	n.Addr, n.Level = word&spec.PteAddr.Mask(), level
	if isLeaf(level, word) {
		if ctx.Active {
			rights, n.IUID = uint8(word)&allRights, uint16(spec.PteIUID.Get(word))
		}
		n.IsLeaf, n.Rights, n.Granted = true, rights, n.Rights
		reserved |= spec.PteAddr.Mask() & offsetBits[level%8]
	} else {
		n.Rights &= rights
		reserved |= spec.PtePS.Mask()
	}
	if ctx.SecondFlags {
		if n.Marks |= Uncacheable.unless(spec.PteA, word); n.IsLeaf {
			n.Marks |= SecondClean.unless(spec.PteD, word)
		}
	}
	switch {
	case rights == 0: // absent
		return false, spec.FaultNone
	case word&reserved != 0 || rights > readWrite && n.rightsConflict():
		return false, spec.FaultPagingReserved
	}
	return true, spec.FaultNone
}

// rightsConflict finds the mixes of Active Access's bits that count as reserved (§active-pages).
func (n Node) rightsConflict() bool {
	return n.Has(spec.PteWLD) && !n.Has(spec.PteWL) ||
		n.Has(spec.PteRLD) && !n.Has(spec.PteRL) ||
		n.Has(spec.PteFL) && uint64(n.Rights) != spec.PteFL.Mask()
}
