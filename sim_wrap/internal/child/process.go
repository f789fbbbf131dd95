package child

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/sim_wrap/internal/monitor"
)

const (
	// batchBytes is how much of commands gathers before it is written.
	batchBytes = 16 << 10
	// printDelay bounds the wait for a dead child's last words, should something that it started keep the pipe open.
	printDelay = 5 * time.Second
)

// Process is the parent's side of a child. It runs one case after another.
type Process struct {
	cmd               *exec.Cmd
	group             *tool.Group // holds the child and its helper
	commands, reports *os.File
	pulse             *os.File
	printed           printout

	batch   []byte
	decoder *decoder
	err     error // why the process is gone
}

// Start starts a child on a built design. It runs in dir, where the RTL may have data files.
// A case that records a waveform needs a child of its own, which writes that to waves.
func Start(library *os.File, dir string, waves *os.File) (*Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := new(Process)
	if p.pulse, err = newPulseFile(); err != nil {
		return nil, err
	}
	commands, toChild, err1 := os.Pipe()
	fromChild, reports, err2 := os.Pipe()
	defer commands.Close()
	defer reports.Close()
	p.commands, p.reports, p.decoder = toChild, fromChild, newDecoder(fromChild)
	p.cmd = &exec.Cmd{
		Path: program, Dir: dir, Env: append(os.Environ(), variable+"=1"),
		Stdout: &p.printed, Stderr: &p.printed,
		ExtraFiles: []*os.File{commands, reports, p.pulse, library, waves},
		WaitDelay:  printDelay,
	}
	if err = cmp.Or(err1, err2); err == nil {
		err = p.start()
	}
	if err != nil {
		p.closeFiles()
		return nil, fmt.Errorf("starting the simulator: %w", err)
	}
	return p, nil
}

// start starts the child in a group of its own, where it does not see Ctrl-C and so does not seem to crash.
func (p *Process) start() (err error) {
	if p.group, err = tool.NewGroup(); err != nil {
		return err
	}
	p.group.Add(p.cmd)
	if err = p.cmd.Start(); err != nil {
		p.group.Kill()
	}
	return err
}

func newPulseFile() (*os.File, error) {
	f, err := os.CreateTemp("", "aakit-pulse")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(f.Name()), f.Truncate(int64(pulseBytes))); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Command queues a command. An error here or from Exchange means that the
// process is gone, and is a *monitor.Violation if that is the RTL's doing.
func (p *Process) Command(kind Kind, data []byte, args ...uint64) error {
	if p.batch = appendMessage(p.batch, kind, data, args...); len(p.batch) >= batchBytes {
		p.flush()
	}
	return p.err
}

func (p *Process) flush() {
	if _, err := p.commands.Write(p.batch); err != nil {
		p.bury()
	}
	p.batch = p.batch[:0]
}

// Exchange sends Sync or End, and hands each report to take, Done last.
func (p *Process) Exchange(kind Kind, take func(*Message)) error {
	p.batch = appendMessage(p.batch, kind, nil)
	p.flush()
	for p.err == nil {
		m, err := p.decoder.next()
		if err != nil {
			p.bury()
		} else if take(m); m.Kind == Done {
			break
		}
	}
	return p.err
}

// Kill ends the process and its helper. Unlike the other methods, it may be called at any time.
func (p *Process) Kill() { p.group.Kill() }

// Close ends the process and waits for it.
func (p *Process) Close() {
	p.Kill()
	p.bury()
}

func (p *Process) closeFiles() {
	p.commands.Close()
	p.reports.Close()
	p.pulse.Close()
}

// bury waits for a process that has ended, and works out why it did.
func (p *Process) bury() {
	if p.err != nil {
		return
	}
	defer p.closeFiles()
	ended := p.cmd.Wait()
	p.Kill() // a helper that it left
	var word [pulseBytes]byte
	_, _ = p.pulse.ReadAt(word[:], 0) // if this fails, the RTL is not blamed
	running, detail := binary.NativeEndian.Uint64(word[:]), p.printed.summary()
	switch code := p.cmd.ProcessState.ExitCode(); {
	case running == 0 || code < 0: // the child's runtime handles the signals of a crash, so this one came from outside
		p.err = errors.New(strings.TrimSpace(fmt.Sprintf("the simulator's process ended (%v)\n%s", ended, detail)))
	case code == exitStuck:
		p.err = &monitor.Violation{Rule: "hang", Cycle: running - 1, Detail: detail}
	default:
		p.err = stopped(running-1, detail)
	}
}

// printout logs what a child prints, $display included, and keeps the end of it.
type printout struct{ text []byte }

const (
	keptBytes = 256 << 10 // enough for a crash's stack dump
	keptLines = 4
)

func (o *printout) Write(data []byte) (int, error) {
	logrus.Debugf("simulator: %s", bytes.TrimSpace(data))
	if o.text = append(o.text, data...); len(o.text) > 2*keptBytes {
		o.text = append(o.text[:0], o.text[len(o.text)-keptBytes:]...)
	}
	return len(data), nil
}

// summary is the last few lines, or after a crash those before the stack dump.
func (o *printout) summary() string {
	text, _, _ := strings.Cut(string(o.text), "\ngoroutine ")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-keptLines):], "\n")
}
