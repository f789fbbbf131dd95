// Package translate asks the model or the RTL where single accesses go, given
// only the words of the tables.
package translate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aakit/aakit/explore/internal/image"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/spec"
)

const (
	maxFileBytes = 256 << 20
	maxErrors    = 10
)

// Case is one access through one set of tables, with Active Access off.
type Case struct {
	Name   string
	Params spec.Params
	Root   uint64            // the value of RTADDR
	Memory map[uint64]uint64 // 64-bit words by address; the rest is zero
	Device spec.SID
	IOVA   uint64
	Write  bool
}

// row is a line of a file of cases. A nil field is absent.
type row struct {
	Name     string            `json:"name"`
	HAW      *int              `json:"haw"`
	IOVABits *int              `json:"iova_bits"`
	RTAddr   *string           `json:"rtaddr"`
	Mem      map[string]string `json:"mem"`
	SID      *string           `json:"sid"`
	IOVA     *string           `json:"iova"`
	Access   *string           `json:"access"`
	Expect   any               `json:"expect"` // not used
}

// Read reads one case from each line that is not blank. Parameters that a line
// does not give come from base. Errors are placed in file, several at a time.
func Read(file string, r io.Reader, base spec.Params) ([]Case, error) {
	text, err := input.ReadAll(file, r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	var cases []Case
	var errs []error
	number := 0
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c := Case{Name: fmt.Sprintf("line %d", number), Params: base}
		if err := c.parse(line); err != nil {
			errs = append(errs, input.Errorf(file, number, "%w", err))
		}
		if len(errs) == maxErrors {
			errs = append(errs, input.Errorf(file, 0, "stopped after %d errors", maxErrors))
			break
		}
		cases = append(cases, c)
	}
	if cases == nil {
		errs = append(errs, input.Errorf(file, 0, "there is no case in the file"))
	}
	return cases, errors.Join(errs...)
}

func (c *Case) parse(line []byte) (err error) {
	var r row
	if _, err := input.DecodeJSON(line, &r); err != nil {
		return fmt.Errorf("expected one case a line, as a JSON object: %w", err)
	}
	if r.RTAddr == nil || r.SID == nil || r.IOVA == nil || r.Access == nil {
		return errors.New("a case needs rtaddr, sid, iova and access")
	}
	c.Name = cmp.Or(r.Name, c.Name)
	if err := (image.Settings{HAW: r.HAW, IOVABits: r.IOVABits}).SetWidths(&c.Params); err != nil {
		return err
	}
	if c.Root, err = input.Hex("rtaddr", *r.RTAddr); err != nil {
		return err
	}
	if c.IOVA, err = input.Hex("iova", *r.IOVA); err != nil {
		return err
	}
	if c.Device, err = spec.ParseSID(*r.SID); err != nil {
		return fmt.Errorf("sid: %w", err)
	}
	access := strings.ToLower(strings.TrimSpace(*r.Access))
	if c.Write = access == "write"; !c.Write && access != "read" {
		return fmt.Errorf(`access is %.40q, but must be "read" or "write"`, *r.Access)
	}
	c.Memory, err = image.Words(r.Mem)
	return err
}
