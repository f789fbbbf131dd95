package hdl

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Limits that stop macros and includes that refer to themselves.
const (
	maxNesting = 64
	maxTokens  = 4 << 20
)

var errRunaway = errors.New("its macros or includes expand without end")

type token struct {
	text   string
	line   int
	spaced bool   // blank space or a comment comes before it
	file   string // empty in the text that was given, unless that has a name
	at     Span   // for a token out of a macro or an include, where that is used
}

// Span is the bytes of a source file from Start up to End.
type Span struct{ Start, End int }

// lexeme matches what is skipped, in group 1, or else one token.
var lexeme = regexp.MustCompile(`(?s)([ \t\r\f]+|\\\r?\n|//[^\n]*|/\*.*?\*/|\(\*\s*[A-Za-z_].*?\*\))` +
	"|`\"" + `|"(?:\\.|[^"\\\n])*"|[0-9_]*'[sS]?[bodhBODH][0-9a-fA-FxzXZ?_]+|` + "`" + `?[\w$]+|<<<?|>>>?|[<>=!]=|&&|\|\||\*\*|.`)

// lex keeps line ends as tokens, because a `define runs up to one.
func lex(text string) (tokens []token) {
	line, spaced, offset := 1, false, 0
	for _, m := range lexeme.FindAllStringSubmatch(text, -1) {
		if m[1] == "" {
			tokens = append(tokens, token{text: m[0], line: line, spaced: spaced, at: Span{offset, offset + len(m[0])}})
		}
		offset += len(m[0])
		line, spaced = line+strings.Count(m[0], "\n"), m[1] != ""
	}
	return tokens
}

func lexFile(name string, text []byte) []token {
	tokens := lex(string(text))
	for i := range tokens {
		tokens[i].file = name
	}
	return tokens
}

// macroDefinition is a `define that took effect.
type macroDefinition struct {
	name token
	body []token
}

type macro struct {
	formals []string
	body    []token
}

// condition is an open `ifdef.
type condition struct{ holds, anyHeld bool }

type preprocessor struct {
	include    func(name string) []byte
	locate     func(from, name string) string // if set, gives the name for include
	defined    []macroDefinition
	lexed      map[string][]token // the includes so far; files may share it
	macros     map[string]macro
	conditions []condition
	seen       int
	out        []token
}

func (p *preprocessor) active() bool {
	return !slices.ContainsFunc(p.conditions, func(c condition) bool { return !c.holds })
}

// run appends to p.out what tokens expand to.
func (p *preprocessor) run(tokens []token, depth int) error {
	if p.seen += len(tokens) + 1; depth > maxNesting || p.seen > maxTokens {
		return errRunaway
	}
	for s := (&stream{tokens}); !s.done(); {
		before := s.tokens
		t := s.next()
		m, isMacro := p.macros[t.text]
		var nested []token
		switch {
		case p.conditional(t.text, s) || !p.active() || t.text == "\n":
			continue
		case t.text == "`define":
			p.define(&stream{s.until("\n")})
		case t.text == "`undef":
			delete(p.macros, "`"+s.next().text)
		case t.text == "`include" && p.include != nil:
			nested = p.included(t.file, p.fileName(s))
		case isMacro:
			nested = m.expand(s, t)
		default:
			p.out = append(p.out, t)
		}
		if nested != nil {
			for i := range nested {
				nested[i].at = Span{t.at.Start, before[len(before)-len(s.tokens)-1].at.End}
			}
			if err := p.run(nested, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// fileName takes from s the name of an included file, which macros may spell.
func (p *preprocessor) fileName(s *stream) string {
	words := []token{s.next()}
	if m, isMacro := p.macros[words[0].text]; isMacro {
		words = m.expand(s, words[0])
	} else if words[0].text == "`\"" { // as `"NAME`" in a macro's body
		words = append(words, s.until("\n")...)
	}
	var name strings.Builder
	for _, t := range p.expanded(words) {
		name.WriteString(t.text)
	}
	return strings.NewReplacer("`", "", `"`, "").Replace(name.String())
}

// expanded returns what tokens expand to, or nothing if that has no end.
func (p *preprocessor) expanded(tokens []token) []token {
	aside := preprocessor{macros: p.macros}
	if aside.run(tokens, 0) != nil {
		return nil
	}
	return aside.out
}

func (p *preprocessor) included(from, name string) []token {
	if p.locate != nil {
		name = p.locate(from, name)
	}
	if p.lexed[name] == nil {
		p.lexed[name] = lexFile(name, p.include(name))
	}
	return slices.Clone(p.lexed[name])
}

// conditional follows directive if it is one of `ifdef's family.
func (p *preprocessor) conditional(directive string, s *stream) bool {
	defined := func() bool {
		_, ok := p.macros["`"+s.next().text]
		return ok
	}
	last := len(p.conditions) - 1
	switch {
	case directive == "`ifdef" || directive == "`ifndef":
		holds := defined() == (directive == "`ifdef")
		p.conditions = append(p.conditions, condition{holds, holds})
	case last >= 0 && (directive == "`else" || directive == "`elsif"):
		c := &p.conditions[last]
		c.holds = (directive == "`else" || defined()) && !c.anyHeld
		c.anyHeld = c.anyHeld || c.holds
	case last >= 0 && directive == "`endif":
		p.conditions = p.conditions[:last]
	default:
		return false
	}
	return true
}

func (p *preprocessor) define(line *stream) {
	name := line.next()
	var m macro
	if !line.peek().spaced && line.take("(") {
		for _, formal := range line.list() {
			m.formals = append(m.formals, formal.peek().text)
		}
	}
	m.body = line.tokens
	p.macros["`"+name.text] = m
	p.defined = append(p.defined, macroDefinition{name, m.body})
}

// expand takes the macro's arguments from s, and places the result where it is used.
func (m macro) expand(s *stream, use token) (out []token) {
	var args []stream
	if m.formals != nil && s.take("(") {
		args = s.list()
	}
	for _, t := range m.body {
		if i := slices.Index(m.formals, t.text); i >= 0 && i < len(args) {
			out = append(out, args[i].tokens...)
		} else {
			out = append(out, token{text: t.text, line: use.line, file: use.file, spaced: t.spaced})
		}
	}
	return out
}
