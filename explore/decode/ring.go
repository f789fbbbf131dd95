package decode

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// Counters are a log's HEAD and TAIL.
type Counters struct{ Head, Tail uint32 }

// Ring decodes the records in a dump, which is binary or any hex that Text
// reads. With counters, the dump must be a whole ring, and the records are the
// unconsumed ones. Without, they are all that are intact, as they lie.
func Ring(name string, dump []byte, counters *Counters) (Found, error) {
	data, err := ringBytes(name, dump)
	if err != nil {
		return Found{}, err
	}
	isWhole := bits.OnesCount(uint(len(data))) == 1 && len(data) >= 1<<spec.MinLogSize
	if counters == nil {
		return intactRecords(name, data, isWhole)
	}
	if !isWhole {
		return Found{}, input.Errorf(name, 0, "HEAD and TAIL need a whole ring, a power of two from 8 KiB, and this has %d bytes", len(data))
	}
	var found Found
	for ring := (host.Ring{Memory: memory(data), Size: uint32(len(data)), Head: counters.Head}); ring.Head != counters.Tail; {
		offset := ring.Addr(ring.Head)
		r, err := ring.Next(counters.Tail)
		if err != nil {
			return Found{}, &input.Error{File: name, Err: err}
		}
		found.Items = append(found.Items, recordItem(r, offset))
	}
	return found, nil
}

// ringBytes tells binary from hex by the zeros that every record has.
func ringBytes(name string, dump []byte) (data []byte, err error) {
	text, err := input.ReadAll(name, bytes.NewReader(dump), 2*MaxBytes)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return dump, err
	}
	chunks, mixed := newPaste(name, text).chunks()
	if mixed {
		return nil, input.Errorf(name, 0, "expected records as binary or as hex, and found other text")
	}
	for _, c := range chunks {
		if c.err != nil {
			return nil, input.Errorf(name, c.line, "%w", c.err)
		}
		data = append(data, c.data...)
	}
	return data, nil
}

type memory []byte

func (m memory) ReadMem(addr uint64, data []byte) error {
	copy(data, m[addr:])
	return nil
}

func intactRecords(name string, data []byte, wraps bool) (found Found, err error) {
	size := len(data)
	if wraps {
		data = slices.Concat(data, data[:1<<spec.MinLogSize])
	}
	var r host.Record
	var firstErr error
	stray := 0
	for offset := 0; offset < size; {
		err := r.Parse(data[offset:])
		if err == nil {
			found.Items = append(found.Items, recordItem(&r, uint64(offset)))
			offset += r.Size()
			continue
		}
		if block := data[offset:min(size, offset+spec.RecordAlign)]; len(bytes.Trim(block, "\x00")) > 0 {
			if stray += len(block); firstErr == nil {
				firstErr = fmt.Errorf("at offset %#x, %w", offset, err)
			}
		}
		offset += spec.RecordAlign
	}
	switch {
	case found.Items == nil && firstErr != nil:
		return found, input.Errorf(name, 0, "found no record: %w", firstErr)
	case found.Items == nil:
		found.Skipped = []string{name + ": the ring is empty"}
	case firstErr != nil:
		found.Skipped = []string{fmt.Sprintf("%s: %d bytes start no record, as happens once a ring has wrapped: %v", name, stray, firstErr)}
	}
	return found, nil
}

func recordItem(r *host.Record, offset uint64) Item {
	fields := explain.RecordFields(r)
	fields.Add("offset", explain.Hex(offset))
	return Item{kind: "REC", summary: fmt.Sprintf("record %d: %s", r.Seq, explain.RecordedRequest(r)), fields: fields}
}
