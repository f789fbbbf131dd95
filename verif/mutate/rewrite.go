package mutate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/hdl"
)

// selector is the name of the bit that turns a mutant on, and of the plusarg that sets that bit,
// so no port is added. None is the start of another, as that is all that a plusarg has to match.
func selector(number int) string { return fmt.Sprintf("aakit_mutant_%d_on", number) }

// plusargs select mutants by their numbers, from 1.
func plusargs(numbers ...int) (args []string) {
	for _, number := range numbers {
		args = append(args, "+"+selector(number))
	}
	return args
}

// wrapping is text to put around a span.
type wrapping struct {
	change
	before, after string
}

// rewrite returns a design that holds all the mutants, numbered in their order.
// Every line keeps its number.
func rewrite(files map[string][]byte, mutants []Mutant) map[string][]byte {
	byFile := map[string][]wrapping{}
	for i, m := range mutants {
		on := selector(i + 1)
		w := wrapping{m.change, fmt.Sprintf("(%s ? (%s) : (", on, m.text), "))"}
		if m.operator == opDelete {
			w.before, w.after = fmt.Sprintf("begin if (!%s) ", on), " end"
		}
		declaration := wrapping{
			change: change{file: m.file, span: hdl.Span{Start: m.body, End: m.body}},
			before: fmt.Sprintf(" reg %[1]s; initial %[1]s = $test$plusargs(%[1]q) != 0;", on),
		}
		byFile[m.file] = append(byFile[m.file], declaration, w)
	}
	rewritten := maps.Clone(files)
	for file, wrappings := range byFile {
		slices.SortStableFunc(wrappings, func(a, b wrapping) int { return a.compare(b.change) })
		w := wrapper{source: files[file], pending: wrappings}
		w.copyUpTo(len(w.source))
		rewritten[file] = []byte(w.out.String())
	}
	return rewritten
}

// wrapper copies a source, with wrappings that nest as expressions do.
type wrapper struct {
	source  []byte
	copied  int
	pending []wrapping
	out     strings.Builder
}

func (w *wrapper) copyUpTo(end int) {
	for len(w.pending) > 0 && w.pending[0].span.Start < end {
		next := w.pending[0]
		w.pending = w.pending[1:]
		w.out.Write(w.source[w.copied:next.span.Start])
		w.copied = next.span.Start
		w.out.WriteString(next.before)
		w.copyUpTo(next.span.End)
		w.out.WriteString(next.after)
	}
	w.out.Write(w.source[w.copied:end])
	w.copied = end
}
