package cluster_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
)

// The litmus tests are the rows of the table in docs/guides/cluster.md, so that
// the page cannot say other than what runs.
var litmusRow = regexp.MustCompile("(?m)^\\| (\\S+) \\| `(.*)` \\| ([01 ]+) \\| ([01 ]+) \\|")

// places are the variables of a test. Each is a word on its own page of node 0.
var places = map[string]cluster.Mapping{
	"x": {Addr: 0 * page, Rights: cluster.Plain},
	"y": {Addr: 1 * page, Rights: cluster.Plain},
	"a": {Addr: 2 * page, Rights: host.R | cluster.Redirect, Log: 0},
	"b": {Addr: 3 * page, Rights: host.R | cluster.Redirect, Log: 0},
	"c": {Addr: 4 * page, Rights: host.R | cluster.Redirect, Log: 1},
	"w": {Addr: 5 * page, Rights: cluster.Plain | host.WL, Log: 0},
	"g": {Addr: 6 * page, Rights: cluster.LogGets, Log: 0},
}

// seen is the plain word that a handler sets on a record without a put's data.
const seen = 7 * page

// litmus runs programs again and again on one cluster, with random pauses.
type litmus struct {
	rig
	rng *rand.Rand
}

func newLitmus(t *testing.T, paths int, wake cluster.Wake) litmus {
	l := litmus{newRig(t, 3, func(c *cluster.Config) { c.Costs.Network.Paths, c.Costs.Network.PathSkewNS = paths, 4000 }), rand.New(rand.NewPCG(1, 1))}
	for log := range 2 {
		require.NoError(l.t, l.Node(0).Handle(log, cluster.Handler{Wake: wake, Func: func(p *cluster.Proc, a *cluster.Access) error {
			if l.pause(p); a.Allowed {
				p.Store(seen, word(1))
			} else {
				p.Store(a.Addr, a.Data)
			}
			return nil
		}}))
	}
	for _, m := range places {
		m.Local, m.Size = m.Addr, page
		require.NoError(l.t, l.Node(0).Map(m))
	}
	l.expose(seen, page, cluster.Plain)
	return l
}

func (l litmus) pause(p *cluster.Proc) {
	if l.rng.IntN(2) == 0 {
		p.Sleep(cluster.Time(l.rng.IntN(20_000)) * cluster.Nanosecond)
	}
}

// outcome runs the threads of a test once, and returns what their gets read.
func (l litmus) outcome(test string) string {
	for addr := uint64(0); addr <= seen; addr += page {
		require.NoError(l.t, l.Node(0).Write(addr, word(0)))
	}
	threads := strings.Split(test, "` ‖ `")
	reads := make([]string, len(threads))
	for i, thread := range threads {
		l.Node(1 + i).Go(func(p *cluster.Proc) (err error) {
			for step := range strings.SplitSeq(thread, "; ") {
				l.pause(p)
				err = errors.Join(err, litmusStep(p, step, &reads[i]))
			}
			return err
		})
	}
	require.NoError(l.t, l.Run(l.t.Context()))
	return strings.Join(reads, "")
}

func litmusStep(p *cluster.Proc, step string, reads *string) (err error) {
	verb, name, _ := strings.Cut(step, " ")
	addr := places[name].Addr
	if name == "seen" {
		addr = seen
	}
	switch data := word(1); verb {
	case "put":
		p.Put(0, addr, data)
	case "get":
		err = p.Get(0, addr, data)
		*reads += fmt.Sprint(value(data))
	case "flush":
		_, err = p.Flush(0, int(name[0]-'0'))
	case "drain":
		p.Drain()
	default:
		err = fmt.Errorf("no such step: %q", step)
	}
	return err
}

// TestLitmus wants every allowed outcome to occur, and no other.
func TestLitmus(t *testing.T) {
	doc, err := os.ReadFile("../../docs/guides/cluster.md")
	require.NoError(t, err)
	rows := litmusRow.FindAllStringSubmatch(string(doc), -1)
	require.NotEmpty(t, rows)
	require.Len(t, rows, strings.Count(string(doc), "| `put")+strings.Count(string(doc), "| `get"), "the page's tests that are well formed")
	for name, wake := range wakes {
		for column, paths := range []int{1, 4} {
			l := newLitmus(t, paths, wake)
			for _, row := range rows {
				occurred, want := map[string]bool{}, strings.Fields(row[3+column])
				for runs := 0; runs < 300 || len(occurred) < len(want) && runs < 50_000; runs++ {
					occurred[l.outcome(row[2])] = true
				}
				assert.Equal(t, want, slices.Sorted(maps.Keys(occurred)), "%s with %s on %d paths", row[1], name, paths)
			}
		}
	}
}
