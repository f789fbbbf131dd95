package vectors

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"strings"
)

// memBytesPerLine keeps lines short enough for a test bench with a fixed buffer.
const memBytesPerLine = 4096

// Writer writes a vector, a step at a time.
type Writer struct {
	w    *bufio.Writer
	line []byte
	race bool
}

// NewWriter starts a vector that needs config. The caller ends it with Flush.
func NewWriter(w io.Writer, config Config) *Writer {
	out := bufio.NewWriter(w) // keeps the first error for Write and Flush
	fmt.Fprintln(out, magicWord, version)
	if len(config) > 0 {
		fmt.Fprintln(out, configWord, config)
	}
	return &Writer{w: out}
}

// NewWriterFor is NewWriter for the steps of c, which may be a race or have a timing.
// If c is of an older format, the vector also names the defaults that it took from that.
func NewWriterFor(w io.Writer, c *Case, config Config) *Writer {
	whole := c.OlderDefaults()
	maps.Copy(whole, config)
	out := NewWriter(w, whole)
	if c.Timing != nil {
		fmt.Fprintln(out.w, timingWord, c.Timing)
	}
	if out.race = c.Race; c.Race {
		fmt.Fprintln(out.w, raceWord)
	}
	return out
}

// Write adds a step, and is a Sink. A long range of memory or a comment of
// several lines takes several lines.
func (w *Writer) Write(s Step) error {
	if err := s.Check(); err != nil {
		return fmt.Errorf("%s: %w", s.Op, err)
	}
	if err := s.Op.CheckIn(w.race); err != nil {
		return err
	}
	for (s.Op == MemWrite || s.Op == ExpectMem) && len(s.Data) > memBytesPerLine {
		if err := w.Write(Step{Op: s.Op, Addr: s.Addr, Data: s.Data[:memBytesPerLine]}); err != nil {
			return err
		}
		s.Addr, s.Data = s.Addr+memBytesPerLine, s.Data[memBytesPerLine:]
	}
	w.line = s.appendWords(w.line[:0])
	lead := "  # "
	if s.Op == Note {
		lead = " "
	}
	for text := range strings.FieldsFuncSeq(s.Comment, func(r rune) bool { return r == '\n' || r == '\r' }) {
		w.line = append(append(w.line, lead...), text...)
		lead = "\n# "
	}
	w.line = append(w.line, '\n')
	_, err := w.w.Write(w.line)
	return err
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error { return w.w.Flush() }
