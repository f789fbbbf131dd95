package rtlgen

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/aakit/aakit/internal/hdl"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/source"
)

const maxBlockBytes = 4 << 20

// block is a user's file that takes the place of a module. It is never copied
// or written.
type block struct {
	path   string // as the user gave it
	listed string // as files.f gives it
	text   []byte
}

// readBlocks fills in d.blocks.
func (d *design) readBlocks() error {
	var errs []error
	for _, given := range slices.Sorted(maps.Keys(d.Use)) {
		name, err := d.find(d.prefix(), given)
		if err == nil && d.blocks[name] != nil {
			err = fmt.Errorf("%s is replaced twice", name)
		}
		if err == nil {
			d.blocks[name], err = readBlock(d.Use[given])
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func readBlock(path string) (*block, error) {
	text, err := input.ReadFile(path, maxBlockBytes)
	if err != nil {
		return nil, err
	}
	listed, err := resolve(path)
	if strings.ContainsFunc(listed, unicode.IsControl) {
		err = fmt.Errorf("%s cannot list the path %q, which holds a control character", listFile, listed)
	}
	return &block{path, listed, text}, err
}

// checkBlocks names every way in which a block does not fit its module's place.
func (d *design) checkBlocks() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(d.blocks)) {
		if !slices.Contains(d.compiled, name) {
			errs = append(errs, input.Errorf(d.blocks[name].path, 0, "would go unused: with your other blocks, nothing instantiates %s", name))
		}
		overrides := map[string]int64{}
		want, err := d.module(name, overrides)
		if err != nil {
			return err
		}
		b := d.blocks[name]
		if got, err := b.module(name, d.library, overrides); err != nil {
			errs = append(errs, err)
		} else {
			errs = append(errs, b.compare(got, want)...)
		}
	}
	if err := errors.Join(errs...); err != nil || len(d.blocks) == 0 {
		return err
	}
	return d.checkWhole()
}

// checkWhole refuses blocks that define a module which is defined elsewhere, or change a parameter.
func (d *design) checkWhole() error {
	sources, err := source.Read("", d.rtl())
	if err != nil {
		return err
	}
	return sources.Survey().Check(d.Top(), d.Params)
}

// module reads the interface of the block's module with this name.
func (b *block) module(name string, l *library, overrides map[string]int64) (hdl.Module, error) {
	include := func(file string) []byte {
		text := l.include(file)
		if text == nil { // one that is not beside the block is left to the compiler
			text, _ = input.ReadFile(filepath.Join(filepath.Dir(b.path), file), maxBlockBytes)
		}
		return text
	}
	modules, err := hdl.Reader{Include: include, Overrides: overrides}.Modules(b.text)
	if err != nil {
		return hdl.Module{}, &input.Error{File: b.path, Err: err}
	}
	for _, m := range modules {
		if m.Name == name {
			return m, nil
		}
	}
	if len(modules) > 0 {
		return hdl.Module{}, input.Errorf(b.path, modules[0].Line, "the module is named %s, but must be named %s", modules[0].Name, name)
	}
	return hdl.Module{}, input.Errorf(b.path, 0, "there is no module %s in it", name)
}

func (b *block) compare(got, want hdl.Module) (errs []error) {
	report := func(line int, format string, args ...any) {
		errs = append(errs, input.Errorf(b.path, line, "%s: %s", want.Name, fmt.Sprintf(format, args...)))
	}
	for _, w := range want.Parameters {
		if !w.Local && !slices.Contains(got.Parameters, w) {
			report(got.Line, "parameter %s is missing", w.Name)
		}
	}
	for _, w := range want.Ports {
		switch g, ok := got.Port(w.Name); {
		case !ok:
			report(got.Line, "%s %s is missing", w.Direction, w.Name)
		case g.Direction != w.Direction:
			report(g.Line, "%s is an %s, but must be an %s", w.Name, g.Direction, w.Direction)
		case g.Width != w.Width && g.Width != 0 && w.Width != 0:
			report(g.Line, "%s has %d bits, but must have %d with these parameters", w.Name, g.Width, w.Width)
		}
	}
	for _, g := range got.Ports {
		if _, ok := want.Port(g.Name); !ok {
			report(g.Line, "%s is not one of the module's ports", g.Name)
		}
	}
	return errs
}

// changedPorts describes the ports of each block whose width was another in before.
func (d *design) changedPorts(before *library) (notes []string, _ error) {
	for _, name := range slices.Sorted(maps.Keys(d.blocks)) {
		was, errWas := before.module(name, nil)
		now, errNow := d.module(name, nil)
		if err := errors.Join(errWas, errNow); err != nil {
			return nil, err
		}
		for _, port := range now.Ports {
			if old, _ := was.Port(port.Name); old.Width != port.Width {
				notes = append(notes, fmt.Sprintf("%s: %s changed from %d to %d bits", name, port.Name, old.Width, port.Width))
			}
		}
	}
	return notes, nil
}
