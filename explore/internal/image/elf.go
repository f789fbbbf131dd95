package image

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	maxSegments = 1 << 22
	// manySegments is PN_XNUM: a count in the file's header which says that the first section's header has the real one.
	manySegments = 0xFFFF
)

func (m *Image) loadELF(fileSize uint64) error {
	loads, err := readLoads(io.NewSectionReader(m.file, 0, int64(fileSize)))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the ELF file is damaged or cut short: its headers run past its end")
	} else if err != nil {
		return err
	}
	slices.SortFunc(loads, func(a, b segment) int { return cmp.Compare(a.addr, b.addr) })
	switch {
	case len(loads) == 0:
		return errors.New("the ELF file holds no memory; " + howToDump)
	case loads[len(loads)-1].addr == 0 && slices.ContainsFunc(loads, func(s segment) bool { return s.offset != loads[0].offset }):
		return errors.New("this is the core of a process, which has no physical addresses; " + howToDump)
	}
	var end uint64
	for _, s := range loads {
		if s.offset > fileSize || s.size > fileSize-s.offset {
			return fmt.Errorf("the dump is cut short: the memory at %#x runs past the file's %d bytes", s.addr, fileSize)
		}
		// A dump made with paging lists memory once for each virtual mapping of it.
		if from := max(end, s.addr); from < s.addr+s.size {
			end = s.addr + s.size
			m.segments = append(m.segments, segment{from, end - from, s.offset + from - s.addr})
		}
	}
	if m.segments == nil {
		return errors.New("the ELF file gives its memory no physical address")
	}
	return nil
}

// readLoads returns the segments of a core that hold memory. elf.NewFile does
// not serve, as it takes manySegments for the count.
func readLoads(file *io.SectionReader) (loads []segment, err error) {
	var ident [elf.EI_NIDENT]byte
	if _, err := file.ReadAt(ident[:], 0); err != nil {
		return nil, err
	}
	core := coreFile{file, binary.LittleEndian, elf.Class(ident[elf.EI_CLASS])}
	if elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		core.order = binary.BigEndian
	}
	h, err := core.header()
	if err != nil {
		return nil, err
	}
	if kind := elf.Type(h.Type); kind != elf.ET_CORE {
		return nil, fmt.Errorf("this ELF file is no memory dump: its type is %v", kind)
	}
	count, err := core.count(h)
	if err != nil {
		return nil, err
	}
	if count > maxSegments {
		return nil, fmt.Errorf("the ELF file has %d segments, more than the limit of %d; dump it without paging", count, maxSegments)
	}
	table, entry := bufio.NewReader(core.from(h.Phoff)), make([]byte, h.Phentsize)
	for range count {
		if _, err := io.ReadFull(table, entry); err != nil {
			return nil, err
		}
		p, err := core.program(entry)
		if err != nil {
			return nil, fmt.Errorf("the ELF file is damaged: a segment's header has only %d bytes", len(entry))
		}
		if elf.ProgType(p.Type) == elf.PT_LOAD && p.Filesz != 0 {
			loads = append(loads, segment{p.Paddr, p.Filesz, p.Off})
		}
	}
	return loads, nil
}

// coreFile reads the headers of either class of ELF file as those of 64 bits.
type coreFile struct {
	file  *io.SectionReader
	order binary.ByteOrder
	class elf.Class
}

func (c coreFile) from(offset uint64) io.Reader {
	start := int64(min(offset, uint64(c.file.Size())))
	return io.NewSectionReader(c.file, start, c.file.Size()-start)
}

func (c coreFile) header() (h elf.Header64, err error) {
	switch c.class {
	case elf.ELFCLASS64:
		err = binary.Read(c.from(0), c.order, &h)
	case elf.ELFCLASS32:
		var s elf.Header32
		err = binary.Read(c.from(0), c.order, &s)
		h = elf.Header64{Type: s.Type, Phoff: uint64(s.Phoff), Shoff: uint64(s.Shoff), Phentsize: s.Phentsize, Phnum: s.Phnum}
	default:
		err = fmt.Errorf("the ELF file is damaged: its class is %d", c.class)
	}
	return h, err
}

// count returns the number of segments.
func (c coreFile) count(h elf.Header64) (uint32, error) {
	switch {
	case h.Phnum != manySegments:
		return uint32(h.Phnum), nil
	case h.Shoff == 0:
		return 0, errors.New("the ELF file is damaged: it lacks the section header that counts its segments")
	case c.class == elf.ELFCLASS32:
		var s elf.Section32
		err := binary.Read(c.from(h.Shoff), c.order, &s)
		return s.Info, err
	}
	var s elf.Section64
	err := binary.Read(c.from(h.Shoff), c.order, &s)
	return s.Info, err
}

func (c coreFile) program(entry []byte) (p elf.Prog64, err error) {
	if c.class == elf.ELFCLASS64 {
		_, err = binary.Decode(entry, c.order, &p)
		return p, err
	}
	var s elf.Prog32
	_, err = binary.Decode(entry, c.order, &s)
	return elf.Prog64{Type: s.Type, Off: uint64(s.Off), Paddr: uint64(s.Paddr), Filesz: uint64(s.Filesz)}, err
}
