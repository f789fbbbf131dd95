package vectors

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

func newModel(t *testing.T) dut.Unit {
	t.Helper()
	m, err := model.New(spec.Defaults())
	require.NoError(t, err)
	return m
}

// traffic leaves two completions with tag 1, one with tag 0x101, and two interrupts.
const traffic = `aakit-vector 1
mem.write 0x1000 0102030405060708
tlp 00000001 0100010f 00001000
tlp 00080001 0100010f 00001000
tlp 40000001 0100000f fee00000 01000000
tlp 40000001 0100000f fee00000 02000000
mem.heal
tlp 00000001 0100010f 00001004
`

const (
	first    = "expect.cpl 4a000001 00000004 01000100 01020304\n"
	second   = "expect.cpl 4a000001 00000004 01000104 05060708\n"
	wideTag  = "expect.cpl 4a080001 00000004 01000100 01020304\n"
	bothIRQs = "expect.irq 0xfee00000 2\nexpect.irq 0xfee00000 1\n"
)

// talking is a unit that sends some messages.
type talking struct {
	dut.Unit
	messages []dut.Completion
}

func (u *talking) Settle() (*dut.Output, error) {
	out, err := u.Unit.Settle()
	out.Messages, u.messages = u.messages, nil
	return out, err
}

// wantUnmetOn checks that err is an expectation that is not met on a line, or nil if the line is 0.
func wantUnmetOn(t *testing.T, line int, err error, name string) {
	t.Helper()
	var unmet *Unmet
	if line == 0 {
		assert.NoError(t, err, name)
	} else if assert.ErrorAs(t, err, &unmet, name) {
		assert.Equal(t, line, unmet.Want.Line, name)
	}
}

func TestMessagesAreClaimedByCodeAndTarget(t *testing.T) {
	const (
		first  = "expect.msg 32000000 00000005 01000001 00000000\n"
		second = "expect.msg 32000000 00000005 01000002 00000000\n"
		other  = "expect.msg 32000000 00000005 02000001 00000000\n"
	)
	for lines, unmetOn := range map[string]int{
		other + first + second + "expect.quiet": 0,
		second:                                  3,
		other + other:                           4,
		first + second + "expect.quiet":         5,
	} {
		unit := &talking{Unit: newModel(t)}
		for _, line := range []string{first, second, other} {
			tlp, _ := hex.DecodeString(strings.Join(strings.Fields(line)[1:], ""))
			unit.messages = append(unit.messages, dut.Completion{TLP: tlp})
		}
		wantUnmetOn(t, unmetOn, Play(mustParse(t, "aakit-vector 3\nreg.write 0x1004 4 0\n"+lines), unit), lines)
	}
	_, err := Parse("old.vec", []byte("aakit-vector 2\n"+first))
	assert.ErrorContains(t, err, "needs version 3")
}

func TestExpectations(t *testing.T) {
	for lines, unmetOn := range map[string]int{
		wideTag + first + bothIRQs + second + "expect.quiet": 0,
		"expect.reg 0 4 0x10 0xf0\nexpect.mem 0x1007 0800":   0,
		second:                               9, // not the oldest of its tag
		wideTag + wideTag:                    10,
		bothIRQs + "expect.irq 0xfee00000 1": 11,
		first + second + wideTag + "expect.quiet":    12,
		first + second + bothIRQs + "expect.quiet\n": 13,
		"expect.reg 0 4 0x11 0xf1":                   9,
		"expect.mem 0x1007 0801":                     9,
	} {
		wantUnmetOn(t, unmetOn, Play(mustParse(t, traffic+lines), newModel(t)), lines)
	}
}

func TestOnlyTLPsFollowEachOtherWithoutAQuietPoint(t *testing.T) {
	const get = "tlp 00000001 0100010f 00001000\n"
	c := mustParse(t, "aakit-vector 1\n"+get+"# a comment\n\n"+get+"reg.write 0 4 0\n"+get+"mem.heal\nmem.heal\n")
	player := NewPlayer(newModel(t))
	var completions []int
	player.OnQuiet = func(out *dut.Output) error {
		completions = append(completions, len(out.Completions))
		return nil
	}
	require.NoError(t, c.Steps(spec.Defaults(), player.Apply))
	assert.Equal(t, []int{2, 0, 1}, completions, "completions at each quiet point")
}

func TestALongBurstIsCutWhateverTheTimeLimit(t *testing.T) {
	put := Step{Op: TLP, Data: pcie_tlp.NewPut(0x100, 0, make([]byte, 4)).Bytes()}
	for _, limit := range []uint64{0, 1000} {
		player, quietPoints := NewPlayer(newModel(t)), 0
		player.OnQuiet = func(*dut.Output) error {
			quietPoints++
			return nil
		}
		err := player.Apply(Step{Op: RegWrite, Addr: spec.RegWaitLimit, Size: 4, Value: limit})
		for i := 0; i <= 2*maxBurst && err == nil; i++ {
			err = player.Apply(put)
		}
		assert.NoError(t, err, "WAIT_LIMIT %d", limit)
		assert.Equal(t, 3, quietPoints, "WAIT_LIMIT %d", limit)
	}
}

func TestUnclaimedCompletionsAreLimited(t *testing.T) {
	player := NewPlayer(newModel(t))
	get := Step{Op: TLP, Data: pcie_tlp.NewGet(0x100, 1, 0, spec.PageSize).Bytes()}
	for range maxUnclaimedBytes / spec.PageSize {
		require.NoError(t, errors.Join(player.Apply(get), player.Settle()))
	}
	assert.ErrorContains(t, player.Apply(Step{Op: ExpectQuiet}), "64 MiB")
	assert.Nil(t, player.unclaimed.completions)
}

func TestRecorderWritesAVectorThatPlays(t *testing.T) {
	var text bytes.Buffer
	w := NewWriter(&text, nil)
	r := NewRecorder(newModel(t), w.Write)
	read := func(_ any, err error) error { return err }
	err := errors.Join(
		w.Write(Step{Comment: "Translation is off."}),
		r.WriteMem(0x1000, []byte{1, 2, 3, 4}),
		r.FailMem(dut.Failure{Addr: 0x2000, Size: 0x2000}),
		r.FailMem(dut.Failure{Addr: 0x5040, Size: 0x40, ReadsOnly: true}),
		r.Send(pcie_tlp.NewGet(0x100, 1, 0x1000, 4).Bytes()),
		r.Send(pcie_tlp.NewPut(0x100, 0x3000, []byte{5, 6, 7, 8}).Bytes()),
		read(r.Settle()),
		read(r.ReadReg(spec.RegMemErrors, 4)),
		read(r.ReadReg(spec.RegPerfWalkReads, 4)),
		r.HealMem(),
		r.WriteReg(spec.RegWaitLimit, 4, 1<<32|7),
		r.ReadMem(0x3000, make([]byte, 2)),
		w.Flush())
	require.NoError(t, err)
	const want = `aakit-vector 3
# Translation is off.
mem.write 0x1000 01020304
mem.fail 0x2000
mem.fail 0x3000
mem.fail 0x5040 0x40
tlp 000000010100010f00001000
tlp 400000010100000f0000300005060708
expect.cpl 4a000001000000040100010001020304
expect.quiet
expect.reg 0x1030 4 0x1
expect.reg 0x1110 4 0x0 0x0
mem.heal
reg.write 0x1008 4 0x7
expect.mem 0x3000 0000
`
	assert.Equal(t, want, text.String())
	assert.NoError(t, Play(mustParse(t, want), newModel(t)))
}
