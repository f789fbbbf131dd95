package input

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe spells a decoded TOML value for a message.
func Describe(v any) string {
	switch v := v.(type) {
	case string:
		return fmt.Sprintf("%.40q", v)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case float64:
		return fmt.Sprintf("the fraction %v", v)
	case time.Time:
		return "a date"
	}
	return fmt.Sprint(v)
}

// shape compares a document with the Go type that it is decoded into.
type shape struct {
	doc *TOML
	// The decoder ignores the case of a field's key, so a second spelling would replace the first.
	respelt []error
	misfits []error
}

// check visits the value at path, which messages call name.
func (s *shape) check(path, name string, value any, t reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Slice && is[map[string]any](value) && takesTable(t.Elem()) { // [name] is a list of one
		s.check(path, name, value, t.Elem())
		return
	}
	if want, fits := wants(t, value); !fits {
		s.misfits = append(s.misfits, s.doc.Errorf(path, "%s must be %s, not %s", name, want, Describe(value)))
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		s.checkFields(path, value.(map[string]any), t)
	case reflect.Slice:
		for i, item := range value.([]any) {
			s.check(below(path, strconv.Itoa(i)), "each item of "+name, item, t.Elem())
		}
	}
}

func (s *shape) checkFields(path string, table map[string]any, t reflect.Type) {
	fields := map[string]reflect.Type{}
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("toml"), ","); f.IsExported() {
			fields[strings.ToLower(cmp.Or(key, f.Name))] = f.Type
		}
	}
	line := func(key string) int { return s.doc.Line(below(path, key)) }
	inFileOrder := func(a, b string) int { return cmp.Or(line(a)-line(b), strings.Compare(a, b)) }
	spelt := map[string]string{}
	for _, key := range slices.SortedFunc(maps.Keys(table), inFileOrder) {
		plain := strings.ToLower(key)
		if first, seen := spelt[plain]; seen {
			s.respelt = append(s.respelt, s.doc.Errorf(below(path, key),
				"%q is the same key as %q on line %d; write both as %q", key, first, line(first), plain))
		} else if fields[plain] != nil {
			spelt[plain] = key
			s.check(below(path, key), key, table[key], fields[plain])
		}
	}
}

// wants says what a type takes, and whether value is such.
func wants(t reflect.Type, value any) (string, bool) {
	whole, isWhole := value.(int64)
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return "a whole number without quotes", isWhole && !zero.OverflowInt(whole)
	case zero.CanUint():
		return "a whole number from 0 up, without quotes", isWhole && whole >= 0 && !zero.OverflowUint(uint64(whole))
	case zero.CanFloat():
		return "a number without quotes", isWhole || is[float64](value)
	}
	switch t.Kind() {
	case reflect.String:
		return "text in quotes", is[string](value)
	case reflect.Bool:
		return "true or false", is[bool](value)
	case reflect.Struct, reflect.Map:
		return "a table", is[map[string]any](value)
	case reflect.Slice:
		if takesTable(t.Elem()) {
			return "a list of tables, each under a heading in [[ ]]", is[[]any](value)
		}
		return "a list in [ ]", is[[]any](value)
	case reflect.Pointer:
		return wants(t.Elem(), value)
	}
	return "", true
}

func takesTable(t reflect.Type) bool {
	_, fits := wants(t, map[string]any{})
	return fits
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// below returns the path of a key in the table at path.
func below(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
