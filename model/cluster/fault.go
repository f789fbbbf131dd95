package cluster

import "errors"

// Fault is what plain VT-d records of a request that it denied. A put's data is lost.
type Fault struct {
	Domain int
	Page   uint64 // the address of the page's first byte
}

// faultHandler is the software that reads a unit's fault records.
type faultHandler struct {
	pending bool
	raised  Signal
}

// HandleFaults registers the handler of the unit's fault records, woken by Poll
// or Interrupt. The unit has few records, and faults that find none free are
// not reported.
func (n *Node) HandleFaults(wake Wake, handle func(*Proc, Fault) error) error {
	if err := n.boot(); err != nil {
		return err
	}
	switch {
	case wake != Poll && wake != Interrupt:
		return errors.New("a handler of faults is woken by Poll or Interrupt")
	case n.faults != nil:
		return errors.New("faults already have a handler")
	}
	f := new(faultHandler)
	n.faults = f
	n.start(n.handlerProc(wake), func(p *Proc) error {
		for {
			for p.daemon = true; !f.pending; {
				f.raised.Wait(p, "a fault")
			}
			p.daemon, f.pending = false, false
			if wake == Interrupt {
				n.stats.Interrupts++
				p.work(Nanos(p.costs.CPU.InterruptNS))
			}
			if err := p.serveFaults(handle); err != nil {
				return err
			}
		}
	})
	return nil
}

// serveFaults frees the records first, so that more can come while it works.
func (p *Proc) serveFaults(handle func(*Proc, Fault) error) error {
	n := p.node
	p.work(Nanos(p.costs.Memory.LatencyNS))
	records, _, err := n.driver.TakeFaults()
	if err != nil {
		return err
	}
	for _, r := range records {
		n.stats.Handled++
		p.work(Nanos(p.costs.Memory.LatencyNS + p.costs.CPU.RegisterNS + p.costs.CPU.DispatchNS))
		if err := handle(p, Fault{n.requesters.senders[r.Requester].domain, r.Page}); err != nil {
			return err
		}
	}
	return nil
}

func (f *faultHandler) raise() {
	f.pending = true
	f.raised.Broadcast()
}
