package main

// #include "bridge.h"
import "C"

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/aakit/aakit/internal/output"
)

//export aakit_save
func aakit_save(unit C.int, path *C.const_char) C.int {
	return withUnit("aakit_save", unit, func(u *instance) error { return withFile(C.GoString(path), u.save) })
}

//export aakit_restore
func aakit_restore(unit C.int, path *C.const_char) C.int {
	return withUnit("aakit_restore", unit, func(u *instance) error { return withFile(C.GoString(path), u.restore) })
}

// withFile keeps use away from pipes and devices, which a read might wait on
// for ever and a save would replace.
func withFile(path string, use func(path string) error) error {
	if path == "" {
		return errors.New("the path is empty")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", path)
	}
	if err := use(path); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (u *instance) save(path string) error {
	var state bytes.Buffer
	if err := u.Save(&state); err != nil {
		return err
	}
	if !replaceable(path, state.Bytes()) {
		return errors.New("not a saved state, so it is not replaced")
	}
	return output.WriteFile(output.WithForce(context.Background(), true), path, state.Bytes())
}

// replaceable reports whether a file is missing, empty or begins with the same word
// as a state. A caller has no --force, so any state may be replaced, and nothing else.
func replaceable(path string, state []byte) bool {
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	word, _, _ := bytes.Cut(state, []byte(" "))
	start, err := io.ReadAll(io.LimitReader(file, int64(len(word))))
	return err == nil && (len(start) == 0 || bytes.Equal(start, word))
}

func (u *instance) restore(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // withFile names the path
	}
	defer file.Close()
	return u.Restore(file)
}
