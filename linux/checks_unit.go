package linux

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/aakit/aakit/linux/remote"
	"github.com/aakit/aakit/spec"
)

// unitChecks are those of the unit as a plain IOMMU, under Linux's own drivers. Their programs are in guest.
func unitChecks() []Check {
	return []Check{
		{Name: "bad-dma", Script: "check-bad-dma", Remote: onEachOffer(reachUnmapped)},
		{Name: "disk-passthrough", Modules: diskModules, Script: "check-disk identity"},
		{Name: "disk-strict", Modules: diskModules, Script: "check-disk DMA"},
		{Name: "disk-lazy", Modules: diskModules, Script: "check-disk DMA-FQ"},
		{Name: "remapping", Modules: diskModules, Unfit: needsRemapping, Script: `
			logged "DMAR-IR: Enabled IRQ remapping" || fail "Linux did not turn remapping on"
			start_disk
			head -c 4096 /dev/nvme0n1 >/dev/null
			grep "[1-9][0-9]* *IR-PCI-MSI.* nvme0q0" /proc/interrupts || fail "the disk has had no remapped interrupt"`},
		{Name: "vfio", Modules: []string{"vfio_pci", "vfio_iommu_type1"}, Unfit: needsRemapping, Script: "check-vfio", Remote: reachVFIO},
		{Name: "forged-interrupt", Modules: diskModules, Unfit: needsRemapping, Script: "check-forged-interrupt", Remote: onEachOffer(forgeInterrupt)},
		{Name: "scalable-mode", Unfit: needsPASIDs, Script: fmt.Sprintf(
			`[ $(($(peek_unit %#x) >> %d & 3)) = %d ] || fail "Linux did not choose scalable mode"`, spec.RegRTADDR, spec.RtaddrTTM.Lo(), spec.TTMScalable)},
	}
}

func needsRemapping(p spec.Params) string {
	if p.Remaps() {
		return ""
	}
	return "it needs interrupt_remapping = 1"
}

func needsPASIDs(p spec.Params) string {
	if p.Scalable() {
		return ""
	}
	return "it needs pasid_bits above 0"
}

// onEachOffer returns the side that acts on each address that the guest sends, and then answers.
func onEachOffer(act func(r *remote.Remote, iova uint64) error) remote.Side {
	return func(r *remote.Remote) error {
		for {
			if err := serveOffer(r, act); errors.Is(err, remote.ErrEnded) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}
}

func serveOffer(r *remote.Remote, act func(r *remote.Remote, iova uint64) error) error {
	offer, err := r.Receive()
	if err != nil {
		return err
	}
	if err := act(r, offer.IOVA); err != nil {
		return err
	}
	return r.Send(remote.Message{Port: offer.Port})
}

var greeting = []byte("hello from afar")

func reachUnmapped(r *remote.Remote, iova uint64) error {
	return cmp.Or(r.Put(iova, greeting), wantRefused(r, iova+spec.PageSize))
}

func wantRefused(r *remote.Remote, iova uint64) error {
	reply, err := r.Get(iova, len(greeting))
	if err == nil && reply.Status != spec.StatusUR {
		err = fmt.Errorf("a get at %#x, which Linux has not mapped or has unmapped and invalidated, was answered with %v and not UR", iova, reply.Status)
	}
	return err
}

// reachVFIO uses a page twice: while it is mapped, which has the unit cache it, and afterwards.
func reachVFIO(r *remote.Remote) error {
	err := serveOffer(r, func(r *remote.Remote, iova uint64) error {
		if err := r.Put(iova, greeting); err != nil {
			return err
		}
		reply, err := r.Get(iova, len(greeting))
		if err == nil && !bytes.Equal(reply.Data, greeting) {
			err = fmt.Errorf("a get of what was just put was answered with %v and %q", reply.Status, reply.Data)
		}
		return err
	})
	if err != nil {
		return err
	}
	return serveOffer(r, func(r *remote.Remote, iova uint64) error { return cmp.Or(r.Put(iova, greeting), wantRefused(r, iova)) })
}

func forgeInterrupt(r *remote.Remote, addr uint64) error { return r.Put(addr, make([]byte, 4)) }
