package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/input"
)

const maxErrors = 10

// source is a decoded file and the mistakes found in it so far.
type source struct {
	file string
	doc  *input.TOML
	errs []error
}

// err returns the first few mistakes, in the order of the file.
func (s *source) err() error {
	line := func(err error) int {
		placed, _ := errors.AsType[*input.Error](err)
		return placed.Line
	}
	slices.SortStableFunc(s.errs, func(a, b error) int { return line(a) - line(b) })
	return errors.Join(s.errs[:min(len(s.errs), maxErrors)]...)
}

// table is a TOML table that is being read. Its methods note a bad value and
// return a harmless one, so that one pass finds several mistakes. The keys that
// they were asked for are the table's known keys.
type table struct {
	source *source
	path   string // empty, or ends in a dot
	values map[string]any
	known  []string
	start  int // the first line of the list item that it is in; an inline one has no key to give that
}

func decode(file string, text []byte) (*table, error) {
	var values map[string]any
	doc, err := input.DecodeTOML(file, text, &values)
	if err != nil {
		if strings.Contains(err.Error(), "too large") {
			err = fmt.Errorf("%w; from 2^63 up, write a number in quotes", err)
		}
		return nil, err
	}
	return &table{source: &source{file: file, doc: doc}, values: values}, nil
}

// line is where key stands or, if it is absent, the table itself.
func (t *table) line(key string) int { return max(t.source.doc.Line(t.path+key), t.start) }

// refuse notes a mistake on key's line.
func (t *table) refuse(key, format string, args ...any) {
	t.source.errs = append(t.source.errs, input.Errorf(t.source.file, t.line(key), format, args...))
}

// check notes err, if there is one, as a mistake in key's value.
func (t *table) check(key string, err error) {
	if err != nil {
		t.refuse(key, "%s: %w", key, err)
	}
}

// has reports whether key is given, and makes it known.
func (t *table) has(key string) bool {
	if !slices.Contains(t.known, key) {
		t.known = append(t.known, key)
	}
	return t.values[key] != nil
}

// keys returns the keys that are given, in the order of the file.
func (t *table) keys() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		return cmp.Or(t.line(a)-t.line(b), strings.Compare(a, b))
	})
}

// finish refuses the keys that nothing has asked for.
func (t *table) finish() {
	for _, key := range t.keys() {
		if !slices.Contains(t.known, key) {
			t.refuse(key, "unknown key %q; here there can be %s", key, strings.Join(t.known, ", "))
		}
	}
}

// value returns key's value as parse reads it, or else otherwise.
func value[T any](t *table, key string, otherwise T, parse func(any) (T, error)) T {
	if !t.has(key) {
		return otherwise
	}
	v, err := parse(t.values[key])
	if err != nil {
		t.check(key, err)
		return otherwise
	}
	return v
}

func (t *table) text(key string) string { return value(t, key, "", parseText) }

func (t *table) flag(key string, otherwise bool) bool { return value(t, key, otherwise, parseFlag) }

func (t *table) number(key string, otherwise, most uint64) uint64 {
	return value(t, key, otherwise, upTo(most))
}

// table returns the table under key, which is empty if key is absent.
func (t *table) table(key string) *table {
	t.has(key)
	return t.child(key, key, t.values[key])
}

func (t *table) child(key, path string, v any) *table {
	values, ok := v.(map[string]any)
	if !ok && v != nil {
		t.refuse(path, "%s: want a table, not %s", key, input.Describe(v))
	}
	c := &table{source: t.source, path: t.path + path + ".", values: values, start: t.start}
	if path != key && len(values) > 0 {
		c.start = c.line(c.keys()[0])
	}
	return c
}

// tables returns the list of tables under key. One table counts as a list.
func (t *table) tables(key string) (list []*table) {
	if !t.has(key) {
		return nil
	}
	items, ok := t.values[key].([]any)
	if !ok {
		return []*table{t.table(key)}
	}
	for i, item := range items {
		list = append(list, t.child(key, key+"."+strconv.Itoa(i), item))
	}
	return list
}

// listOf returns the items of a list. Anything else counts as a list of one.
func listOf(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}
