package main

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
)

//go:generate go test -run TestTheCommandReferenceIsCurrent -update

var update = flag.Bool("update", false, "rewrite "+referencePath)

const (
	referencePath    = "../../docs/reference/commands.md"
	referenceOpening = `# Commands

<!-- go generate ./cmd/aakit writes this page. -->

This page gives the purpose and flags of each command. ` + "`aakit COMMAND --help`" + ` adds details and examples.
The exit status is 0 if all is well, 1 if a check failed, and 2 for bad input or a missing tool.

## Shared flags

Every command takes ` + "`--verbose`" + `. The other flags here mean the same in each command that names them.
`
)

// commandReference describes every command. A flag that three or more commands
// declare in the same words is described once.
func commandReference() string {
	root := newRoot(nil)
	type wording struct{ name, usage, value string }
	uses := map[wording]int{}
	for _, cmd := range root.Commands() {
		cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) { uses[wording{f.Name, f.Usage, f.DefValue}]++ })
	}
	var sections strings.Builder
	shared := new(pflag.FlagSet)
	shared.AddFlagSet(root.PersistentFlags())
	for _, cmd := range root.Commands() {
		var names []string
		own := new(pflag.FlagSet)
		cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
			first := shared.Lookup(f.Name)
			if first == nil && uses[wording{f.Name, f.Usage, f.DefValue}] > 2 {
				first = f
				shared.AddFlag(f)
			}
			if first != nil && first.Usage == f.Usage && first.DefValue == f.DefValue {
				names = append(names, "`--"+f.Name+"`")
			} else {
				own.AddFlag(f)
			}
		})
		fmt.Fprintf(&sections, "\n## %s\n\n`aakit %s`\n\n%s.", cmd.Name(), cmd.Use, cmd.Short)
		if len(names) > 0 {
			fmt.Fprintf(&sections, " It shares %s.", strings.Join(names, ", "))
		}
		fmt.Fprintf(&sections, "\n%s", flagBlock(own))
	}
	return referenceOpening + flagBlock(shared) + sections.String()
}

func flagBlock(flags *pflag.FlagSet) string {
	if !flags.HasAvailableFlags() {
		return ""
	}
	return "\n```text\n" + flags.FlagUsagesWrapped(120) + "```\n"
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	if *update {
		put(t, referencePath, commandReference())
	}
	assert.Equal(t, commandReference(), textOf(t, referencePath), "run go generate ./cmd/aakit")
}
