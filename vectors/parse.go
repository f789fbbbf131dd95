package vectors

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/spec"
)

const (
	maxLineBytes = 16 << 20
	maxPipeBytes = 256 << 20 // a file is streamed and has no limit, but a pipe must be kept
	maxErrors    = 10
)

// Load checks the whole vector at path, and returns it as a case that reads
// the file afresh each time that it runs.
func Load(path string) (*Case, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		return load(path, func() (io.ReadCloser, error) { return input.Open(path) })
	}
	text, err := input.ReadFile(path, maxPipeBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for a vector held in memory. Errors are placed in file.
func Parse(file string, text []byte) (*Case, error) {
	return load(file, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil })
}

func load(file string, open func() (io.ReadCloser, error)) (*Case, error) {
	scan := func(emit Sink) (header, error) {
		r, err := open()
		if err != nil {
			return header{}, err
		}
		defer r.Close()
		p := parser{file: file, header: header{config: Config{}}}
		err = p.run(r, emit)
		return p.header, err
	}
	c := &Case{Name: file, File: file}
	c.Steps = func(_ spec.Params, emit Sink) error {
		_, err := scan(emit)
		return err
	}
	h, err := scan(func(s Step) error {
		c.Pinned = c.Pinned || s.Op.IsExpectation()
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.Config, c.Race, c.Timing, c.FirstDefaults = h.config, h.race, h.timing, h.version != version
	return c, nil
}

// header is what the lines before the steps say.
type header struct {
	version string
	config  Config
	race    bool
	timing  *Timing
}

// parser reads a vector once, a line at a time.
type parser struct {
	file string
	header

	line      int
	sawMagic  bool
	sawStep   bool
	words     [][]byte
	data      []byte
	badInputs []error
}

// run hands on the steps up to the first bad line, and then looks for more bad lines.
func (p *parser) run(r io.Reader, emit Sink) error {
	lines := bufio.NewScanner(input.Text(r))
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		p.line++
		step, ok, err := p.parseLine(lines.Bytes())
		if err != nil {
			p.refuse(p.line, "%w", err)
			if len(p.badInputs) == maxErrors {
				p.refuse(0, "stopped after %d errors", maxErrors)
			}
			if !p.sawMagic || len(p.badInputs) > maxErrors {
				return errors.Join(p.badInputs...)
			}
		} else if ok && p.badInputs == nil {
			if err := emit(step); err != nil {
				return err
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		p.refuse(p.line+1, "the line is longer than the limit of %d MiB", maxLineBytes>>20)
	case err != nil:
		p.refuse(0, "%w", err)
	case !p.sawMagic:
		p.refuse(1, "the file is empty; a vector starts with the line %q", magicWord+" "+version)
	case !p.sawStep && p.badInputs == nil:
		p.refuse(p.line, "the vector ends before its first step, so it would check nothing")
	}
	return errors.Join(p.badInputs...)
}

func (p *parser) refuse(line int, format string, args ...any) {
	p.badInputs = append(p.badInputs, input.Errorf(p.file, line, format, args...))
}

// parseLine returns the line's step, if it has one.
func (p *parser) parseLine(line []byte) (step Step, ok bool, err error) {
	line = bytes.TrimSpace(line)
	if bytes.IndexByte(line, '\r') >= 0 { // or a comment would hide the steps after it
		return step, false, errors.New("lines end in CR alone; save the file with LF or CRLF")
	}
	code, comment, hasComment := bytes.Cut(line, []byte("#"))
	p.words = slices.AppendSeq(p.words[:0], bytes.FieldsSeq(code))
	switch {
	case len(p.words) == 0:
		ok = hasComment
	case !p.sawMagic:
		p.version, err = parseMagic(p.words)
		p.sawMagic = err == nil
	case bytes.EqualFold(p.words[0], []byte(magicWord)):
		err = errors.New("a second vector starts here; a file holds one")
	case bytes.EqualFold(p.words[0], []byte(configWord)):
		err = p.parseConfig(string(bytes.Join(p.words[1:], []byte(" "))))
	case bytes.EqualFold(p.words[0], []byte(timingWord)):
		err = p.parseTiming()
	case bytes.EqualFold(p.words[0], []byte(raceWord)):
		err = p.parseRace()
	default:
		step, err = parseStep(p.words, p.data[:0], p.race)
		if step.Op == ExpectMsg && p.version != version {
			err = fmt.Errorf("%v needs version %s of the format", step.Op, version)
		}
		p.data, p.sawStep, ok = step.Data, true, true
	}
	step.Line, step.Comment = p.line, string(bytes.TrimSpace(comment))
	return step, ok, err
}

// parseMagic returns the version that the first line gives.
func parseMagic(words [][]byte) (string, error) {
	if len(words) != 2 || !bytes.EqualFold(words[0], []byte(magicWord)) {
		return "", fmt.Errorf("a vector starts with the line %q, not %.40q", magicWord+" "+version, bytes.Join(words, []byte(" ")))
	}
	given := string(words[1])
	if given != firstVersion && given != raceVersion && given != version {
		return "", fmt.Errorf("the vector's format has version %.40q, and this aakit reads versions %s to %s", given, firstVersion, version)
	}
	return given, nil
}

var spacedEquals = regexp.MustCompile(` ?= ?`)

func (p *parser) parseConfig(text string) error {
	if p.sawStep {
		return errors.New("config must come before the first step")
	}
	for setting := range strings.SplitSeq(spacedEquals.ReplaceAllString(text, "="), " ") {
		key, word, found := strings.Cut(strings.ToLower(setting), "=")
		if !found {
			return fmt.Errorf("config takes KEY=VALUE words, such as logs=4, not %.40q", setting)
		}
		n, err := parseNumber(word)
		if err != nil {
			return fmt.Errorf("%.40s: %w", key, err)
		}
		value := int(min(n, math.MaxInt))
		if err := new(spec.Params).Set(key, value); err != nil {
			return err
		}
		if old, found := p.config[key]; found && old != value {
			return fmt.Errorf("%s is set twice, to %d and to %d", key, old, value)
		}
		p.config[key] = value
	}
	return nil
}
