package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/outside"
)

type jsonObject = map[string]any

// translateRows runs rows through the command, and compares each answer with the row's expect.
func translateRows(t *testing.T, rows []jsonObject, on string, flags ...string) {
	t.Helper()
	var input strings.Builder
	for _, row := range rows {
		row = maps.Clone(row)
		delete(row, "expect")
		require.NoError(t, json.NewEncoder(&input).Encode(row))
	}
	r := aakit(t, input.String(), append([]string{"translate", "--cases", "-", "--json", "--on", on}, flags...)...).want(t, exitOK)
	answers := strings.Split(strings.TrimSpace(r.stdout), "\n")
	require.Len(t, answers, len(rows))
	for i, row := range rows {
		want := maps.Clone(row["expect"].(jsonObject))
		want["name"] = row["name"]
		if want["fault"] != nil {
			want["recorded"] = want["recorded"] != false
		}
		if on == "rtl" && want["recorded"] == false {
			want["fault"] = nil
		}
		assert.Equal(t, want, decodeJSON[jsonObject](t, answers[i]))
	}
}

func onBothSides(t *testing.T, test func(t *testing.T, on string)) {
	for _, on := range []string{"model", "rtl"} {
		t.Run(on, func(t *testing.T) { test(t, on) })
	}
}

func TestTranslateAgreesWithQEMU(t *testing.T) {
	byWidth := map[any][]jsonObject{}
	for _, row := range outside.Rows[jsonObject](t, "qemu_translations.jsonl") {
		byWidth[row["haw"]] = append(byWidth[row["haw"]], row)
	}
	require.Equal(t, 492, len(byWidth[48.0])+len(byWidth[39.0]), "cases")
	onBothSides(t, func(t *testing.T, on string) {
		translateRows(t, byWidth[48.0], on)
		// The smallest unit, which other tests build too.
		translateRows(t, byWidth[39.0], on, "--quick", "--set", "logs=0,fault_records=1,max_payload=128")
	})
}

func TestTranslateThroughLinuxTables(t *testing.T) {
	tables := outside.Rows[jsonObject](t, "linux_tables.json")[0]
	var rows []jsonObject
	for i, item := range tables["translations"].([]any) {
		access := item.(jsonObject)
		expect := jsonObject{"pa": access["pa"]}
		if access["pa"] == nil {
			expect = jsonObject{"fault": access["fault"]}
		}
		rows = append(rows, jsonObject{
			"name": fmt.Sprint(i), "haw": tables["haw"], "rtaddr": tables["rtaddr"], "mem": tables["mem"],
			"sid": access["sid"], "iova": access["iova"], "access": access["access"], "expect": expect,
		})
	}
	require.Len(t, rows, 44)
	onBothSides(t, func(t *testing.T, on string) { translateRows(t, rows, on) })
}

// translateCase is a read-only 1G page at 0x80000000 for 01:00.0, and for 01:00.1 with FPD.
func translateCase(sid, iova, access string) string {
	return fmt.Sprintf(`{"name":"c","rtaddr":"0x1000","sid":%q,"iova":%q,"access":%q,`+
		`"mem":{"0x1010":"0x2001","0x2000":"0x3001","0x2008":"0x101","0x2010":"0x3003","0x2018":"0x101","0x3000":"0x80000081"}}`, sid, iova, access)
}

func TestTranslateGivesEveryKindOfAnswer(t *testing.T) {
	var rows []jsonObject
	for line, expect := range map[string]jsonObject{
		translateCase("01:00.0", "0x12347", "read"):       {"pa": "0x80012347"},
		translateCase("0000:01:00.0", "1234C", "READ"):    {"pa": "0x8001234c"},
		translateCase("01:00.0", "0x12344", "write"):      {"fault": "0x05"},
		translateCase("01:00.1", "0x12344", "write"):      {"fault": "0x05", "recorded": false},
		translateCase("01:00.0", "0xfee00000", "write"):   {"untranslated": "interrupt"},
		translateCase("01:00.0", "0xfee00000", "read"):    {"fault": "0x29"},
		translateCase("01:00.0", "0x8000000000", "write"): {"fault": "0x04"},
	} {
		row := decodeJSON[jsonObject](t, line)
		row["expect"] = expect
		rows = append(rows, row)
	}
	onBothSides(t, func(t *testing.T, on string) { translateRows(t, rows, on) })
}

func TestTranslateReadsWindowsText(t *testing.T) {
	aakit(t, "\ufeff\r\n"+translateCase("01:00.0", "0x40", "read")+"\r\n\r\n", "translate", "--cases", "-").want(t, exitOK, "c: 0x80000040\n")
}

func TestTranslateRefusesBadCases(t *testing.T) {
	good := translateCase("01:00.0", "0x40", "read")
	with := func(old, changed string) string { return strings.Replace(good, old, changed, 1) }
	for line, cause := range map[string]string{
		good[:40]:                      "as a JSON object",
		good + good:                    "more follows",
		with(`"name"`, `"nmae"`):       `unknown key "nmae"`,
		with(`"name"`, `"IOVA"`):       `unknown key "IOVA"`,
		with(`"name"`, `"iova"`):       `"iova" is given twice`,
		with(`0x2018`, `0x2008`):       `"0x2008" in mem is given twice`,
		with(`0x2018`, `2008`):         "the address 0x2008 twice",
		with(`"name":"c"`, `"haw":64`): "must be 39 to 52",
		with(`"sid":"01:00.0",`, ``):   "needs rtaddr, sid, iova and access",
		with(`01:00.0`, `01:20.0`):     "not a PCIe function",
		with(`"0x40"`, `64`):           `"iova" cannot hold a JSON number`,
		with(`0x40`, `0xg`):            "must be hex",
		with(`0x1010`, `0x1014`):       "not a multiple of 8",
		with(`read`, `execute`):        `"read" or "write"`,
	} {
		r := aakit(t, good+"\n"+line, "translate", "--cases", "-", "--json").want(t, exitBadInput, "standard input:2: ", cause)
		assert.Empty(t, r.stdout)
	}
	aakit(t, "\n", "translate", "--cases", "-").want(t, exitBadInput, "no case")
	aakit(t, good, "translate", "--cases", "-", "--on", "fpga").want(t, exitBadInput, "model or rtl")
}
