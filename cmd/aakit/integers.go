package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	integerType  = regexp.MustCompile(`^(u?int\d*(Slice)?|count)$`)
	leadingZeros = regexp.MustCompile(`^([+-]?)0[0_]*(\d[\d_]*)$`)
)

// decimalValue is an integer flag, or a list of them, in which a leading 0 does
// not mean octal. Scripts pad their numbers: see seq -w.
type decimalValue struct{ pflag.Value }

func (v decimalValue) Set(text string) error {
	numbers := strings.Split(text, ",")
	for i, number := range numbers {
		numbers[i] = leadingZeros.ReplaceAllString(number, "$1$2")
	}
	return v.Value.Set(strings.Join(numbers, ","))
}

// readIntegersAsDecimal makes a decimalValue of every integer flag of cmd and of the commands below it.
func readIntegersAsDecimal(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if integerType.MatchString(flag.Value.Type()) {
			flag.Value = decimalValue{flag.Value}
			if flag.DefValue == "[]" { // which help leaves out only for pflag's own lists
				flag.DefValue = ""
			}
		}
	})
	for _, below := range cmd.Commands() {
		readIntegersAsDecimal(below)
	}
}
