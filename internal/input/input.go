// Package input reads the text that users give, and places errors in it.
package input

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is a fault in a user's file.
type Error struct {
	File string
	Line int // 0 if the fault is not on one line
	Err  error
}

// Errorf makes an Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{file, line, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Text reads r as UTF-8, or as its byte-order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadAll returns the Text of r, and refuses more than limit bytes of it.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(Text(r), limit+1))
	if err != nil {
		return nil, &Error{File: name, Err: err}
	}
	if int64(len(text)) > limit {
		return nil, Errorf(name, 0, "the file is larger than the limit of %d MiB", limit>>20)
	}
	return text, nil
}

// ReadFile is ReadAll of the file at path.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(path, f, limit)
}
