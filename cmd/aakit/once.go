package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// onceValue is a flag that names one thing, and refuses a second. That would
// take the first's place unseen, and leave a verdict on less than was asked for.
type onceValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (v onceValue) Set(text string) error {
	if v.flag.Changed && text != v.String() {
		return fmt.Errorf("it takes one value, and already has %q", v.String())
	}
	return v.Value.Set(text)
}

// takeNamesOnce makes a onceValue of each flag of cmd that takes a file, a folder,
// a name or a pattern. Nothing is left out by a second --output, so the last one wins.
func takeNamesOnce(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		what, _ := pflag.UnquoteUsage(flag)
		if flag.Value.Type() == "string" && flag.Name != "output" && slices.Contains([]string{"file", "folder", "name", "pattern"}, what) {
			flag.Value = onceValue{flag.Value, flag}
		}
	})
	return cmd
}
