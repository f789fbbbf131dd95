package versusqemu

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/aakit/aakit/internal/qemutest"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
	"github.com/aakit/aakit/vtd/tables"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random runs")
	steps = flag.Int("steps", 200, "in each of the four runs")
)

var devices = []spec.SID{0x10, 0x14, 0x18, 0xA0}

// run is one random history on one pair of machines.
type run struct {
	*pair
	host      *host.Host
	random    *rand.Rand
	maxLevels int
	broken    bool // entries may have reserved bits and point to nowhere
	domains   map[uint16]*host.Domain
	domainOf  map[spec.SID]uint16
}

func (r *run) oneIn(n int) bool { return r.random.IntN(n) == 0 }

func pick[T any](r *run, choices []T) T { return choices[r.random.IntN(len(choices))] }

func TestModelAgreesWithQEMU(t *testing.T) {
	seen := make(map[string]int)
	tally := model.Trace{Turn: func(turn *model.Turn) {
		if turn.Fault != spec.FaultNone {
			seen[fmt.Sprintf("fault 0x%02X", uint8(turn.Fault))]++
		} else {
			seen[fmt.Sprintf("step %d, page size %#x", turn.Step, turn.Leaf.Size())]++
		}
	}}
	widths, finished := []int{39, 39, 48, 48}, 0
	for i, bits := range widths {
		t.Run(fmt.Sprintf("%d bits, run %d", bits, i), func(t *testing.T) {
			r := start(t, bits, i, tally)
			for range *steps {
				r.step()
				r.compareStatus()
			}
			for _, page := range regions(1, 2) {
				r.check(r.ReadMem(page, make([]byte, spec.PageSize)))
			}
			finished++
		})
	}
	t.Log(seen)
	// Three page sizes, pass-through, translation off, and every fault that QEMU can give.
	if want := 5 + 13; finished == len(widths) && *seed == 1 && len(seen) < want {
		t.Errorf("the runs reached only %d of %d outcomes", len(seen), want)
	}
}

func start(t *testing.T, bits, number int, trace model.Trace) *run {
	p := spec.Defaults()
	p.HAW, p.IOVABits, p.FaultRecords = bits, bits, 1
	r := &run{
		pair:   &pair{t: t, qemu: qemutest.Start(t, bits, devices...), buffers: make(map[spec.SID][]byte)},
		random: rand.New(rand.NewPCG(*seed, uint64(number))), maxLevels: p.MaxAW() + spec.LevelsAboveAW, broken: number%2 == 1,
		domains: make(map[uint16]*host.Domain), domainOf: make(map[spec.SID]uint16),
	}
	var err error
	r.Unit, err = model.New(p, model.WithTrace(trace), model.WithStaleCheck(func(s model.Stale) { t.Fatal(s) }))
	r.check(err)
	r.check(r.FailMem(dut.Failure{Addr: nowhere, Size: host.Page1G}))
	r.host = host.New(r.pair)
	r.host.Pool = host.NewAllocator(poolBase, dataBase-poolBase)

	r.reg(spec.RegVER, 4)
	r.reg(spec.RegCAP, 8)
	r.reg(spec.RegECAP, 8)
	r.fillMemory()
	r.check(r.host.Enable(host.Options{FaultEvent: host.Message{Addr: spec.InterruptBase, Data: 0x30}}))
	r.check(r.WriteReg(spec.RegIEDATA, 4, 0x31))
	r.check(r.WriteReg(spec.RegIEADDR, 4, spec.InterruptBase))
	return r
}

func (r *run) fillMemory() {
	data := make([]byte, spec.PageSize)
	for _, page := range regions(1, 2) {
		for i := range data {
			data[i] = byte(r.random.Uint32())
		}
		r.check(r.WriteMem(page, data))
	}
	for domain := uint16(1); domain <= domains; domain++ {
		var err error
		r.domains[domain], err = r.host.NewDomain(host.DomainConfig{ID: domain, Levels: r.levels(domain)})
		r.check(err)
		for level := 1; level <= r.levels(domain); level++ {
			for _, iova := range regions(level, r.levels(domain)) {
				r.writeEntry(domain, level, iova)
			}
		}
	}
	for _, device := range devices {
		r.writeContext(device)
	}
}

func (r *run) step() {
	switch n := r.random.IntN(100); {
	case n < 50:
		r.dma(pick(r, devices), pick(r, regions(1, pick(r, []int{3, 3, 3, 4}))))
	case n < 65:
		r.changeEntry()
	case n < 78:
		r.changeContext()
	case n < 82:
		r.breakRoot()
	case n < 88:
		r.clearFaults()
	default:
		r.useRegisters()
	}
}

// dma makes an access in a page, first doing what keeps QEMU from departing.
func (r *run) dma(device spec.SID, page uint64) {
	translating := spec.GstsTES.IsSet(r.reg(spec.RegGSTS, 4))
	if !translating || r.domainOf[device] == passThrough {
		page %= host.Page1G
	}
	request := vtd.Request{Requester: device, Access: pick(r, []vtd.Access{vtd.Put, vtd.Get})}
	request.Addr = page + dmaBytes*r.random.Uint64N(spec.PageSize/dmaBytes)
	var forecast vtd.Translation
	if translating {
		r.Translate(request, &forecast)
	}
	if forecast.Fault != spec.FaultNone {
		record := r.reg(spec.FaultReg(0, spec.FrcdHi), 8)
		if spec.SID(spec.FrcdSID.Get(record)) == device || !r.oneIn(4) {
			r.clearFaults() // QEMU collapses faults of one source
		}
	}
	if forecast.Outcome == vtd.Denied && forecast.Leaf.IsLeaf {
		r.check(r.host.Invalidate(host.DomainPages(forecast.Domain))) // QEMU records no fault on a hit
	}
	if request.Access == vtd.Put {
		r.put(device, request.Addr)
	} else {
		r.get(device, request.Addr)
	}
}

// changeEntry rewrites a paging entry that may be cached, invalidates it in one
// of the ways that cover it, and uses it.
func (r *run) changeEntry() {
	device := pick(r, devices)
	domain := r.domainOf[device]
	if domain > domains {
		return
	}
	page, level := pick(r, regions(1, r.levels(domain))), 1+r.random.IntN(r.levels(domain))
	r.dma(device, page)
	r.writeEntry(domain, level, page)
	choices := []host.Descriptor{host.AllPages(), host.DomainPages(domain)}
	for mask := int(tables.Shift(level)) - spec.PageShift; mask <= spec.MaxAddressMask; mask += 1 + mask {
		choices = append(choices, host.Pages(domain, page, mask))
	}
	r.check(r.host.Invalidate(pick(r, choices)))
	r.dma(device, page)
}

func (r *run) changeContext() {
	device := pick(r, devices)
	old := r.writeContext(device)
	r.check(r.host.Invalidate(
		pick(r, []host.Descriptor{host.AllContexts(), host.DomainContexts(old), host.DeviceContext(old, device, 0), host.DeviceContext(old, device^4, 1+r.random.IntN(3))}),
		pick(r, []host.Descriptor{host.AllPages(), host.DomainPages(old)}),
	))
	r.dma(device, pick(r, regions(1, 3)))
}

// breakRoot spoils the root entry or the root table's address for one access.
func (r *run) breakRoot() {
	root, err := r.host.RootTable()
	r.check(err)
	contexts, err := r.host.ContextEntryAddr(0)
	r.check(err)
	present := spec.RootP.Mask()
	install := func(table uint64, entry [2]uint64) {
		r.check(r.host.WriteWords(root, entry[:]...))
		r.check(r.WriteReg(spec.RegRTADDR, 8, table))
		levels := r.reg(spec.RegGSTS, 4) &^ spec.GstsRTPS.Mask()
		r.check(r.WriteReg(spec.RegGCMD, 4, levels|spec.GcmdSRTP.Mask()))
		r.check(r.host.Invalidate(host.AllContexts(), host.AllPages()))
	}
	install(pick(r, []uint64{root, root, root, nowhere}), pick(r, [][2]uint64{
		{contexts}, {nowhere | present}, {contexts | present | 2}, {contexts | present, 1 << 40},
	}))
	r.dma(pick(r, devices), dataBase)
	install(root, [2]uint64{contexts | present})
}
