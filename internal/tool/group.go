package tool

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"
)

// A Group is a group of processes that cannot outlive this one, however it ends.
// Its leader is a shell that waits on a pipe from this process, and kills the
// group when that closes. The group does not see the terminal's Ctrl-C.
type Group struct {
	leader *exec.Cmd
	once   sync.Once
}

// NewGroup returns an empty group. The caller must end it.
func NewGroup() (*Group, error) {
	leader := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := leader.StdinPipe() // leader holds it open until Wait
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting a group of processes: %w", err)
	}
	return &Group{leader: leader}, nil
}

// Add makes cmd, which has not started, and all that it starts, members.
func (g *Group) Add(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
}

// Kill ends every member. It may be called at any time, and more than once.
func (g *Group) Kill() { g.end(-g.leader.Process.Pid) }

// release lets the members live on, unless they have been killed.
func (g *Group) release() { g.end(g.leader.Process.Pid) }

func (g *Group) end(target int) {
	g.once.Do(func() {
		_ = syscall.Kill(target, syscall.SIGKILL) // the ID is the leader's until Wait
		_ = g.leader.Wait()
	})
}
