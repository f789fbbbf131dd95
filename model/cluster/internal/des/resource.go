package des

// Server does one job at a time, in the order of booking: a link, or a stage
// of a pipeline. Its zero value is ready.
type Server struct{ free Time }

// Book adds a job that is ready at a time, and returns when it ends.
func (s *Server) Book(ready, length Time) Time {
	s.free = max(s.free, ready) + length
	return s.free
}

// Core is a processor. Tasks take turns on it, and interrupts come before them
// all. Its zero value is ready.
type Core struct {
	tasks, interrupts Server
	stolen            Time // all the time that interrupts have booked
}

// Work suspends the running task t until the core has spent length on it.
func (c *Core) Work(t *Task, length Time) {
	end := c.tasks.Book(max(t.sim.now, c.interrupts.free), length)
	for {
		stolen := c.stolen
		t.SleepUntil(end)
		if c.stolen == stolen {
			return
		}
		end += c.stolen - stolen
	}
}

// Steal books work in an interrupt, which delays every task by as much, and
// returns when it ends.
func (c *Core) Steal(now, length Time) Time {
	c.stolen += length
	if c.tasks.free >= now {
		c.tasks.free += length
	}
	return c.interrupts.Book(now, length)
}

// Interrupted reports whether the core is in an interrupt.
func (c *Core) Interrupted(now Time) bool { return now < c.interrupts.free }
