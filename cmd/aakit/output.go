package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/output"
)

// forceFlag adds --force to a command that writes files. It takes effect through the command's context.
func forceFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("force", false, "overwrite files that were edited, or that aakit did not write, but never an input")
}

// checkOutput refuses an -o that cannot take files of these names, before any work is done for it.
func checkOutput(ctx context.Context, dir string, names ...string) error {
	if dir == "" {
		return errors.New("-o needs a folder")
	}
	trial, err := output.Begin(ctx, dir) // fails in a folder that cannot be written
	if _, noFolder := errors.AsType[*input.Error](err); noFolder {
		return fmt.Errorf("-o %w", err)
	} else if err != nil {
		return err
	}
	trial.Discard()
	return output.Check(ctx, dir, names...)
}

// A printable result has a form for people beside its JSON.
type printable interface {
	Print(io.Writer) error
}

func printResult(cmd *cobra.Command, result printable) error {
	if wantsJSON(cmd) {
		return printJSON(cmd, result)
	}
	return result.Print(cmd.OutOrStdout())
}

// A fileSet is a report that can be saved as files, by name.
type fileSet interface {
	Files() (map[string][]byte, error)
}

// writeReport writes the files of a report into dir, if one is named. It warns of other
// files there that match a pattern in siblings, as they would pass for part of the report.
func writeReport(ctx context.Context, dir string, report fileSet, siblings ...string) error {
	if dir == "" {
		return nil
	}
	files, err := report.Files()
	if err != nil {
		return err
	}
	if err := output.Write(ctx, dir, files); err != nil {
		return err
	}
	for _, pattern := range siblings {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a bad pattern
		for _, name := range names {
			if files[name] == nil {
				logrus.Warnf("%s is not from this run", filepath.Join(dir, name))
			}
		}
	}
	return nil
}

// standardOutput stops the command at the first write that fails, and remembers
// why, so that no command needs to check its own printing.
type standardOutput struct {
	w     io.Writer
	stop  context.CancelCauseFunc
	mutex sync.Mutex
	err   error
}

func (o *standardOutput) Write(text []byte) (n int, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.err == nil {
		if n, err = o.w.Write(text); err != nil {
			o.err = fmt.Errorf("standard output is incomplete: %w", err)
			o.stop(o.err)
		}
	}
	return n, o.err
}

// printJSON writes v as one line of standard output.
func printJSON(cmd *cobra.Command, v any) error {
	enc := json.NewEncoder(cmd.OutOrStdout())
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}

// conclude prints a report, as JSON or by text, and turns its verdict into the exit status.
func conclude(cmd *cobra.Command, report any, ok bool, text func(io.Writer)) (err error) {
	if wantsJSON(cmd) {
		err = printJSON(cmd, report)
	} else {
		text(cmd.OutOrStdout())
	}
	if err == nil && !ok {
		return errCheckFailed
	}
	return err
}
