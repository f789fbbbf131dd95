package vtd

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// Access is what a request wants of a page.
type Access uint8

// The kinds of access.
const (
	Put Access = iota
	Get
	Atomic
	Fence // a zero-length get

	PageRequest // it only needs its PASID entry, and is for Walk, not for Translate

	accessCount = 4 // of those that a leaf decides
)

// String names the access.
func (a Access) String() string {
	return nameOf([]string{"put", "get", "atomic", "zero-length get", "page request"}, a)
}

func (a Access) writes() bool { return a == Put || a == Atomic }

// Outcome is what §active-pages makes of an access. It is 0 if a fault came first.
type Outcome uint8

// The outcomes.
const (
	Allowed    Outcome = 1 + iota // reaches memory, with no record
	Logged                        // reaches memory and leaves a record
	Redirected                    // a put that leaves only a record
	Refused                       // a get or atomic that leaves a record and gets UR
	Flush                         // a get on a flush page (§flush)
	Denied                        // faults
	Granted                       // a translation request, which gets its Grant
)

var outcomeNames = []string{"undecided", "allowed", "logged", "redirected", "refused but logged", "flush", "denied", "granted"}

// String names the outcome.
func (o Outcome) String() string { return nameOf(outcomeNames, o) }

// ReachesMemory reports whether the access is allowed, with or without a record.
func (o Outcome) ReachesMemory() bool { return o == Allowed || o == Logged }

// LeavesRecord reports whether the access is logged, whether or not it is allowed.
func (o Outcome) LeavesRecord() bool { return o >= Logged && o <= Refused }

// outcomes holds decide's answers by the two rights that the levels above may
// grant, by the leaf's rights and by access, so that a hit costs one load.
var outcomes = func() (table [1 << 2][1 << 8][accessCount]Outcome) {
	for granted := range table {
		for rights := range table[granted] {
			for access := range table[granted][rights] {
				table[granted][rights][access] = decide(Access(access), tables.Node{Terms: tables.Terms{Rights: uint8(rights), Granted: uint8(granted)}})
			}
		}
	}
	return table
}()

// outcomeOf is decide, by table. The remainders only spare the checks of bounds.
func outcomeOf(access Access, leaf tables.Node) Outcome {
	return outcomes[leaf.Granted%(1<<2)][leaf.Rights][access%accessCount]
}

// decide is the table of §active-pages.
func decide(access Access, leaf tables.Node) Outcome {
	aboveR, aboveW := leaf.GrantedAbove(spec.PteR), leaf.GrantedAbove(spec.PteW)
	r, w := leaf.Has(spec.PteR), leaf.Has(spec.PteW)
	rl, wl := leaf.Has(spec.PteRL), leaf.Has(spec.PteWL)
	switch {
	case access == Put && aboveW:
		return choose(w, wl, Redirected)
	case access == Get && aboveR && leaf.Has(spec.PteFL):
		return Flush
	case access == Get && aboveR:
		return choose(r, rl, Refused)
	case access == Atomic && aboveR && aboveW:
		return choose(r && w, rl || wl, Refused)
	case access == Fence && (aboveR && (r || rl) || aboveW && (w || wl)):
		return Allowed
	}
	return Denied
}

// choose combines the two questions of §active-pages. Being logged but not allowed has
// another name for each kind of access, which is onlyLogged.
func choose(allowed, logged bool, onlyLogged Outcome) Outcome {
	switch {
	case allowed && logged:
		return Logged
	case allowed:
		return Allowed
	case logged:
		return onlyLogged
	}
	return Denied
}

// denial is the fault of a denied access (step 6).
func denial(access Access, leaf tables.Node) spec.Fault {
	if access == Put || access == Atomic && !(leaf.GrantedAbove(spec.PteW) && leaf.Has(spec.PteW)) {
		return spec.FaultWriteDenied
	}
	return spec.FaultReadDenied
}

// firstStageDenial says why the first stage denies r, if it does (§scalable).
func (r *Request) firstStageDenial(ctx *tables.Context, leaf tables.Node) spec.Fault {
	switch user := !r.Prefix.Privileged(); {
	case user && leaf.Is(tables.SupervisorOnly):
		return spec.FaultUserDenied
	case r.Access.writes() && leaf.Is(tables.ReadOnly) && (user || ctx.WriteProtect):
		return spec.FaultSMWriteDenied
	}
	return spec.FaultNone
}
