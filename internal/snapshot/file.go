package snapshot

import (
	"bufio"
	"compress/gzip"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"

	"github.com/aakit/aakit/internal/sparse"
)

// A file is this line and then a gzip stream, whose checksum catches damage, of
// JSON values: the State, and each of its pages. Version 1 has gob values.
const (
	header  = "aakit-model-state %d\n"
	version = 2
)

// Encode writes s and the pages of memory.
func Encode(w io.Writer, s State, memory *sparse.Memory) error {
	for addr := range memory.Pages() {
		s.Pages = append(s.Pages, addr)
	}
	if _, err := fmt.Fprintf(w, header, version); err != nil {
		return err
	}
	zip, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only on a bad level
	values := json.NewEncoder(zip)
	if err := values.Encode(&s); err != nil {
		return err
	}
	for _, addr := range s.Pages {
		if err := values.Encode(memory.Peek(addr)[:]); err != nil {
			return err
		}
	}
	return zip.Close()
}

// Decode reads a file of any version to its end.
func Decode(r io.Reader) (*State, *sparse.Memory, error) {
	buffered, saved := bufio.NewReader(r), 0
	if _, err := fmt.Fscanf(buffered, header, &saved); err != nil {
		return nil, nil, fmt.Errorf("not a saved state of the model: %w", err)
	}
	if saved < 1 || saved > version {
		return nil, nil, fmt.Errorf("the saved state has version %d, and this model reads versions 1 to %d", saved, version)
	}
	s, memory := new(State), new(sparse.Memory)
	if err := decodeValues(buffered, saved, s, memory); err != nil {
		return nil, nil, fmt.Errorf("the saved state is damaged: %w", err)
	}
	return s, memory, nil
}

func decodeValues(r io.Reader, saved int, s *State, memory *sparse.Memory) error {
	zip, err := gzip.NewReader(r)
	if err != nil {
		return err
	}
	unzipped := bufio.NewReader(zip)
	decode := json.NewDecoder(unzipped).Decode
	if saved == 1 {
		decode = gob.NewDecoder(unzipped).Decode
		err = decodeVersion1(decode, s)
	} else {
		err = decode(s)
	}
	var page []byte
	for i := 0; i < len(s.Pages) && err == nil; i++ {
		if err = decode(&page); err == nil {
			memory.Write(s.Pages[i], page)
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, unzipped) // the checksum is checked at the end
	}
	return err
}
