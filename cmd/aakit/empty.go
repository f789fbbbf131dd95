package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseEmpty refuses an empty word among a command's arguments, as an unset
// shell variable leaves. No flag takes one, and most would read it as "not given".
func refuseEmpty(cmd *cobra.Command, args []string) error {
	if cmd.Name() == cobra.ShellCompRequestCmd { // whose last word is what has been typed so far
		return nil
	}
	for i, arg := range args {
		word, value, joined := strings.Cut(arg, "=")
		if arg == "" && i > 0 {
			word = args[i-1]
		} else if !joined || value != "" {
			continue
		}
		if flag := flagWithValue(cmd.Flags(), word); flag != nil {
			what, _ := pflag.UnquoteUsage(flag)
			if what != "file" && what != "folder" {
				what = "value"
			}
			return fmt.Errorf("%s needs a %s, and is given an empty string", word, what)
		} else if arg == "" {
			return fmt.Errorf("argument %d is an empty string", i)
		}
	}
	return nil
}

// flagWithValue returns the flag that takes the word after this one, if there is one.
func flagWithValue(flags *pflag.FlagSet, word string) (flag *pflag.Flag) {
	if name, long := strings.CutPrefix(word, "--"); long {
		flag = flags.Lookup(name)
	} else if len(word) > 1 && word[0] == '-' {
		flag = flags.ShorthandLookup(word[len(word)-1:])
	}
	if flag == nil || flag.NoOptDefVal != "" {
		return nil
	}
	return flag
}
