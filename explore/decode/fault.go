package decode

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/spec"
)

const (
	hexNumber = `(?:0\n?x\n?)?[0-9a-f]+`

	// How far, in bytes, the parts of a report may lie from its requester.
	leadReach    = 160
	reasonReach  = 600
	entriesReach = 3000
)

var (
	// faultLine is the middle of Linux's and Xen's reports.
	faultLine = regexp.MustCompile(phrase("request device") + `\s*\[+(?P<sid>[0-9a-fx:.\n]+)\]\s*` +
		`(?:` + phrase("pasid") + `\s*(?P<pasid>[0-9a-fx\n]+?)\s*)?` +
		phrase("fault") + `\s*(?:` + phrase("addr") + `|(?P<interrupt>` + phrase("index") + `))\s*` +
		`(?P<addr>` + hexNumber + `)(?:\n(?P<addr>[0-9a-f]+)(?: \[|,))?`)
	faultAccess = regexp.MustCompile(`(?:(?P<read>` + phrase("read") + `)|(?P<write>` + phrase("write") + `))\s*` +
		`(?:` + phrase("no_pasid") + `|` + phrase("pasid") + `\s*(?P<pasid>[0-9a-fx\n]+))?\s*\]?\s*$`)
	// Linux has a prefix on a reason in hex, and none on one in decimal. Xen's is always hex.
	faultReason = regexp.MustCompile(phrase("fault reason") + `\s*(?P<reason>[0-9a-fxh\n]+)\][ ]*(?P<text>.*)` +
		`|reason\s+(?P<hex>[0-9a-f]{2})\s+-[ ]*(?P<text>.*)`)
	faultStatus = regexp.MustCompile(`fault status reg (` + hexNumber + `)`)

	// wholeFaults are reports of another shape: early Xen's, and FreeBSD's.
	wholeFaults = []*regexp.Regexp{
		regexp.MustCompile(`iommu_fault:\s*dma (?:(?P<read>read)|(?P<write>write)):\s+(?P<sid>[0-9a-f:.]+)\s+addr\s+(?P<addr>[0-9a-f]+)\s+reason\s+(?P<hex>[0-9a-f]+)`),
		regexp.MustCompile(`sid (?P<id>[0-9a-f]{1,4})\s+fault\s+acc\s+(?:(?P<read>1)|(?P<write>0))\s+adt\s+\w+\s+reason\s+(?P<hex>` + hexNumber + `)\s+addr\s+(?P<addr>[0-9a-f]+)`),
	}
)

func (p *paste) findFaults() {
	matches := faultLine.FindAllStringSubmatchIndex(p.folded, -1)
	for i, m := range matches {
		from, to := max(0, m[0]-leadReach), min(len(p.folded), m[1]+entriesReach)
		if i > 0 {
			from = max(from, matches[i-1][1])
		}
		if i+1 < len(matches) {
			to = min(to, matches[i+1][0])
		}
		before, after := p.folded[from:m[0]], p.folded[m[1]:to]

		parts := groups(faultLine, p.folded, m)
		maps.Copy(parts, groups(faultAccess, before, faultAccess.FindStringSubmatchIndex(before)))
		reason := faultReason.FindStringSubmatchIndex(after[:min(len(after), reasonReach)])
		maps.Copy(parts, groups(faultReason, p.text[m[1]:], reason))
		if status := faultStatus.FindStringSubmatch(before); status != nil {
			parts["status"] = status[1]
		}
		p.addFault(m, parts, readListing(after))
	}
	for _, pattern := range wholeFaults {
		for _, m := range pattern.FindAllStringSubmatchIndex(p.folded, -1) {
			p.addFault(m, groups(pattern, p.folded, m), listing{})
		}
	}
}

func (p *paste) addFault(match []int, parts map[string]string, listed listing) {
	p.claim(match[0], match[1])
	it := Item{line: p.lineAt(match[0]), kind: "DMAR"}
	sid, err := spec.ParseSID(parts["sid"])
	if parts["id"] != "" {
		sid = spec.SID(number(parts["id"]))
	} else if err != nil {
		p.skip(it.line, err.Error())
		return
	}

	access, place, addr := "unknown", "address", explain.Hex(number(parts["addr"]))
	for _, name := range []string{"read", "write", "interrupt"} {
		if parts[name] != "" {
			access = name
		}
	}
	if access == "interrupt" {
		place = "index"
	}
	it.summary = fmt.Sprintf("DMAR fault: %s by %v at %s %v", access, sid, place, addr)
	it.fields = explain.Fields{{Name: "sid", Value: sid}, {Name: "access", Value: access}, {Name: place, Value: addr}}
	const pasidBits = 20 // kernels print all ones for a request without one
	if pasid := number(parts["pasid"]); parts["pasid"] != "" && pasid>>pasidBits == 0 {
		it.fields.Add("pasid", explain.Hex(pasid))
	}
	reason := it.addReason(parts)
	if mode := listed.mode(reason); mode != "" {
		it.fields.Add("mode", mode)
	}
	it.entries = listed.entries(sid, reason)
	if parts["status"] != "" {
		status := number(parts["status"])
		it.fields.Add("fault_status", explain.Hex(status))
		if spec.FstsPFO.IsSet(status) {
			it.notes = append(it.notes, "the fault records had overflowed, so other faults were lost")
		}
	}
	p.Items = append(p.Items, it)
}

// addReason returns the reason, or FaultNone if the text gives none.
func (it *Item) addReason(parts map[string]string) spec.Fault {
	spelled := strings.ToLower(parts["reason"])
	code, err := strconv.ParseUint(spelled, 10, 64)
	if err != nil {
		code = number(cmp.Or(strings.TrimSuffix(spelled, "h"), parts["hex"]))
	}
	if spelled+parts["hex"] == "" || code > 0xFF {
		it.notes = append(it.notes, "the text gives no reason")
		return spec.FaultNone
	}
	reason := spec.Fault(code)
	meaning, legacy := reasonMeaning(reason)
	if !legacy && parts["text"] != "" {
		meaning += fmt.Sprintf(", %.100q", parts["text"])
	}
	it.summary += ": " + meaning
	it.fields.Add("reason", explain.Code(reason))
	if err == nil && code >= 10 {
		it.notes = append(it.notes, fmt.Sprintf("this kernel prints the reason in decimal: %d is %s", code, explain.Code(reason)))
	}
	return reason
}

// reasonMeaning describes a reason, and reports whether this unit can give it.
// Of the others it names the part of VT-d that they come from.
func reasonMeaning(reason spec.Fault) (string, bool) {
	const firstInterrupt, firstScalable = 0x20, 0x30
	switch {
	case reason <= spec.FaultInterruptRange, reason == spec.FaultLogDisabled, reason == spec.FaultLogOwned:
		return reason.String(), true
	case reason >= firstScalable && reason < 0xA0:
		return "a fault of scalable mode", false
	case reason >= firstInterrupt && reason < firstScalable:
		return "a fault of interrupt remapping", false
	}
	return "an unknown reason", false
}
