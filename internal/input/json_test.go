package input

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

type jsonFile struct {
	Name  string            `json:"name"`
	Mem   map[string]string `json:"mem"`
	Note  any               `json:"note"`
	Parts []struct {
		Size *int `json:"size"`
	} `json:"parts"`
}

func TestDecodeJSONNamesPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"nmae\": \"a\"}":                     `2: unknown key "nmae"`,
		`{"Name": "a"}`:                           `1: unknown key "Name"`,
		`{"name": "a", "NAME": "b"}`:              `1: unknown key "NAME"`,
		"{\"name\": \"a\",\n\n\"name\": \"a\"}":   `3: the key "name" is given twice`,
		`{"name": "a", "n\u0061me": "b"}`:         `1: the key "name" is given twice`,
		"{\"mem\": {\"0\": \"1\",\n\"0\":\"2\"}}": `2: the key "0" in mem is given twice`,
		`{"note": [{"a": 1, "a": 2}]}`:            `1: the key "a" in note/0 is given twice`,
		`{"parts": [{}, {"sise": 1}]}`:            `1: unknown key "sise" in parts/1`,
		`{"parts": [{"size": 1.5}]}`:              `1: "size" in parts/0 cannot hold 1.5; it takes a whole number`,
		"{\n\"name\":\n7}":                        `3: "name" cannot hold a JSON number; it takes a string`,
		`[]`:                                      `1: the top level cannot hold a JSON list; it takes an object`,
		"{\n\"name\": \"a\",}":                    `2: this is not JSON`,
		"{\n\"name\": ":                           `2: the JSON is cut short`,
		"{}\n\n{}":                                `3: more follows`,
		" \n":                                     `: it is empty`,
	} {
		line, err := DecodeJSON([]byte(text), new(jsonFile))
		assert.Contains(t, fmt.Sprintf("%d: %v", line, err), want, text)
	}
}

func TestDecodeJSONTakesRemarksInAnyEncoding(t *testing.T) {
	var file jsonFile
	if _, err := DecodeJSON([]byte("{\"note\": \"caf\xe9\", \"name\": \"a\"}\r\n"), &file); err != nil || file.Name != "a" {
		t.Errorf("got %+v, %v", file, err)
	}
}
