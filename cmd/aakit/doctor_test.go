package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/version"
)

// onlyTools makes PATH hold just these programs, each a line of shell.
func onlyTools(t *testing.T, scripts map[string]string) {
	dir := t.TempDir()
	for name, script := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	t.Setenv("PATH", dir)
	t.Setenv("CXX", "")
}

func TestDoctorPassesWithoutOptionalTools(t *testing.T) {
	onlyTools(t, map[string]string{
		"verilator": "echo 'Verilator 5.020 2024-01-01 rev (Debian 5.020-1)'",
		"c++":       "echo 'c++ (Debian 12.2.0-14) 12.2.0'",
		"yosys":     "echo 'Yosys 0.9 (git sha1 1979e0b)'",
	})
	aakit(t, "", "doctor").want(t, exitOK, "5.020", "12.2.0", "older than 0.23", "apt-get install iverilog yosys z3")
	aakit(t, "", "doctor", "--json").want(t, exitOK, `"version":"12.2.0","problem":""`)
}

func TestDoctorNamesWhatVerifyLacks(t *testing.T) {
	onlyTools(t, map[string]string{"verilator": "echo 'Verilator 4.038 2020-07-11'", "clang++": "exit 3"})
	t.Setenv("CXX", "clang++ -O1")
	aakit(t, "", "doctor").want(t, exitBadInput, "older than 5.006", "fails on --version", "verilator and clang++")
}

func TestVersion(t *testing.T) {
	aakit(t, "", "version").want(t, exitOK, "aakit "+version.Number+" (")
	aakit(t, "", "version", "--json").want(t, exitOK, `"version":"`+version.Number+`"`)
}
