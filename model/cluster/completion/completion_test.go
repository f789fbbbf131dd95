package completion_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/completion"
	"github.com/aakit/aakit/model/cluster/internal/clustertest"
	"github.com/aakit/aakit/spec"
)

const page = spec.PageSize

var window = completion.Window{Addr: 0x40_0000, Local: 0x80_0000, Size: 32 * page, Notices: 0x1000}

// traffic keeps a window full of transfers that touch each other. As soon as
// one is complete its bytes are put again, cut differently and by other senders.
type traffic struct {
	cluster  *cluster.Cluster
	rng      *rand.Rand
	want     []byte // the window, with the transfers applied one after the other
	underWay map[uint64]completion.Transfer
	started  uint64
	named    bool
}

const transfersPerSeed = 300

// randomSize often ends a byte before or after a page's end, so that some first
// and last packets hold a single byte.
func (tr *traffic) randomSize(offset uint64) int {
	if tr.rng.IntN(3) == 0 {
		return page - int(offset%page) - 1 + tr.rng.IntN(3)
	}
	return tr.rng.IntN([]int{4, 600, 3 * page, 8 * page}[tr.rng.IntN(4)])
}

func (tr *traffic) fill(offset uint64, room int) {
	for room > 0 && tr.started < transfersPerSeed {
		size := min(room, tr.randomSize(offset))
		from, data := tr.rng.IntN(tr.cluster.Nodes()), clustertest.Noise(tr.rng, size)
		for i := range data { // so that a single stale byte shows
			if data[i] == tr.want[int(offset)+i] {
				data[i]++
			}
		}
		copy(tr.want[offset:], data)
		t := completion.Transfer{Offset: offset, Size: size, Tag: tr.started<<40 | tr.started, Origin: cluster.Anyone}
		if tr.named {
			t.Origin = from
		}
		tr.underWay[t.Tag] = t
		tr.started++
		tr.cluster.Node(from).Go(func(p *cluster.Proc) error { return window.Put(p, 0, t.Offset, data, t.Tag) })
		offset, room = offset+uint64(size), room-size
	}
}

func (tr *traffic) done(p *cluster.Proc, t completion.Transfer) error {
	if want, ok := tr.underWay[t.Tag]; !ok || t != want {
		return fmt.Errorf("%+v completed, which is not under way", t)
	}
	delete(tr.underWay, t.Tag)
	got := make([]byte, t.Size)
	if err := p.Node().Read(window.Local+t.Offset, got); err != nil {
		return err
	}
	if !bytes.Equal(got, tr.want[t.Offset:][:t.Size]) {
		return fmt.Errorf("%+v completed before all its bytes", t)
	}
	tr.fill(t.Offset, t.Size)
	return nil
}

func TestEachTransferCompletesOnceAndAfterItsBytes(t *testing.T) {
	waits := 0
	for seed := range uint64(36) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			config := clustertest.Config(2+rng.IntN(8), 128<<rng.IntN(6))
			config.Costs, config.Seed, config.NameOrigins = clustertest.Reordering(rng), seed, seed%2 == 0
			c := clustertest.New(t, config)
			tr := &traffic{cluster: c, rng: rng, want: make([]byte, window.Size), underWay: map[uint64]completion.Transfer{}, named: config.NameOrigins}
			receiver := completion.Receiver{Done: tr.done, Wake: cluster.Wake(seed % 3), RingBytes: 8 << 10, Work: cluster.Time(rng.IntN(200)) * cluster.Nanosecond}
			require.NoError(t, window.Open(c.Node(0), receiver))
			tr.fill(0, len(tr.want))
			got := make([]byte, window.Size)
			require.NoError(t, errors.Join(c.Run(t.Context()), c.Node(0).Read(window.Local, got)))
			assert.EqualValues(t, transfersPerSeed, tr.started)
			assert.Empty(t, tr.underWay, "transfers that never completed")
			assert.Equal(t, tr.want, got)
			stats := c.Stats()
			if stats.Gets+stats.Atomics+stats.Flushes > 0 || receiver.Wake != cluster.Interrupt && stats.Interrupts > 0 {
				t.Errorf("there were round trips or interrupts: %+v", stats)
			}
			waits += stats.Waits
		})
	}
	assert.NotZero(t, waits, "no seed filled the log")
}

func TestADomainReachesOnlyItsOwnWindow(t *testing.T) {
	c := clustertest.New(t, clustertest.Config(2, 512))
	windows := []completion.Window{window, window, window}
	windows[1].Domain, windows[1].Log, windows[1].Local = 1, 1, 0 // at the same addresses
	windows[2].Domain, windows[2].Log, windows[2].Local = 2, 2, 0xC0_0000
	windows[2].Addr, windows[2].Notices = 0x100_0000, 0x2000
	var tags [3][]uint64
	for i, w := range windows {
		require.NoError(t, w.Open(c.Node(0), completion.Receiver{Done: func(_ *cluster.Proc, t completion.Transfer) error {
			tags[i] = append(tags[i], t.Tag)
			return nil
		}}))
	}
	var lost []int
	c.Node(1).Go(func(p *cluster.Proc) (err error) {
		for p.Domain = range 4 {
			for _, w := range windows[1:] {
				err = errors.Join(err, w.Put(p, 0, uint64(p.Domain), []byte{'a' + byte(p.Domain)}, uint64(p.Domain)))
			}
			lost = append(lost, p.Drain())
		}
		return err
	})
	require.NoError(t, c.Run(t.Context()))
	assert.Equal(t, [3][]uint64{{0}, {1}, {2}}, tags)
	assert.Equal(t, []int{2, 2, 2, 4}, lost, "packets that each domain lost")
	for i, want := range []string{"a\x00\x00\x00", "\x00b\x00\x00", "\x00\x00c\x00"} {
		got := make([]byte, len(want))
		require.NoError(t, c.Node(0).Read(windows[i].Local, got))
		assert.Equal(t, want, string(got), "window %d", i)
	}
}

// runOn runs a program against the open window, and returns the transfers that completed.
func runOn(t *testing.T, program func(*cluster.Proc) error) (done []completion.Transfer, err error) {
	c := clustertest.New(t, clustertest.Config(2, 512))
	require.NoError(t, window.Open(c.Node(0), completion.Receiver{Done: func(_ *cluster.Proc, t completion.Transfer) error {
		done = append(done, t)
		return nil
	}}))
	c.Node(1).Go(program)
	err = c.Run(t.Context())
	return done, err
}

func notice(offset, size byte) []byte { return []byte{0: offset, 8: size, 23: 0} }

func TestRefusedAccessesDoNotCountAsBytes(t *testing.T) {
	done, err := runOn(t, func(p *cluster.Proc) error {
		p.Put(0, window.Notices, notice(0, 8))
		p.Put(0, window.Addr, nil)
		_, onData := p.Swap(0, window.Addr, 1)
		_, onNotices := p.Swap(0, window.Notices, 1)
		assert.NotContains(t, []error{onData, onNotices, p.Get(0, window.Addr, make([]byte, 8))}, nil, "the window allowed more than puts")
		return nil
	})
	require.NoError(t, err)
	assert.Empty(t, done)
}

func TestMistakesAreNamed(t *testing.T) {
	puts := func(addr uint64, each ...[]byte) func(*cluster.Proc) error {
		return func(p *cluster.Proc) error {
			for _, data := range each {
				p.Put(0, addr, data)
			}
			return nil
		}
	}
	for text, program := range map[string]func(*cluster.Proc) error{
		"2 bytes at offset 0x1ffff are not in":  func(p *cluster.Proc) error { return window.Put(p, 0, window.Size-1, []byte{1, 2}, 0) },
		"at offset 0xffffffffffffffff are not":  func(p *cluster.Proc) error { return window.Put(p, 0, 1<<64-1, []byte{1, 2}, 0) },
		"offsets 0x0 to 0x1 overlap a transfer": puts(window.Addr, []byte{1}, []byte{1, 2}),
		"offsets 0x7 to 0x8 overlap a transfer": puts(window.Notices, notice(0, 8), notice(7, 2)),
		"is not a window's notice":              puts(window.Notices, []byte{1}),
		"a notice: 0 bytes at offset":           puts(window.Notices, []byte{7: 1, 23: 0}),
	} {
		_, err := runOn(t, program)
		assert.ErrorContains(t, err, text)
	}
	n := clustertest.New(t, clustertest.Config(1, 512)).Node(0)
	assert.ErrorContains(t, window.Open(n, completion.Receiver{}), "has no Done")
	inside, receiver := window, completion.Receiver{Done: func(*cluster.Proc, completion.Transfer) error { return nil }}
	inside.Notices = window.Addr + page
	assert.ErrorContains(t, inside.Open(n, receiver), "page of notices")
	assert.ErrorContains(t, window.Open(n, receiver), "log 0 already has a handler")
}
