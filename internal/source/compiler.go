package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Compiler is a program that can list the files that it reads of a design.
type Compiler struct {
	name, versionFlag string
	// list returns the arguments that make it write that list in scratch.
	list func(s *Set, top, scratch string) []string
	// entry captures a name in the list, which escapes are then taken out of.
	entry   *regexp.Regexp
	escapes []string
}

// readsName is the list of files in scratch, as Verilator names it.
const readsName = "V__verFiles.dat"

// The compilers.
var (
	Verilator = Compiler{
		name: "verilator", versionFlag: "--version",
		list: func(s *Set, top, scratch string) []string { // its .d file does not escape spaces
			return append(s.VerilatorArgs(top), "--lint-only", "--skip-identical", "--prefix", "V", "--Mdir", scratch)
		},
		entry: regexp.MustCompile(`(?m)^S [^"]*"(.+)"$`),
	}
	Icarus = Compiler{
		name: "iverilog", versionFlag: "-V",
		list: func(s *Set, top, scratch string) []string {
			return append([]string{"-tnull", "-Mall=" + filepath.Join(scratch, readsName)}, s.IcarusArgs(top)...)
		},
		entry: regexp.MustCompile(`(.+)`),
	}
	Yosys = Compiler{
		name: "yosys", versionFlag: "-V",
		list: func(s *Set, _, scratch string) []string {
			reader := "verilog -defer -sv " + strings.Join(s.searchFlags(), " ")
			return append([]string{"-q", "-p", "", "-E", filepath.Join(scratch, readsName), "-f", reader}, s.Files...)
		},
		entry: regexp.MustCompile(` ((?:\\ |\S)+)`), escapes: []string{`\ `, " "},
	}
)

// VerilatorArgs returns the arguments with which Verilator reads the design.
func (s *Set) VerilatorArgs(top string) []string {
	return slices.Concat([]string{
		"--top-module", top, "--relative-includes", "--timescale", "1ns/1ps", "--no-timing",
		"-Wno-fatal", "-Wno-lint", "-Wno-style", "-Werror-MODDUP",
	}, s.searchFlags(), s.Files)
}

// IcarusArgs returns the arguments with which Icarus reads the design, after the files of before.
func (s *Set) IcarusArgs(top string, before ...string) []string {
	args := []string{"-g2012", "-grelative-include", "-Y.sv", "-s", top}
	for _, dir := range s.IncludeDirs {
		args = append(args, "-y"+dir)
	}
	return slices.Concat(args, s.searchFlags(), before, s.Files)
}

func (s *Set) searchFlags() (flags []string) {
	for _, dir := range s.IncludeDirs {
		flags = append(flags, "-I"+dir)
	}
	for _, define := range s.Defines {
		flags = append(flags, "-D"+define)
	}
	return flags
}
