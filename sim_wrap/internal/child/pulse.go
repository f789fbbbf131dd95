package child

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	tick = 100 * time.Millisecond
	// One cycle may compute for stuckCPU or be blocked for stuckTicks. Neither
	// runs out just because the machine is busy or the process was suspended.
	stuckCPU   = 2 * time.Second
	stuckTicks = 1200
	exitStuck  = 3

	// Where /proc/PID/stat gives the time in user mode, and in what unit.
	userTimeField = 13
	procTick      = 10 * time.Millisecond
)

// A pulse is a word of memory that parent and child share. It is 0, or one
// more than the cycle whose RTL is running, and so tells where a child died.
type pulse struct{ atomic.Uint64 }

const pulseBytes = int(unsafe.Sizeof(pulse{}))

func mapPulse(fd int) (*pulse, error) {
	shared, err := syscall.Mmap(fd, 0, pulseBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return (*pulse)(unsafe.Pointer(&shared[0])), nil
}

func (p *pulse) enter(cycle uint64) { p.Store(cycle + 1) }

func (p *pulse) leave() { p.Store(0) }

// watch ends this process if a cycle never ends.
func (p *pulse) watch() {
	var last uint64
	var ticks int
	var since time.Duration
	for {
		time.Sleep(tick)
		if now := p.Load(); now != last || now == 0 {
			last, ticks, since = now, 0, cpuTime()
		} else if ticks++; ticks > stuckTicks || cpuTime()-since > stuckCPU {
			fmt.Fprintln(os.Stderr, "the simulator does not return from this cycle, as in an endless loop")
			exit(exitStuck)
		}
	}
}

// helper is the process that last simulated for this one, if any did.
var helper atomic.Pointer[os.Process]

// exit ends this process and its helper, which may be in an endless loop.
func exit(status int) {
	if h := helper.Load(); h != nil {
		_ = h.Kill() // it may have ended already
	}
	os.Exit(status)
}

// helperTime is the helper's CPU time. Without /proc it is 0, and only stuckTicks ends a loop there.
func helperTime() time.Duration {
	if h := helper.Load(); h != nil {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", h.Pid))
		if fields := strings.Fields(string(text)); len(fields) > userTimeField {
			ticks, _ := strconv.Atoi(fields[userTimeField])
			return time.Duration(ticks) * procTick
		}
	}
	return 0
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) + helperTime()
}
