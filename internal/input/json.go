package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrUnknownKey is wrapped by DecodeJSON's error for a key that has no field.
var ErrUnknownKey = errors.New("unknown key")

// DecodeJSON decodes one value into v. At every depth it refuses a key that is
// repeated, or that v has no field for in just that spelling and case. With an
// error it returns the line of text at fault.
func DecodeJSON(text []byte, v any) (line int, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true))
	err = json.UnmarshalDecode(decoder, v, json.RejectUnknownMembers(true))
	offset := decoder.InputOffset()
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = bad.ByteOffset, syntaxCause(bad)
	} else if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, err = bad.ByteOffset, valueCause(bad)
	} else if len(bytes.TrimSpace(text)) == 0 {
		err = errors.New("it is empty")
	} else if rest := bytes.TrimSpace(text[offset:]); err == nil && len(rest) > 0 {
		offset += int64(bytes.Index(text[offset:], rest))
		err = errors.New("more follows the first JSON value")
	}
	if err == nil {
		return 0, nil
	}
	return 1 + bytes.Count(text[:offset], []byte("\n")), err
}

func syntaxCause(bad *jsontext.SyntacticError) error {
	switch {
	case errors.Is(bad.Err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %s is given twice", keyAt(bad.JSONPointer))
	case errors.Is(bad.Err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	}
	return fmt.Errorf("this is not JSON: %w", bad.Err)
}

var jsonKinds = map[jsontext.Kind]string{
	'"': "string", '0': "number", 't': "boolean", 'f': "boolean", 'n': "null", '{': "object", '[': "list",
}

func valueCause(bad *json.SemanticError) error {
	if errors.Is(bad.Err, json.ErrUnknownName) {
		return fmt.Errorf("%w %s", ErrUnknownKey, keyAt(bad.JSONPointer))
	}
	place := "the top level"
	if bad.JSONPointer != "" {
		place = keyAt(bad.JSONPointer)
	}
	found := "a JSON " + jsonKinds[bad.JSONKind]
	if len(bad.JSONValue) > 0 {
		found = fmt.Sprintf("%.40s", string(bad.JSONValue))
	}
	return fmt.Errorf("%s cannot hold %s; it takes %s", place, found, jsonForm(bad.GoType))
}

// jsonForm says how a value of a type is written.
func jsonForm(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return "a whole number"
	case zero.CanUint():
		return "a whole number from 0"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "a string, in quotes"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "a list"
	}
	return "an object"
}

// keyAt spells the place of a key: "0x10" in mem.
func keyAt(p jsontext.Pointer) string {
	key := fmt.Sprintf("%.40q", p.LastToken())
	if parent := p.Parent(); parent != "" {
		key += fmt.Sprintf(" in %.80s", parent[1:])
	}
	return key
}
