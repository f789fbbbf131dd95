package pcie_tlp

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/spec"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return b
}

func decode(t testing.TB, text string) TLP {
	t.Helper()
	var p TLP
	require.NoError(t, p.Decode(unhex(t, text)))
	return p
}

// literals were assembled from the header layouts, not by Append.
var literals = []struct{ hex, text string }{
	{"40000001 0300000f 00001000 11223344", "MWr from 03:00.0, 4 bytes at 0x1000"},
	{"60800002 030001ff 00000001 00000ff8 0102030405060708", "MWr from 03:00.0, 8 bytes at 0x100000ff8"},
	{"20dc3000 0108ffff 00000001 00000000", "MRd from 01:01.0, tag 1023, 4096 bytes at 0x100000000, TC 5, Attr 111"},
	{"00000803 0100073c fffffff0", "MRd from 01:00.0, tag 7, 12 bytes at 0xfffffff0, first BE 1100, last BE 0011, AT 2"},
	{"4e004002 02000100 00000040 01000000 02000000", "CAS from 02:00.0, tag 1, 4 bytes at 0x40, poisoned"},
	{"05000001 0000020f 03090104", "CfgRd1 from 00:00.0, tag 2, register 0x104 of 03:01.1"},
	{"0a000000 00088000 03000541", "Cpl CA to 03:00.0, tag 5, byte count 4096, lower address 0x41"},
	{"4a000001 00080002 03000502 0000aabb", "CplD SC to 03:00.0, tag 5, 4 bytes, byte count 2, lower address 0x2"},
	{"34000000 03000020 00000000 00000000", "Msg from 03:00.0, code 0x20, routing 4"},
	{"91000007 00010001 03000000 00002001", "MRd from 03:00.0, tag 0, 4 bytes at 0x2000, TH, PASID 0x7"},
}

func TestLiteralsDecodeAndEncode(t *testing.T) {
	for _, l := range literals {
		p := decode(t, l.hex)
		assert.Equal(t, l.text, p.String(), l.hex)
		assert.Zero(t, p.Check(128), l.hex)
		assert.Equal(t, unhex(t, l.hex), p.Bytes(), l.hex)
	}
}

func TestCheckNamesEachFlaw(t *testing.T) {
	for text, want := range map[string]Flaws{
		"03000001 0000000f 00000000":                        UndefinedType,
		"22000001 0000000f 00000000 00000000":               UndefinedType,
		"10000000 00000000 00000000":                        UndefinedType,
		"00000001 0000000f 00000000 aabbccdd":               WrongSize,
		"40000021 000000ff 00000000":                        WrongSize | OverMPS,
		"00000002 000000ff 00000ffc":                        CrossesPage,
		"00000002 000000ff 00000ff8":                        0,
		"00000001 000000ff 00000000":                        BadEnables,
		"00000002 00000055 00000000":                        0,
		"00000002 00000055 00000004":                        BadEnables,
		"00000003 0000000f 00000000":                        BadEnables,
		"4e000001 00000000 00000000 00000000":               BadOperand,
		"4c000002 00000000 00000004 0000000000000000":       Misaligned,
		"4e000002 00000000 00000ffc 0000000000000000":       0,
		"40000401 0000000f 00000000 00000000":               BadAT,
		"02100001 0000000f 00000000":                        BadIOConfig,
		"20000001 0000000f 00000000 00001000":               NeedlessFourDW,
		"91000001 80000000 00000001 0000000f 00000000":      BadPrefixes,
		"00008001 0000000f 00000000":                        BadDigest,
		"40008001 0100000f 00001000 11223344 402e8d62":      0,
		"4000c001 0100000f 00001000 11223344 402e8d62":      0,
		"80000000 400080010100000f0000100011223344402e8d62": 0,
		"91000000 400080010100000f0000100011223344402e8d62": BadDigest,
	} {
		p := decode(t, text)
		assert.Equal(t, want, p.Check(128), text)
	}
}

func TestDescribeSurvivesBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "no header",
		"60000001 0000000f 00000000": "12 of its 16 bytes",
		"91000000 00000001 0000000f": "undefined TLP with first byte 0x91",
		"00000002 000000ff 00000ffc": "(illegal: crosses a 4 KiB boundary)",
	} {
		assert.Contains(t, Describe(unhex(t, text)), want, text)
	}
}

func TestBuilders(t *testing.T) {
	for want, p := range map[string]TLP{
		"40000002 0300001c 00001000 0000aabb cc000000":  NewPut(0x300, 0x1002, []byte{0xaa, 0xbb, 0xcc}),
		"40000001 03000000 00001000 00000000":           NewPut(0x300, 0x1003, nil),
		"00000001 03000906 fffffffc":                    NewGet(0x300, 9, 0xffff_fffd, 2),
		"20000000 030009ff 00000001 00000000":           NewGet(0x300, 9, 1<<32, 4096),
		"4e000002 03000100 00000008 05000000 06000000":  NewAtomic(CAS, 0x300, 1, 8, Operands(4, 5, 6)),
		"4c000002 03000100 00000008 01020000 00000000 ": NewAtomic(FetchAdd, 0x300, 1, 8, Operands(8, 0x201)),
	} {
		assert.Equal(t, unhex(t, want), p.Bytes(), "%v", p)
	}
	assert.Equal(t, []int{3, 127, 5}, []int{Fit(0xffd, 9, 128), Fit(1, 500, 128), Fit(0, 5, 128)})
}

func TestSplit(t *testing.T) {
	read := NewGet(0, 0, 0x1031, 200)
	for policy, want := range map[Policy][]Piece{
		Largest:  {{0, 80, 200, 0x31}, {80, 124, 121, 0}},
		EveryRCB: {{0, 16, 200, 0x31}, {16, 64, 185, 0x40}, {80, 64, 121, 0}, {144, 60, 57, 0x40}},
	} {
		assert.Equal(t, want, slices.Collect(read.Split(policy, 128, 64)), "policy %d", policy)
	}
}

func TestCompletionsReturnTheBytesAskedFor(t *testing.T) {
	memory := make([]byte, 600)
	for i := range memory {
		memory[i] = byte(i%255 + 1)
	}
	for addr := range 70 {
		for size := 1; size < 500; size += 7 {
			read := NewGet(1, 2, uint64(addr), size)
			data := slices.Clone(memory[read.Addr:][:read.Size()])
			read.ClearDisabled(data)
			for i, b := range data {
				if read.Enabled(i) != (b != 0) {
					t.Fatalf("%v: Enabled and ClearDisabled disagree on byte %d", read, i)
				}
			}
			require.Equal(t, !slices.Contains(data, 0), read.AllEnabled(), "%v", read)
			var got []byte
			for p := range read.Split(Largest, 128, 64) {
				cpl := read.Completion(0, spec.StatusSC, p, data[p.Offset:][:p.Size])
				part, last := cpl.Returned()
				got = append(got, part...)
				require.Equal(t, len(got) == size, last, "%v, after %d bytes", read, len(got))
			}
			require.Equal(t, memory[addr:][:size], got, "%v", read)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, l := range literals {
		f.Add(unhex(f, l.hex))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var first, second TLP
		assert.NotEmpty(t, Describe(b))
		if first.Decode(b) != nil {
			return
		}
		require.NoError(t, second.Decode(first.Bytes()))
		// Reserved bits are lost on the way, and the digest covers them.
		second.badDigest = first.badDigest
		assert.Equal(t, first, second)
	})
}

func TestSourceComesFromHeaderAndPrefix(t *testing.T) {
	var tlp TLP
	require.NoError(t, tlp.Decode([]byte("\x91\x8A\xBC\xDE\x00\x88\x00\x01\x03\x00\x07\x0F\x00\x00\x10\x00")))
	assert.Equal(t, Source{0x0300, true, 0xABCDE, true, false}, tlp.Source())
	assert.Equal(t, Transaction{0x0300, 0x307}, tlp.Transaction())
}
