package connect

import "github.com/aakit/aakit/model/cluster"

// times is the costs as durations, and what follows from them.
type times struct {
	create, activate cluster.Time
	software         [channels]cluster.Time // for each packet, at each end

	handshakeTrips cluster.Time // a handshake's three datagrams, between idle nodes
	timeout        cluster.Time
}

func newTimes(c cluster.Costs, manager bool) times {
	t := times{create: cluster.Nanos(c.Connection.CreateNS), activate: cluster.Nanos(c.Connection.ActivateNS)}
	t.software[datagrams], t.software[managers] = cluster.Nanos(c.Connection.DatagramNS), cluster.Nanos(c.Connection.ManagerNS)
	trip := idleTrip(c) + 2*t.software[datagrams]
	if manager {
		trip = idleTrip(c) + 2*t.software[managers] + cluster.Nanos(c.CPU.InterruptNS)
	}
	t.handshakeTrips = 3 * trip
	t.timeout = max(t.round(2)+cluster.Nanos(c.Connection.TimeoutNS), cluster.Microsecond)
	return t
}

// round is the time in which every node asks one peer and answers another. They
// make two connections each, or one if those peers are the same.
func (t *times) round(connections int) cluster.Time {
	return cluster.Time(connections)*t.create + 2*t.activate + t.handshakeTrips
}

// idleTrip estimates the time from the post of a bare header to its handler.
// Unlike Costs.RoundTrip, it aims at the mean, with warm caches.
func idleTrip(c cluster.Costs) cluster.Time {
	const tlpHeader = 16
	ns := c.CPU.PostNS + 2*(c.PCIe.LatencyNS+c.NIC.LatencyNS) + c.Network.LatencyNS +
		float64(c.Network.Paths-1)/2*c.Network.PathSkewNS +
		float64(8*(c.Network.HeaderBytes+headerBytes))/c.Network.GbitPerS +
		float64(2*(tlpHeader+c.PCIe.FramingBytes+headerBytes))/c.PCIe.GbytePerS +
		c.Unit.PutCycles*1e3/c.Unit.ClockMHz + c.Memory.LatencyNS + c.Memory.CacheNS + c.CPU.DispatchNS
	switch c.NIC.Processing {
	case cluster.OnHost:
		ns += 2*c.NIC.KernelNS + c.CPU.InterruptNS
	case cluster.Programmable:
		ns += 2 * c.NIC.FirmwareNS
	default:
		ns += 2 * c.NIC.PacketNS
	}
	return cluster.Nanos(ns)
}
