package pcie_tlp

import (
	"encoding/hex"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/internal/outside"
)

func TestAgreesWithOtherDecoders(t *testing.T) {
	type row struct {
		Hex, Type string
		Fields    map[string]any
	}
	bit := map[bool]int{true: 1}
	for _, r := range outside.Rows[row](t, "tlps.jsonl") {
		p := decode(t, r.Hex)
		got := map[string]any{
			"header_dw": p.HeaderBytes() / DW, "tc": p.TC, "attr": p.Attr, "at": p.AT,
			"th": bit[p.TH], "td": bit[p.TD], "ep": bit[p.EP], "length_dw": p.Length,
			"requester": p.Requester, "tag": p.Tag, "first_be": p.FirstBE, "last_be": p.LastBE,
			"address": fmt.Sprintf("%#x", p.Addr), "ph": p.PH, "completer": p.Completer, "status": p.Status,
			"bcm": bit[p.BCM], "byte_count": p.ByteCount, "lower_address": p.LowerAddr,
			"payload": hex.EncodeToString(p.Payload), "ecrc": hex.EncodeToString(p.Digest),
		}
		for name, want := range r.Fields {
			assert.Equal(t, fmt.Sprint(want), fmt.Sprint(got[name]), "%s of %v", name, p)
		}
		assert.Equal(t, r.Type, p.Type.String(), r.Hex)
		assert.Zero(t, p.Check(maxByteCount)&^BadAT, r.Hex)
		assert.Equal(t, r.Hex, hex.EncodeToString(p.Bytes()))
	}
}

func TestSplitsLikeOtherCompleters(t *testing.T) {
	type piece struct {
		Length    int   `json:"length_dw"`
		ByteCount int   `json:"byte_count"`
		LowerAddr uint8 `json:"lower_address"`
	}
	type row struct {
		Hex         string `json:"request_hex"`
		MPS, RCB    int
		Policy      string
		Completions []piece
	}
	policies := map[string]Policy{"largest": Largest, "every_rcb": EveryRCB}
	for _, r := range outside.Rows[row](t, "read_splits.jsonl") {
		read := decode(t, r.Hex)
		var got []piece
		for p := range read.Split(policies[r.Policy], r.MPS, r.RCB) {
			got = append(got, piece{p.Size / DW, p.ByteCount, p.LowerAddr})
		}
		assert.Equal(t, r.Completions, got, "%v, %s", read, r.Policy)
	}
}
