package safety

import (
	"errors"
	"strings"
	"testing"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARightUnitPassesRandomCases(t *testing.T) {
	wide, narrow, plain := spec.Defaults(), spec.Defaults(), spec.Defaults()
	wide.HAW, wide.IOVABits, wide.Logs, wide.MaxPayload = 52, 57, 1024, 4096
	narrow.HAW, narrow.IOVABits, narrow.Logs, narrow.MaxPayload, narrow.FlushSlots = 39, 39, 1, 128, 1
	plain.Logs = 0
	for seed, p := range []spec.Params{spec.Defaults(), wide, narrow, plain} {
		for _, name := range random.ProfileNames() {
			run := random.Run{Seed: uint64(seed), Requests: 2 * random.CaseRequests, Profile: must(random.LoadProfile(name))}
			for i := range run.Len() {
				if err := vectors.Play(run.Case(i), Watch(must(model.New(p)))); err != nil {
					t.Errorf("%s of %s on %v: %v", run.Case(i).Name, name, p, err)
				}
			}
		}
	}
}

// faulty is a model with a fault that a test plants.
type faulty struct {
	dut.Unit
	extra    []dut.Write                              // reported by the next Settle
	resend   int                                      // how many more times than once each TLP arrives
	tamper   func(tlp []byte)                         // changes each TLP
	register map[uint32]uint64                        // what these read
	writing  func(offset uint32, value uint64) uint64 // changes what a register is written with

	hidesFailures bool // it takes no notice of memory's errors
}

func (f *faulty) Send(tlp []byte) (err error) {
	if f.tamper != nil {
		tlp = append([]byte(nil), tlp...)
		f.tamper(tlp)
	}
	for range 1 + f.resend {
		err = errors.Join(err, f.Unit.Send(tlp))
	}
	return err
}

func (f *faulty) ReadReg(offset uint32, size int) (uint64, error) {
	if value, planted := f.register[offset]; planted {
		return value, nil
	}
	return f.Unit.ReadReg(offset, size)
}

func (f *faulty) WriteReg(offset uint32, size int, value uint64) error {
	if f.writing != nil {
		value = f.writing(offset, value)
	}
	return f.Unit.WriteReg(offset, size, value)
}

func (f *faulty) FailMem(failure dut.Failure) error {
	if f.hidesFailures {
		return nil
	}
	return f.Unit.FailMem(failure)
}

func (f *faulty) Settle() (*dut.Output, error) {
	out := *must(f.Unit.Settle())
	out.Writes, f.extra = append(out.Writes[:len(out.Writes):len(out.Writes)], f.extra...), nil
	return &out, nil
}

const (
	device, stranger spec.SID = 0x0100, 0x0200

	// Pages, at the same address for the device and in host memory.
	writable, readOnly, waiting, dropping, copying = 0x1000, 0x2000, 0x3000, 0x4000, 0x6000

	ring, dropRing, notify = 0x10_0000, 0x20_0000, 0x30_0010
	ringSize               = 1 << spec.MinLogSize
	putSize                = 480 // with its header, a sixteenth of a ring
)

// bench is a watched unit with a page of each sort.
type bench struct {
	*faulty
	watched dut.Unit
	host    *host.Host
	log     *host.Log
}

func newBench() *bench {
	b := &bench{faulty: &faulty{Unit: must(model.New(spec.Defaults())), register: map[uint32]uint64{}}}
	b.watched = Watch(b.faulty)
	b.host = host.New(b.watched)
	d := must(b.host.NewDomain(host.DomainConfig{ID: 1, Active: true}))
	b.log = must(b.host.EnableLog(0, host.LogConfig{Base: ring, Notify: true, NotifyAddr: notify}))
	must(b.host.EnableLog(1, host.LogConfig{Base: dropRing, Drop: true}))
	must(0, errors.Join(d.Attach(device),
		d.Map(host.Mapping{IOVA: writable, Addr: writable, Rights: host.R | host.W}),
		d.Map(host.Mapping{IOVA: readOnly, Addr: readOnly, Rights: host.R}),
		d.Map(host.Mapping{IOVA: waiting, Addr: waiting, Rights: host.WL | host.WLD}),
		d.Map(host.Mapping{IOVA: dropping, Addr: dropping, Rights: host.WL | host.WLD, Log: 1}),
		d.Map(host.Mapping{IOVA: copying, Addr: copying, Rights: host.R | host.W | host.WL | host.WLD | host.RL}),
		b.host.SetWaitLimit(0), b.host.Enable(host.Options{Active: true, Queue: true})))
	must(b.watched.Settle())
	return b
}

func (b *bench) put(from spec.SID, addr uint64, count int) {
	for range count {
		must(0, b.watched.Send(pcie_tlp.NewPut(from, addr, make([]byte, putSize)).Bytes()))
	}
}

// afterTimeOut fills log 0, and has a wait on it time out.
func (b *bench) afterTimeOut() {
	must(0, b.host.SetWaitLimit(1000))
	b.put(device, waiting, 17)
	must(b.watched.Settle())
}

// goesAhead gives log 0 DROP behind the host's back, with LOST as a time-out leaves it.
func (b *bench) goesAhead() {
	must(0, b.log.Disable())
	b.writing = func(offset uint32, value uint64) uint64 {
		return value | spec.LogCtlDrop.If(offset == spec.LogReg(0, spec.LogCtl))
	}
	must(0, b.watched.WriteReg(spec.LogReg(0, spec.LogCtl), 4, spec.LogCtlEN.Mask()|spec.LogCtlNotify.Mask()|spec.LogCtlSize.Put(spec.MinLogSize)))
}

// takeMode gives SRTP for the same tables in another mode.
func (b *bench) takeMode(ttm uint64) {
	must(0, b.watched.WriteReg(spec.RegRTADDR, 8, must(b.host.RootTable())|spec.RtaddrTTM.Put(ttm)))
	must(0, b.watched.WriteReg(spec.RegGCMD, 4, spec.GcmdTE.Mask()|spec.GcmdQIE.Mask()|spec.GcmdSRTP.Mask()))
}

func (b *bench) ignoresMode() {
	b.writing = func(offset uint32, value uint64) uint64 { return value &^ spec.RtaddrTTM.If(offset == spec.RegRTADDR) }
}

func (b *bench) wrote(addr uint64, size int) {
	b.extra = append(b.extra, dut.Write{Addr: addr, Size: size})
}

func TestEachRuleCanFail(t *testing.T) {
	dropped, status := spec.DoorbellReg(1, spec.DoorbellDropped), spec.LogReg(0, spec.LogStatus)
	for _, test := range []struct {
		name       string
		act, plant func(*bench)
		want       string
	}{
		{"a write past a put's end",
			func(b *bench) { b.put(device, writable, 1) },
			func(b *bench) { b.wrote(writable, putSize+4) }, "stray write: 0x11e0,"},
		{"a write to a read-only page",
			func(b *bench) { b.put(device, readOnly, 1) },
			func(b *bench) { b.wrote(readOnly, 4) }, "stray write: 0x2000,"},
		{"a write to another requester's page",
			func(b *bench) { b.put(stranger, writable, 1) },
			func(b *bench) { b.tamper = func(tlp []byte) { tlp[4] = device.Bus() } }, "stray write: 0x1000,"},
		{"a redirected put that reaches memory",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.wrote(waiting, 4) }, "stray write: 0x3000,"},
		{"a put that passes a waiting one",
			func(b *bench) { b.put(device, waiting, 17); b.put(device, writable, 1) },
			func(b *bench) { b.wrote(writable, 4) }, "stray write: 0x1000,"},
		{"a write past a ring's end",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.wrote(ring+ringSize-32, 64) }, "stray write: 0x102000,"},
		{"a write over an unconsumed record",
			func(b *bench) { b.put(device, dropping, 1) },
			func(b *bench) { b.put(device, dropping, 1); must(b.watched.Settle()); b.wrote(dropRing, 4) }, "stray write: 0x200000,"},
		{"a write beside a notify word",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.wrote(notify, 8) }, "stray write: 0x300014,"},
		{"a write beside a status word",
			func(b *bench) { must(0, b.host.Submit(host.Wait(0x5000, 1))) },
			func(b *bench) { b.wrote(0x4ffc, 8) }, "stray write: 0x4ffc,"},
		{"a logged put that vanishes",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.resend = -1 }, "lost record: request 1 (put, 01:00.0, address 0x3000) is not at 0x0 in log 0's ring"},
		{"a drop that is not counted",
			func(b *bench) { b.put(device, dropping, 18) },
			func(b *bench) { b.register[dropped] = 1 }, "lost record: request 18 "},
		{"a waiting put that is gone when there is room",
			func(b *bench) { b.put(device, waiting, 1); must(b.log.Consume(nil)) },
			func(b *bench) { b.put(device, waiting, 16); b.resend = -1 }, "lost record: request 17 "},
		{"a failed record that is not reported",
			func(b *bench) { must(0, b.watched.FailMem(dut.PageFailure(ring))); b.put(device, waiting, 1) },
			func(b *bench) { b.register[status] = 0 }, "lost record: request 1 "},
		{"a loss that LOST does not show",
			func(b *bench) { b.put(device, dropping, 17) },
			func(b *bench) { b.register[spec.LogReg(1, spec.LogStatus)] = 0 }, "lost record: request 17 "},
		{"a put that goes ahead after a time-out",
			func(b *bench) { b.afterTimeOut(); b.put(device, copying, 1) },
			(*bench).goesAhead, "unrecorded access: request 18 (put, 01:00.0, address 0x6000) has no record in log 0, which lacks DROP, but wrote 0x6000"},
		{"a get that goes ahead after a time-out",
			func(b *bench) {
				b.afterTimeOut()
				must(0, b.watched.Send(pcie_tlp.NewGet(device, 7, copying, 4).Bytes()))
			},
			(*bench).goesAhead, "unrecorded access: request 18 (get, 01:00.0, address 0x6000) has no record in log 0, which lacks DROP, but was answered"},
		{"a put that goes ahead in a failed, full log",
			func(b *bench) {
				must(0, b.watched.FailMem(dut.PageFailure(ring)))
				b.put(device, waiting, 16)
				b.put(device, copying, 1)
			},
			(*bench).goesAhead, "unrecorded access: request 17 "},
		{"a failed put whose record is published",
			func(b *bench) { must(0, b.watched.FailMem(dut.PageFailure(copying))); b.put(device, copying, 1) },
			func(b *bench) { b.hidesFailures = true }, "lost put: memory failed request 1 "},
		{"a put in a missing mode",
			func(b *bench) { b.takeMode(1); b.put(device, writable, 1) },
			(*bench).ignoresMode, "stray write: 0x1000,"},
		{"a status word in a missing mode",
			func(b *bench) { b.takeMode(1); must(0, b.host.Submit(host.Wait(0x5000, 1))) },
			(*bench).ignoresMode, "stray write: 0x5000,"},
		{"a record of something else",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.tamper = func(tlp []byte) { tlp[11] = 4 } }, "from 01:00.0 at 0x3004 is there"},
		{"a record written twice",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.resend = 1 }, "stray record: log 0 has published 512 bytes at 0x200"},
		{"a TAIL past the ring",
			func(b *bench) { b.put(device, waiting, 1) },
			func(b *bench) { b.register[spec.DoorbellReg(0, spec.DoorbellHead)] = 2 * ringSize << 32 }, "stray record: log 0 has HEAD 0x0 and TAIL 0x4000"},
	} {
		t.Run(test.name, func(t *testing.T) {
			right, wrong := newBench(), newBench()
			test.act(right)
			if _, err := right.watched.Settle(); err != nil {
				t.Errorf("without the fault: %v", err)
			}
			test.plant(wrong)
			test.act(wrong)
			_, err := wrong.watched.Settle()
			if _, is := errors.AsType[*Violation](err); !is || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}
