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

This page names each command and its flags. ` + "`aakit COMMAND --help`" + ` describes those, with defaults and examples.

The exit status is 0 if all is well, 1 if a check failed, and 2 for bad input, a missing tool or Ctrl-C. Every command
takes ` + "`--verbose`" + `. A flag that takes one file, name or pattern refuses a second. No flag or argument may be an
empty string, since that is what an unset shell variable leaves.
`
)

func commandReference() string {
	page := referenceOpening
	for _, cmd := range newRoot(nil).Commands() {
		var names []string
		cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, "`--"+f.Name+"`")
			}
		})
		page += fmt.Sprintf("\n**`aakit %s`**\\\n%s.\\\n%s\n", cmd.Use, cmd.Short, strings.Join(names, ", "))
	}
	return page
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	if *update {
		put(t, referencePath, commandReference())
	}
	assert.Equal(t, commandReference(), textOf(t, referencePath), "run go generate ./cmd/aakit")
}
