// Package verilator turns RTL into a shared library, and loads one. It calls
// the C++ compiler itself: Verilator's makefiles refuse a path with a space,
// and would compile the runtime anew for each design.
package verilator

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/source"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

//go:embed shim/shim.cpp
var shim []byte

// Job is a design and how to build it.
type Job struct {
	Sources *source.Set
	Top     string
	Params  spec.Params

	Optimize, Waves, Coverage bool
}

// Builder builds designs.
type Builder struct {
	Runner tool.Runner
	Cache  cache.Cache
}

// build is one call of Build.
type build struct {
	Builder
	Job
	compiler []string // the program and any leading arguments
	versions string   // of Verilator and the compiler
}

// commonFlags go to every run of the compiler.
var commonFlags = []string{
	"-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-pipe", "-w",
	"-DVL_USER_FINISH", "-DVL_USER_STOP", "-DVL_USER_FATAL", "-DVM_SC=0",
}

// libraries has libatomic, which Verilator's runtime calls when Clang compiles it.
var libraries = []string{"-Wl,--as-needed", "-latomic"}

const (
	coldLevel    = "-O0" // for code that runs once
	runtimeLevel = "-O1"
)

// Build returns the job's library, open for reading.
func (b Builder) Build(ctx context.Context, job Job) (*os.File, error) {
	this := &build{Builder: b, Job: job, compiler: strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))}
	verilator, err1 := b.Runner.Run(ctx, tool.Command{Name: "verilator", Args: []string{"--version"}})
	compiler, err2 := this.compile(ctx, "", "--version")
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	this.versions = fmt.Sprintf("%s %s %s %q", runtime.GOARCH, verilator, compiler, this.compiler)
	if err := job.Sources.Ask(ctx, source.Verilator, b.Runner, b.Cache, job.Top); err != nil {
		return nil, err
	}
	optimized := *this
	optimized.Optimize = true
	if library, err := b.Cache.Find(optimized.name()); err == nil {
		return library, nil // it behaves the same, and nothing builds sooner than what is built
	}
	return b.Cache.Open(ctx, this.name(), func(scratch, library string) error { return this.run(ctx, scratch, library) })
}

func (b *build) name() string {
	_, wrapper := pins.Wrap(b.Top, b.Params)
	return cache.Name(".so", b.versions, b.Sources.Digest(), b.Sources.VerilatorArgs(b.Top), b.verilatorFlags(), commonFlags, b.hotFlags(), libraries, shim, toggles, portsHeader(b.Params), wrapper)
}

func (b *build) verilatorFlags() []string {
	flags := []string{
		"--cc", "--prefix", "Vdut", "--assert", "--x-assign", "unique", "--x-initial", "unique",
		"--output-split", "20000", "--output-split-cfuncs", "500",
	}
	if b.Waves {
		flags = append(flags, "--trace")
	}
	if b.Coverage {
		// Signals start at 0, so that no toggle comes from a random state before reset.
		flags = append(flags, "--coverage-line", "--x-initial", "0")
	}
	return flags
}

// hotFlags are for the code that runs on every cycle.
func (b *build) hotFlags() []string {
	if b.Optimize {
		return []string{"-O1"}
	}
	return []string{coldLevel}
}

func (b *build) compile(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return b.Runner.Run(ctx, tool.Command{Name: b.compiler[0], Args: slices.Concat(b.compiler[1:], args), Dir: dir})
}

func (b *build) run(ctx context.Context, scratch, library string) error {
	logrus.Infof("building %s with Verilator (%v)", b.Top, b.Params)
	if err := b.verilate(ctx, scratch); err != nil {
		return err
	}
	root, err := b.Runner.Run(ctx, tool.Command{Name: "verilator", Args: []string{"--getenv", "VERILATOR_ROOT"}})
	if err != nil {
		return err
	}
	objects, err := b.compileAll(ctx, scratch, filepath.Join(string(bytes.TrimSpace(root)), "include"))
	if err != nil {
		return err
	}
	_, err = b.compile(ctx, scratch, slices.Concat([]string{"-shared", "-pthread", "-o", library}, objects, libraries)...)
	return err
}

// verilate writes the design as C++ in scratch, and checks its ports.
func (b *build) verilate(ctx context.Context, scratch string) error {
	dir, err := b.Sources.Folder(filepath.Join(scratch, "rtl"))
	if err != nil {
		return err
	}
	args := append(b.verilatorFlags(), "--Mdir", scratch)
	if b.Coverage {
		config := filepath.Join(scratch, "public.vlt")
		if err := os.WriteFile(config, publicSignals(b.Sources.Contents()), 0o666); err != nil {
			return err
		}
		args = append(args, config)
	}
	top, wrapper := pins.Wrap(b.Top, b.Params)
	if wrapper != nil {
		if err := tool.WriteFiles(scratch, map[string][]byte{top + ".v": wrapper}); err != nil {
			return err
		}
		args = append(args, filepath.Join(scratch, top+".v"))
	}
	if _, err := b.Runner.Run(ctx, tool.Command{Name: "verilator", Args: append(args, b.Sources.VerilatorArgs(top)...), Dir: dir}); err != nil {
		return fmt.Errorf("the RTL does not compile: %w", err)
	}
	if err := tool.CheckRoom(scratch); err != nil {
		return err
	}
	header, err := os.ReadFile(filepath.Join(scratch, "Vdut.h"))
	if err != nil {
		return err
	}
	return errors.Join(b.Sources.CheckUnchanged(), checkPorts(header, b.Top, b.Params))
}

// classPattern finds a list of C++ files in the makefile fragment that Verilator writes.
var classPattern = regexp.MustCompile(`(?m)^VM_(CLASSES|SUPPORT|GLOBAL)_(FAST|SLOW) \+=((?:.*\\\n)*.*)`)

// classes sorts the C++ files that a design needs.
func classes(makefile []byte) (hot, cold, runtime []string) {
	for _, m := range classPattern.FindAllStringSubmatch(string(makefile), -1) {
		for _, name := range strings.Fields(strings.ReplaceAll(m[3], `\`, "")) {
			switch name += ".cpp"; {
			case m[1] == "GLOBAL":
				runtime = append(runtime, name)
			case m[2] == "SLOW" || strings.Contains(name, "__Trace"): // waves cover only a short window
				cold = append(cold, name)
			default:
				hot = append(hot, name)
			}
		}
	}
	return hot, cold, runtime
}

// compileAll returns the objects to link. Parsing Verilator's headers costs
// more than most of its files do, so they are compiled as two large ones.
func (b *build) compileAll(ctx context.Context, scratch, include string) ([]string, error) {
	makefile, err := os.ReadFile(filepath.Join(scratch, "Vdut_classes.mk"))
	if err != nil {
		return nil, err
	}
	hot, cold, runtimeFiles := classes(makefile)
	if err := tool.WriteFiles(scratch, map[string][]byte{"shim.cpp": shim, "toggles.h": toggles, "ports.h": portsHeader(b.Params)}); err != nil {
		return nil, err
	}
	flags := slices.Concat(commonFlags, []string{"-c", "-I", include, "-I", filepath.Join(include, "vltstd")})

	// The linker keeps the first copy of an inline function, so the optimised object leads.
	objects := []string{"hot.o", "cold.o"}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() error {
		return b.compileUnit(ctx, scratch, "hot", append(hot, "shim.cpp"), slices.Concat(flags, b.hotFlags()))
	})
	for _, file := range runtimeFiles {
		objects = append(objects, file+".o")
		group.Go(func() error {
			return b.compileRuntime(ctx, filepath.Join(include, file), filepath.Join(scratch, file+".o"), flags)
		})
	}
	group.Go(func() error {
		return b.compileUnit(ctx, scratch, "cold", cold, slices.Concat(flags, []string{coldLevel}))
	})
	return objects, group.Wait()
}

func (b *build) compileUnit(ctx context.Context, scratch, name string, files, flags []string) error {
	bit := map[bool]int{true: 1}
	text := fmt.Appendf(nil, "#define VM_TRACE %d\n#define VM_TRACE_VCD VM_TRACE\n#define VM_COVERAGE %d\n", bit[b.Waves], bit[b.Coverage])
	for _, file := range files {
		text = fmt.Appendf(text, "#include %q\n", file)
	}
	if err := os.WriteFile(filepath.Join(scratch, name+".cpp"), text, 0o666); err != nil {
		return err
	}
	_, err := b.compile(ctx, scratch, append(flags, name+".cpp", "-o", name+".o")...)
	return err
}

// compileRuntime puts one file of Verilator's runtime at object, from the cache if it can.
func (b *build) compileRuntime(ctx context.Context, file, object string, flags []string) error {
	args := slices.Concat(flags, []string{runtimeLevel, file})
	cached, err := b.Cache.Open(ctx, cache.Name(".o", b.versions, args), func(scratch, path string) error {
		_, err := b.compile(ctx, scratch, append(args, "-o", path)...)
		return err
	})
	if err != nil {
		return err
	}
	defer cached.Close()
	return os.Symlink(cached.Name(), object)
}
