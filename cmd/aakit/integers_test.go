package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
)

func TestNoIntegerFlagIsOctal(t *testing.T) {
	for typed, want := range map[string]string{"010": "10", "09": "9", "00": "0", "0_10": "10", "0x10": "16"} {
		tried := 0
		for _, cmd := range newRoot(nil).Commands() {
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				kind := flag.Value.Type()
				if !strings.Contains(kind, "int") || kind == "intSlice" && typed == "0x10" { // pflag's list has no hex
					return
				}
				tried++
				if err := flag.Value.Set(typed); err != nil || strings.Trim(flag.Value.String(), "[]") != want {
					t.Errorf("%s --%s %s gives %v (%v), want %s", cmd.Name(), flag.Name, typed, flag.Value, err, want)
				}
			})
		}
		assert.GreaterOrEqual(t, tried, 30, "flags that were tried")
	}
	aakit(t, "", "sweep", "--workload", "zipf", "--accesses", "010", "--set", "logs=010", "-g", "iotlb_sets=016").want(t, exitOK, ": 10 accesses")
}
