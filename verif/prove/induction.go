package prove

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// model is a harness as Yosys's write_smt2 gives it: functions of a state, among
// them these. "harness_a N" is the Nth assertion.
//
// yosys-smtbmc reads the same form, but asks for all assertions at once and
// passes the functions on as macros. z3 4.8 is many times slower with either.
type model struct {
	functions  map[string]function
	assertions [][]string // each a match of assertionPattern
}

const (
	initial     = "harness_i"
	assumptions = "harness_u"
	assertions  = "harness_a"
	transition  = "harness_t" // from a state to the next
)

type function struct {
	sort string
	body string // empty for an input or a register
}

var (
	assertionPattern = regexp.MustCompile(`(?m)^; yosys-smt2-assert (\d+) (\S+)`)
	commentPattern   = regexp.MustCompile(`(?m)(^| );.*$`)
	functionPattern  = regexp.MustCompile(`(?s)^(?:declare|define)-fun \|([^|]+)\| \((?:\|harness_s\||(?: ?\(\w+ \|harness_s\|\))+)\) (Bool|\(_ BitVec \d+\))(.*)\)\s*$`)
	callPattern      = regexp.MustCompile(`\(\|([^|]+)\| (next_)?state\)`)
)

func parseModel(text string) model {
	m := model{map[string]function{}, assertionPattern.FindAllStringSubmatch(text, -1)}
	for form := range strings.SplitSeq(commentPattern.ReplaceAllString(text, ""), "\n(") {
		if f := functionPattern.FindStringSubmatch(form); f != nil {
			m.functions[f[1]] = function{f[2], strings.TrimSpace(f[3])}
		}
	}
	return m
}

// query is a question for z3 about some cycles of a model, in plain bit vectors.
type query struct {
	model
	text     strings.Builder
	declared map[string]bool
}

// value returns the constant that is a function's value in a cycle. It leaves an
// unknown function undeclared, for z3 to refuse.
func (q *query) value(name string, cycle int) string {
	constant := fmt.Sprintf("|%s@%d|", name, cycle)
	f, known := q.functions[name]
	if !known || q.declared[constant] {
		return constant
	}
	q.declared[constant] = true
	body := callPattern.ReplaceAllStringFunc(f.body, func(call string) string {
		callee, state, _ := strings.Cut(call[len("(|"):], "| ")
		if state == "state)" {
			return q.value(callee, cycle)
		}
		return q.value(callee, cycle+1)
	})
	fmt.Fprintf(&q.text, "(declare-const %s %s)\n", constant, f.sort)
	if body != "" {
		fmt.Fprintf(&q.text, "(assert (= %s %s))\n", constant, body)
	}
	return constant
}

// refutation asks whether goal can be false in a cycle, given some functions of
// cycle 0 and the assumptions of every cycle so far.
func (m model) refutation(goal string, cycle int, given ...string) string {
	q := &query{model: m, declared: map[string]bool{}}
	var facts []string
	for _, name := range given {
		facts = append(facts, q.value(name, 0))
	}
	for c := range cycle + 1 {
		facts = append(facts, q.value(assumptions, c))
	}
	facts = append(facts, "(not "+q.value(goal, cycle)+")")
	return fmt.Sprintf("(set-logic QF_BV)\n%s(assert %s)\n(check-sat)\n", &q.text, strings.Join(facts, ")\n(assert "))
}

// induce proves that the assertions hold in the first cycle, and that each holds
// after any cycle in which they all did. If one does not, it returns its label.
func (s solver) induce(ctx context.Context) (weak string, err error) {
	text, err := os.ReadFile(filepath.Join(s.dir, modelFile))
	if err != nil {
		return "", err
	}
	m := parseModel(string(text))
	if len(m.assertions) == 0 {
		return "", errors.New("the harness asserts nothing")
	}
	if refuted, err := s.satisfiable(ctx, m.refutation(assertions, 0, initial)); refuted || err != nil {
		return "the base case", err
	}
	for _, a := range m.assertions {
		number, label := a[1], a[2]
		if refuted, err := s.satisfiable(ctx, m.refutation(assertions+" "+number, 1, assertions, transition)); refuted || err != nil {
			return label, err
		}
	}
	return "", nil
}

// satisfiable asks z3. Anything but a bare verdict is an error.
func (s solver) satisfiable(ctx context.Context, question string) (bool, error) {
	if err := os.WriteFile(filepath.Join(s.dir, "query.smt2"), []byte(question), 0o666); err != nil {
		return false, err
	}
	out, err := s.run(ctx, "z3", "query.smt2")
	verdict := strings.TrimSpace(out)
	if err == nil && verdict != "sat" && verdict != "unsat" {
		err = fmt.Errorf("z3 gave no verdict: %s", verdict)
	}
	return verdict == "sat", err
}
