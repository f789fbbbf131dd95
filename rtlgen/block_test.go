package rtlgen

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/rtlgen/internal/emit"
	"github.com/aakit/aakit/spec"
)

// topSkeleton is a user's block whose ports the architecture fixes.
func topSkeleton(t *testing.T) string {
	return string(must(Options{Params: spec.Defaults(), Only: []string{"iommu"}}.Files())(t)["aa_iommu.v"])
}

func using(p spec.Params, path string) Options {
	return Options{Params: p, Use: map[string]string{"aa_iommu": path}}
}

func TestSkeletonsKeepContractsAndDropLogic(t *testing.T) {
	l := newLibrary(spec.Defaults(), "")
	files := must(Options{Params: spec.Defaults(), Skeleton: true}.Files())(t)
	cut := 0
	for name, source := range l.modules {
		contract, _, _ := strings.Cut(string(source), "\nmodule ")
		got := string(files[name+".v"])
		contains(t, got, contract)
		if emit.HasLogic(source) {
			cut++
			assert.NotRegexp(t, `(?m)^\s*always\b`, got, "the skeleton of %s has logic", name)
		}
	}
	assert.NotZero(t, cut, "no module was cut")
}

func TestOnlyLeavesTheRestComplete(t *testing.T) {
	l := newLibrary(spec.Defaults(), "")
	files := must(Options{Params: spec.Defaults(), Skeleton: true, Only: []string{"aa_iommu"}}.Files())(t)
	for name, source := range l.modules {
		_, body, _ := strings.Cut(string(source), "\nmodule ")
		assert.Equal(t, name != "aa_iommu", strings.Contains(string(files[name+".v"]), body), "whether %s is complete", name)
	}
}

func TestABlockSurvivesAChangeOfParameters(t *testing.T) {
	home, text := t.TempDir(), topSkeleton(t)
	dir, path := filepath.Join(home, "rtl"), write(t, home, "aa_iommu.v", text)
	must(Options{Params: spec.Defaults()}.Write(dir, false))(t)
	must(using(spec.Defaults(), path).Write(dir, false))(t)

	notes := strings.Join(must(using(narrow(), path).Write(dir, false))(t).Notes, "\n")
	contains(t, notes, "aa_iommu: m_axi_wstrb changed from 32 to 8 bits")
	assert.NotContains(t, notes, "m_axi_awaddr", "an unchanged port is named")
	assert.Equal(t, text, read(t, home, "aa_iommu.v"), "the block was changed")
	assert.Empty(t, contents(t, dir)["aa_iommu.v"], "the block was copied")
	contains(t, read(t, dir, listFile), "../aa_iommu.v\n")
	silent(t, dir, "verilator", "--lint-only", "-Wall", "-f", listFile)

	notes = strings.Join(must(Options{Params: narrow()}.Write(dir, false))(t).Notes, "\n")
	contains(t, notes, "aa_iommu is no longer replaced by ../aa_iommu.v")
}

func TestABlockListsOnlyThePartsThatItUses(t *testing.T) {
	skeleton := string(must(Options{Params: spec.Defaults(), Only: []string{"iotlb"}}.Files())(t)["aa_iotlb.v"])
	home := t.TempDir()
	o := Options{Params: spec.Defaults(), Use: map[string]string{"iotlb": write(t, home, "mine.v", skeleton)}}
	contains(t, string(must(o.Files())(t)[listFile]), "aa_large_cache.v", "mine.v")

	write(t, home, "mine.v", strings.ReplaceAll(skeleton, "aa_large_cache u_", "// aa_large_cache u_"))
	assert.NotContains(t, string(must(o.Files())(t)[listFile]), "aa_large_cache.v", "a part that is only in a comment is listed")
	o.Use["large_cache"] = "verilog/translate/aa_large_cache.v"
	refused(t, o, t.TempDir(), "nothing instantiates aa_large_cache")
}

func TestPortsThatDoNotMatchAreNamed(t *testing.T) {
	text := topSkeleton(t)
	edit := func(pattern, replacement string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
	}
	for want, block := range map[string]string{
		"m_axi_wdata has 256 bits, but must have 64": edit(`\[.*\]\s*m_axi_wdata`, "[255:0] m_axi_wdata"),
		"output irq_valid is missing":                edit(`irq_valid`, "irq_vld"),
		"irq_vld is not one of the module's ports":   edit(`irq_valid`, "irq_vld"),
		"quiet is an input, but must be an output":   edit(`output(\s+wire\s+quiet)`, "input$1"),
		"named mine, but must be named aa_iommu":     edit(`module aa_iommu`, "module mine"),
		"there is no module aa_iommu in it":          "",
	} {
		refused(t, using(narrow(), write(t, t.TempDir(), "mine.v", block)), t.TempDir(), "mine.v:", want)
	}
}

func TestABlockMustBeOutsideTheFolder(t *testing.T) {
	dir := generate(t, Options{Params: narrow(), Only: []string{"iommu"}})
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	refused(t, using(narrow(), filepath.Join(link, "aa_iommu.v")), dir, "move it out of the generated folder")
}

func TestAwkwardPathsStayText(t *testing.T) {
	home, text := t.TempDir(), "\xEF\xBB\xBF"+strings.ReplaceAll(topSkeleton(t), "\n", "\r\n")
	dir := filepath.Join(home, "rtl")
	must(using(narrow(), write(t, home, "it's mine.sv", text)).Write(dir, false))(t)
	contains(t, read(t, dir, "aa_defs.vh"), `--use 'aa_iommu=../it'"'"'s mine.sv'`+"\n")
	contains(t, read(t, dir, "aa_iommu.core"), `- "../it's mine.sv": {file_type: systemVerilogSource}`)
	refused(t, using(narrow(), write(t, home, "two\nlines.v", text)), dir, "control character")
}
