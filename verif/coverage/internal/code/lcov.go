package code

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Lcov returns the line coverage as an lcov trace file, whose sources are in dir.
// Each point is a branch of the line that it begins on, so that a missing else shows.
// That line has their greatest count, as lcov 2 wants a line reached just when one of
// its branches is. Any other line has the least count of the points that span it.
func (c *Coverage) Lcov(dir string) (text []byte) {
	byFile := map[string][]Point{}
	for _, p := range c.Points() {
		byFile[p.File] = append(byFile[p.File], p)
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		text = fmt.Appendf(text, "SF:%s\n", path.Join(dir, Copy(file)))
		text = append(c.appendRecord(text, byFile[file]), "end_of_record\n"...)
	}
	return text
}

// Copy is where in a folder the copy of a source goes, even of one named as ../x.v.
func Copy(file string) string { return path.Join("/", file)[1:] }

func (c *Coverage) appendRecord(text []byte, points []Point) []byte {
	lines, begun, taken := map[int]uint64{}, map[int]uint64{}, 0
	for i, p := range points {
		count := c.points[p]
		text = fmt.Appendf(text, "BRDA:%d,0,%d,%d\n", p.Line, i, count)
		taken += int(min(count, 1))
		begun[p.Line] = max(begun[p.Line], count)
		for _, line := range p.spanned() {
			if least, seen := lines[line]; !seen || count < least {
				lines[line] = count
			}
		}
	}
	text = fmt.Appendf(text, "BRF:%d\nBRH:%d\n", len(points), taken)
	maps.Copy(lines, begun)
	reached := 0
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		text = fmt.Appendf(text, "DA:%d,%d\n", line, lines[line])
		reached += int(min(lines[line], 1))
	}
	return fmt.Appendf(text, "LF:%d\nLH:%d\n", len(lines), reached)
}

func (p Point) spanned() (lines []int) {
	for run := range strings.SplitSeq(p.Lines, ",") {
		from, to, _ := strings.Cut(run, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		for line := first; err == nil && line <= max(first, last); line++ {
			lines = append(lines, line)
		}
	}
	return lines
}
