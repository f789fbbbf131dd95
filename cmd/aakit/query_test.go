package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/explore/decode"
	"github.com/aakit/aakit/spec"
)

const leakyImage = "../../examples/images/leaky.json"

func TestExplain(t *testing.T) {
	aakit(t, "", "explain", leakyImage, "put", "0x30040", "-d", "03:00.0", "--data", "aabbccdd").
		want(t, exitOK, "redirected, with a record for log 0", "at 0x205180", "redirected: aabbccdd")
	aakit(t, "", "explain", "../../examples/faults.toml", "get", "rom+8", "-d", "disk", "--json").want(t, exitOK, `"fault":"0x06"`)
	aakit(t, "", "explain", leakyImage, "get").want(t, exitBadInput, "a kind and an address")
}

func TestExplainForADeviceWithATLB(t *testing.T) {
	const image = "../../examples/images/ats.json"
	aakit(t, "", "explain", image, "translation", "0", "-d", "00:00.0", "--no-write", "--set", "pasid_bits=1").want(t, exitOK, "granted, R at 0x8000")
	aakit(t, "", "explain", image, "put", "0x10000", "-d", "00:00.0", "--translated").want(t, exitOK, "allowed, at host address 0x10000")
	aakit(t, "", "tables", image, "--pqa", "8000").want(t, exitOK, "can reach all memory", "can write the page request queue", "answers gets")
}

func TestTables(t *testing.T) {
	aakit(t, "", "tables", leakyImage).want(t, exitOK, "03:00.0: ", "04:00.0: ", "can write the ring of log 0")
	aakit(t, "", "tables", "no-such.elf").want(t, exitBadInput, "no-such.elf")
}

func TestDecodesHelpHasEveryNameButThoseOfRegisters(t *testing.T) {
	names := append(decode.Names(), ringNames...)
	for _, block := range spec.Blocks() {
		for _, r := range block.Registers {
			register := strings.ReplaceAll(strings.ToLower(r.Name), "_", "-")
			names = slices.DeleteFunc(names, func(name string) bool { return name == register })
		}
	}
	words := strings.Fields(strings.ReplaceAll(decodeCommand().Long, ",", ""))
	for _, name := range names {
		assert.Contains(t, words, strings.TrimRight(name, "12345"))
	}
}

func TestDecode(t *testing.T) {
	aakit(t, "", "decode", "../../examples/images/pasted.log").want(t, exitOK, "line 3: DMAR fault", "12 is 0x0c", "illegal: crosses")
	aakit(t, "", "decode", "40000001", "0100000f", "00001000", "11223344", "--json").want(t, exitOK, `{"type":"MWr","fields":{`, `"payload":"11223344"`)
	aakit(t, "\ufeff000000010100000F00001000\r\n", "decode").want(t, exitOK, "MRd from 01:00.0")
	aakit(t, "", "decode", "fsts", "103").want(t, exitOK, "FSTS = 0x103", "PFO")
	aakit(t, "0010000000000000 0500000020000400 0000000300000100 01010f0000000000", "decode", "record").want(t, exitOK, "record 5: put by 03:00.0")
	aakit(t, "", "decode", "FTST", "3").want(t, exitBadInput, "found no TLP", `"FTST"`)
	assert.Empty(t, aakit(t, "HeaderLog: 00000000 00000000 00000000 00000000", "decode", "--json").want(t, exitOK, "empty").stdout)
}
