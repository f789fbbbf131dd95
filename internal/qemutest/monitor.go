package qemutest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// openMonitor makes a pair of connected sockets with no address, keeps one end,
// and returns the other for QEMU's monitor.
func (m *Machine) openMonitor() *os.File {
	syscall.ForkLock.RLock() // no other child may inherit them meanwhile
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	m.check(err)
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	ours := os.NewFile(uintptr(fds[0]), "monitor")
	m.t.Cleanup(func() { ours.Close() })
	m.monitor = json.NewDecoder(ours)
	m.toMonitor = json.NewEncoder(ours)
	return os.NewFile(uintptr(fds[1]), "QEMU's monitor")
}

// execute runs one QMP command, and passes over the greeting and any events.
func (m *Machine) execute(command string, arguments map[string]any) {
	m.check(m.toMonitor.Encode(map[string]any{"execute": command, "arguments": arguments}))
	for {
		var reply struct{ Return, Error json.RawMessage }
		m.check(m.monitor.Decode(&reply))
		if reply.Error != nil {
			m.check(fmt.Errorf("%s: %s", command, reply.Error))
		}
		if reply.Return != nil {
			return
		}
	}
}

// Dump has QEMU write memory to an ELF file with dump-guest-memory, and returns
// the file's path. The file lasts until the test ends.
func (m *Machine) Dump() string {
	path := filepath.Join(m.t.TempDir(), "memory.elf")
	m.execute("dump-guest-memory", map[string]any{"paging": false, "protocol": "file:" + path})
	return path
}

// Trace turns on the trace events that match a pattern, and returns the file that gets them.
func (m *Machine) Trace(pattern string) string {
	path := filepath.Join(m.t.TempDir(), "trace.log")
	for _, command := range []string{"logfile " + path, "log trace:" + pattern} {
		m.execute("human-monitor-command", map[string]any{"command-line": command})
	}
	return path
}
