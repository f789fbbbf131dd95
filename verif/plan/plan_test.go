package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/vectors/rig"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage"
	"github.com/aakit/aakit/verif/internal/probe"
	"github.com/aakit/aakit/verif/prove"
)

const root = "../.."

// found returns what the first group of a pattern matches in some files.
func found(glob, pattern string) (names []string) {
	for _, file := range rig.Value(filepath.Glob(filepath.Join(root, glob))) {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(rig.Value(os.ReadFile(file))), -1) {
			names = append(names, m[1])
		}
	}
	return names
}

// kind is one list of a rule, and the names that exist for it.
type kind struct {
	name   string
	of     func(Rule) []string
	exists func(string) bool
	// all, if known, must each be in some rule.
	all []string
}

func listed(name string, of func(Rule) []string, all []string) kind {
	return kind{name, of, func(n string) bool { return slices.Contains(all, n) }, all}
}

func kinds() []kind {
	var themes, groups, proofs, probes []string
	for _, p := range probe.All() {
		probes = append(probes, p.Name)
	}
	for _, p := range prove.Proofs() {
		proofs = append(proofs, p.Name)
	}
	for _, job := range verif.Races(0, verif.RaceThemes) {
		themes = append(themes, strings.SplitN(job.Name, "-", 4)[3])
	}
	for _, group := range new(coverage.Collector).Totals(coverage.Waivers{}).Functional.Parts {
		groups = append(groups, group.Name)
	}
	monitors := slices.Concat(
		found("sim_wrap/internal/monitor/*.go", `(?:failf\(|observe\(j, |rule, output :?= )"([a-z0-9-]+)"`),
		found("verif/internal/race/*.go", `\brule[A-Z]\w* += "([a-z0-9-]+)"`))
	return []kind{
		{name: "case", of: func(r Rule) []string { return r.Cases }, exists: func(n string) bool { return strings.Contains(n, "/") && verif.IsBuiltIn(n) }, all: probes},
		{name: "test", of: func(r Rule) []string { return r.Tests }, exists: func(n string) bool {
			folder, test, _ := strings.Cut(n, ".")
			return slices.Contains(found(folder+"/*_test.go", `(?m)^func (Test\w+)\(`), test)
		}},
		listed("race", func(r Rule) []string { return r.Races }, themes),
		{name: "monitor", of: func(r Rule) []string { return r.Monitors }, exists: func(n string) bool { return slices.Contains(monitors, n) }},
		listed("cover group", func(r Rule) []string { return r.Covers }, groups),
		listed("property", func(r Rule) []string { return r.Properties }, proofs),
	}
}

// headings returns the parts of a page that have text of their own, as Rule.Section gives them.
func headings(name, page string) (sections []string) {
	section := name
	for line := range strings.Lines(page) {
		line = strings.TrimSpace(line)
		if title, ok := strings.CutPrefix(line, "## "); ok {
			section = name + " / " + title
		} else if line != "" && !strings.HasPrefix(line, "# ") {
			sections = append(sections, section)
		}
	}
	return slices.Compact(sections)
}

var (
	// source is a specification with its sections, each perhaps with the rows of a table, or the extension.
	source = regexp.MustCompile(`^Active Access$|^(VT-d|PCIe|AXI)((,| to)? [AB]?\d+(\.\d+)*( \([^()]+\))?)+$`)
	// aboutVTd matches the headings under which a rule is VT-d's unless it says otherwise.
	aboutVTd = regexp.MustCompile(`^(translation|faults|invalidation)|VT-d`)
	ofVTd    = regexp.MustCompile(`^(VT-d |Active Access$)`)
)

func flaws(rules []Rule, sections []string, kinds []kind) (list []string) {
	flaw := func(format string, args ...any) { list = append(list, fmt.Sprintf(format, args...)) }
	for i, r := range rules {
		if r.ID == "" || r.Text == "" || slices.ContainsFunc(rules[:i], func(o Rule) bool { return o.ID == r.ID }) {
			flaw("%s: a rule needs a text and an id of its own", r.ID)
		}
		if !slices.Contains(sections, r.Section) {
			flaw("%s: the manual has no section %q", r.ID, r.Section)
		}
		for _, s := range r.Sources {
			if !source.MatchString(s) {
				flaw("%s: %q is not a specification and its sections", r.ID, s)
			}
		}
		if aboutVTd.MatchString(r.Section) && !slices.ContainsFunc(r.Sources, ofVTd.MatchString) {
			flaw("%s: it names no section of VT-d", r.ID)
		}
		if len(r.Cases)+len(r.Tests)+len(r.Races)+len(r.Monitors)+len(r.Properties) == 0 {
			flaw("%s: nothing checks it", r.ID)
		}
		for _, k := range kinds {
			for _, name := range k.of(r) {
				if !k.exists(name) {
					flaw("%s: there is no %s %s", r.ID, k.name, name)
				}
			}
		}
	}
	for _, section := range sections {
		if !slices.ContainsFunc(rules, func(r Rule) bool { return r.Section == section }) {
			flaw("section %q has no rule", section)
		}
	}
	for _, k := range kinds {
		for _, name := range k.all {
			if !slices.ContainsFunc(rules, func(r Rule) bool { return slices.Contains(k.of(r), name) }) {
				flaw("the %s %s serves no rule", k.name, name)
			}
		}
	}
	return list
}

func TestEveryRuleIsChecked(t *testing.T) {
	var sections []string
	for _, path := range rig.Value(filepath.Glob(root + "/docs/architecture/*.md")) {
		if name := strings.TrimSuffix(filepath.Base(path), ".md"); name != "README" {
			sections = append(sections, headings(name, string(rig.Value(os.ReadFile(path))))...)
		}
	}
	assert.Empty(t, flaws(rig.Value(Rules()), sections, kinds()))
}

func TestAFlawedPlanIsRefused(t *testing.T) {
	sections := slices.Concat(headings("a", "# A\n\n## B\nText.\n"), headings("c", "# C\nText.\n"), headings("translation", "Text.\n"))
	rules := []Rule{
		{ID: "a", Text: "Only covered.", Section: "a / B", Covers: []string{"access"}},
		{ID: "a", Text: "Misnamed.", Section: "a", Cases: []string{"smoke"}, Tests: []string{"spec.TestNothing"}, Monitors: []string{"m"}},
		{ID: "b", Text: "Uncited.", Section: "translation", Sources: []string{"PCIe 2.3", "VT-d"}, Cases: []string{"smoke/fault"}},
	}
	known := kinds()
	for i := range known {
		known[i].all = nil
	}
	want := []string{
		"a: nothing checks it", "a: a rule needs a text and an id of its own", `a: the manual has no section "a"`,
		"a: there is no case smoke", "a: there is no test spec.TestNothing", "a: there is no monitor m",
		`b: "VT-d" is not a specification and its sections`, "b: it names no section of VT-d",
		`section "c" has no rule`, "the race r serves no rule",
	}
	known = append(known, listed("race", func(r Rule) []string { return r.Races }, []string{"r"}))
	assert.Equal(t, want, flaws(rules, sections, known))
}
