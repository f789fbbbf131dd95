package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/paramfile"
	"github.com/aakit/aakit/spec"
)

// paramFlags are -c and --set, which choose the unit's parameters.
type paramFlags struct {
	file string
	sets []string
}

func (f *paramFlags) register(cmd *cobra.Command) {
	cmd.Flags().FuncP("config", "c", "TOML `file` of the unit's parameters", func(file string) error {
		if f.file = file; file == "" { // as from an unset shell variable
			return errors.New("it needs a file")
		}
		return nil
	})
	cmd.Flags().StringSliceVar(&f.sets, "set", nil, "change a parameter, as `key=value`; wins over -c")
	cobra.CheckErr(cmd.MarkFlagFilename("config", "toml"))
}

// given reports whether the user chose any parameter.
func (f *paramFlags) given() bool { return f.file != "" || len(f.sets) > 0 }

func (f *paramFlags) load() (p spec.Params, err error) {
	p = spec.Defaults()
	if f.file != "" {
		if p, err = paramfile.Read(f.file); err != nil {
			return p, err
		}
	}
	for _, set := range f.sets {
		key, text, _ := strings.Cut(set, "=")
		value, err := strconv.Atoi(text)
		if err != nil {
			return p, fmt.Errorf("--set %s: expected a key and a decimal number, such as data_width=64", set)
		}
		if err := p.Set(key, value); err != nil {
			return p, fmt.Errorf("--set %s: %w", set, err)
		}
	}
	return p, nil
}

// standardInput is the command's input, whose reads an interrupt ends.
func standardInput(cmd *cobra.Command) io.ReadCloser {
	input.Note(os.Stdin.Name()) // which the shell may have opened on a file
	ctx := cmd.Context()
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		_, err := io.Copy(w, cmd.InOrStdin())
		w.CloseWithError(err)
	}()
	return r
}

// jsonFlag adds --json to cmd.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print machine-readable results only")
}

// printJSON writes v as one line of standard output.
func printJSON(cmd *cobra.Command, v any) error {
	enc := json.NewEncoder(cmd.OutOrStdout())
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
