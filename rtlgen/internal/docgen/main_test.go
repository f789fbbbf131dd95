package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualIsCurrent(t *testing.T) {
	stale, err := stalePages("../../../docs")
	require.NoError(t, err)
	for path := range stale {
		t.Errorf("%s is stale: run go generate ./...", path)
	}
}

func TestFill(t *testing.T) {
	const start = "<!-- generated: t -->\n"
	for text, want := range map[string]string{
		"a\n" + start + "old\n" + closing + "b\n": "a\n" + start + "\nnew\n\n" + closing + "b\n<nil>",
		"<!-- generated: u -->\n" + closing:       `f:1: there is no table "u"`,
		start + "prose\n":                         "f:1: the table has no end marker",
		start + "prose\n" + start + closing:       "f:1: the table has no end marker",
	} {
		out, err := fill("f", []byte(text), map[string][]byte{"t": []byte("new\n")})
		assert.Equal(t, want, fmt.Sprintf("%s%v", out, err), text)
	}
}
