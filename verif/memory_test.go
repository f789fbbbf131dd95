package verif

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/rig"
)

// The file has two pages, so nothing answers from 0x2000 up.
const sharedMemoryVector = `aakit-vector 3
mem.write 0x1004 05060708
expect.mem 0x1000 01020304 05060708
tlp 00000002 010001ff 00001000
tlp 40000001 0100000f 00000010 aabbccdd
tlp 00000001 0100020f 00002000
tlp 40000001 0100000f 00002000 aabbccdd
expect.cpl 4a000002 00000008 01000100 01020304 05060708
expect.cpl 0a000000 00002004 01000200
expect.quiet
expect.reg 0x1030 4 2
`

func TestBothSidesTakeSharedMemory(t *testing.T) {
	rtl := GeneratedRTL(rtlgen.Options{Params: spec.Defaults()})
	defer rtl.Close()
	for side, start := range map[string]func(*dut.SharedMemory) (dut.Unit, error){
		"model": func(m *dut.SharedMemory) (dut.Unit, error) { return model.New(spec.Defaults(), model.WithMemory(m)) },
		"rtl": func(m *dut.SharedMemory) (dut.Unit, error) {
			return rtl.Start(t.Context(), spec.Defaults(), sim_wrap.Options{Memory: m, Stalls: true})
		},
	} {
		path, before := filepath.Join(t.TempDir(), "ram"), make([]byte, 2*spec.PageSize)
		copy(before[spec.PageSize:], []byte{1, 2, 3, 4})
		require.NoError(t, os.WriteFile(path, before, 0o666))
		memory, err := dut.OpenSharedMemory(path)
		require.NoError(t, err)
		unit, err := start(memory)
		require.NoError(t, err)
		assert.NoError(t, vectors.Play(parse(t, sharedMemoryVector), unit), side)
		direct := make([]byte, 2)
		assert.NoError(t, errors.Join(unit.WriteMem(0x20, []byte{1, 2}), memory.Read(0x20, direct)), side)
		assert.Equal(t, []byte{1, 2}, direct, "%s: the host's write is in the file when WriteMem returns", side)
		assert.ErrorIs(t, unit.WriteMem(0x1FFF, []byte{1, 2}), dut.ErrUnbacked, "%s: the host's write past the end", side)
		assert.NoError(t, errors.Join(unit.Close(), memory.Close()), side)
		assert.Equal(t, []byte{0xaa, 0xbb, 0xcc, 0xdd}, rig.Value(os.ReadFile(path))[0x10:0x14], "%s: the put in the file", side)
	}
}
