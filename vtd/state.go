package vtd

import (
	"bytes"
	"encoding/gob"
	"errors"

	"github.com/aakit/aakit/spec"
)

// MarshalBinary encodes the registers, the caches and what the stale-entry
// check knows. The encoding is private to this version of the package.
func (u *Unit) MarshalBinary() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(&u.state)
	return b.Bytes(), err
}

// UnmarshalBinary takes the state of a unit with the same parameters and Policy.
// After an error the unit is as it was.
func (u *Unit) UnmarshalBinary(data []byte) error {
	var s state
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return err
	}
	if s.shape() != u.state.shape() {
		return errors.New("the state is of a unit with other caches, another replacement policy or other fault records")
	}
	if u.options.OnStale == nil {
		s.Shadow = shadow{}
	}
	s.upgrade()
	u.state = s
	return nil
}

// upgrade derives what a state of release 0.1 lacks. It leaves a later one as it is.
func (s *state) upgrade() {
	widen := func(ctx *context, entry Entry) {
		if ctx.Top == 0 {
			ctx.Through = throughBits(entry.Value[1])
		}
	}
	for i := range s.Contexts.Lines {
		if l := &s.Contexts.Lines[i]; l.Valid {
			widen(&l.Context, l.Entry)
		}
	}
	for _, versions := range s.Shadow.Contexts {
		for i := range versions {
			widen(&versions[i].Value, versions[i].Path[pathContext])
		}
	}
	s.Faults.Event.Data &= uint32(spec.EventData.Mask())
	s.Queue.Event.Data &= uint32(spec.EventData.Mask())
}

// shape is what the parameters and options fix of a state.
func (s *state) shape() [7]int {
	return [...]int{
		len(s.Faults.Records), len(s.Contexts.Lines),
		s.Small.slots(), s.Small.Ways, int(s.Small.Policy), s.Large.slots(), s.Upper.slots(),
	}
}
