package regmap

// reader is a unit whose registers can be read.
type reader interface {
	ReadReg(offset uint32, size int) (uint64, error)
}

// Snapshot follows the values of the registers in a Watch.
type Snapshot struct {
	unit   reader
	watch  *Watch
	values map[uint32]uint64 // a log's registers reset to 0, so they may join later
}

// NewSnapshot reads the registers of a unit that is fresh from reset.
func NewSnapshot(unit reader, watch *Watch) (*Snapshot, error) {
	s := &Snapshot{unit, watch, map[uint32]uint64{}}
	return s, s.Update(func(Register, uint64, uint64) error { return nil })
}

// Value returns what the register at offset read at the last Update.
func (s *Snapshot) Value(offset uint32) uint64 { return s.values[offset] }

// Update reads the registers again, and reports those that changed, in the watch's order.
func (s *Snapshot) Update(changed func(r Register, old, now uint64) error) error {
	for _, r := range s.watch.Registers {
		now, err := s.unit.ReadReg(r.Offset, r.Size())
		if old := s.values[r.Offset]; err == nil && now != old {
			s.values[r.Offset] = now
			err = changed(r, old, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
