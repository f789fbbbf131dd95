package prove

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/hdl"
)

// A proof's harness is harness/NAME.sv, with the files that it includes. What
// a report says of its parameters and statements is read from that text, so
// the two cannot differ. docs/develop/proofs.md gives the conventions.
//
//go:embed harness
var harnesses embed.FS

// These start the labels of statements that a report does not list.
const (
	helperPrefix = "inv_"  // an assertion that only serves the induction
	hintPrefix   = "hint_" // an assumption that only narrows the search for covers and planted bugs
)

var bracesPattern = regexp.MustCompile(`\{(?:(\d+)\.\.0|([^{}]+))\}`)

// harness returns the text of a harness file, with its own includes in place.
func harness(file string) string {
	text, err := fs.ReadFile(harnesses, "harness/"+file)
	if err != nil {
		panic(err) // the files are embedded, and the tests read them all
	}
	whole := string(text)
	for _, name := range hdl.Includes(text) {
		if strings.HasSuffix(name, ".svh") {
			whole = strings.Replace(whole, "`include \""+name+"\"\n", harness(name), 1)
		}
	}
	return whole
}

func (p *Proof) harness() string { return harness(p.Name + ".sv") }

// describe fills in what the harness and the planted bugs say of themselves.
func (p *Proof) describe() {
	text := []byte(p.harness())
	p.Parameters = []string{}
	for _, m := range hdl.Macros(text) {
		if name, found := strings.CutPrefix(m.Name, "AA_"); found {
			p.Parameters = append(p.Parameters, strings.ToLower(name)+"="+m.Value)
		}
	}
	lists := map[string]*[]Statement{"assert": &p.Properties, "assume": &p.Assumptions, "cover": &p.Covers}
	for _, m := range hdl.Outlines(text) {
		for _, i := range m.Instances {
			if strings.HasPrefix(i.Module, "aa_") {
				p.Modules = append(p.Modules, i.Module)
			}
		}
		for _, a := range m.Assertions {
			if list := lists[a.Kind]; !strings.HasPrefix(a.Label, helperPrefix) && !strings.HasPrefix(a.Label, hintPrefix) {
				*list = append(*list, Statement{a.Label, a.Comment})
			}
		}
	}
	for _, b := range p.bugs {
		p.Bugs = append(p.Bugs, Statement{b.name, b.doc})
	}
}

// connections returns the Yosys commands that tie a harness's probes to signals
// inside the flattened modules. Yosys refuses a missing signal or a wrong width.
func connections(text string) (commands []string) {
	for _, m := range hdl.Outlines([]byte(text)) {
		for _, a := range m.Attributes {
			if a.Name == "probe" {
				commands = append(commands, fmt.Sprintf("connect -nomap -nounset -set %s %s", a.Signal, strings.Join(expand(a.Value), ",")))
			}
		}
	}
	return commands
}

// expand counts down each {N..0} in a path, and lists each {a,b}, as a shell would.
func expand(path string) (paths []string) {
	at := bracesPattern.FindStringSubmatchIndex(path)
	if at == nil {
		return []string{path}
	}
	var words []string
	if at[2] < 0 {
		words = strings.Split(path[at[4]:at[5]], ",")
	} else {
		for i, _ := strconv.Atoi(path[at[2]:at[3]]); i >= 0; i-- {
			words = append(words, strconv.Itoa(i))
		}
	}
	for _, word := range words {
		paths = slices.Concat(paths, expand(path[:at[0]]+word+path[at[1]:]))
	}
	return paths
}
