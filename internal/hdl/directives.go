package hdl

import "regexp"

// Macro is a `define as it is written.
type Macro struct {
	Name  string
	Value string // the first token of its body
}

// Macros returns the macros that text defines, in any branch of an `ifdef.
func Macros(text []byte) (macros []Macro) {
	s := stream{lex(string(text))}
	for s.until("`define"); !s.done(); s.until("`define") {
		line := stream{s.until("\n")}
		macros = append(macros, Macro{line.next().text, line.next().text})
	}
	return macros
}

// Includes are found without the lexer, which is too slow for a netlist. So
// those in comments count too: a cache's key may rest on a file too many, but on none too few.
var (
	namedInclude = regexp.MustCompile("`include\\s*\"([^\"\n]+)\"")
	macroInclude = regexp.MustCompile("`include\\s*[^\"\\s]|`define(?:.*\\\\\\r?\\n)*.*`include")
)

// Includes returns the files that text may include by name.
func Includes(text []byte) (names []string) {
	for _, m := range namedInclude.FindAllSubmatch(text, -1) {
		names = append(names, string(m[1]))
	}
	return names
}

// IncludesByMacro reports whether text may include a file that only a preprocessor can tell.
func IncludesByMacro(text []byte) bool { return macroInclude.Match(text) }
