package code

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// lcov 2 refuses a file in which a line and its branches disagree about being reached.
func TestALineIsReachedJustWhenOneOfItsBranchesIs(t *testing.T) {
	var c Coverage
	for p, count := range map[Point]uint64{
		{Line: 1, Kind: "block", Lines: "1-2,4"}:       9,
		{Line: 2, Kind: "if", Lines: "2"}:              7, // both ways on one line
		{Line: 2, Column: 1, Kind: "else", Lines: "2"}: 0,
		{Line: 4, Kind: "case", Lines: "5"}:            0, // in a block that ran
		{Line: 6, Kind: "else"}:                        3, // spans nothing
	} {
		p.File = "a.v"
		c.addPoint(p, count)
	}
	want := "SF:/out/a.v\nBRDA:1,0,0,9\nBRDA:2,0,1,7\nBRDA:2,0,2,0\nBRDA:4,0,3,0\nBRDA:6,0,4,3\nBRF:5\nBRH:3\n" +
		"DA:1,9\nDA:2,7\nDA:4,0\nDA:5,0\nDA:6,3\nLF:5\nLH:3\nend_of_record\n"
	assert.Equal(t, want, string(c.Lcov("/out")))
}
