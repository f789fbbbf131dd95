package tool

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// probeBytes is more than the unused end of a file's last block.
const probeBytes = 64 << 10

// CheckRoom reports that a file which a program has just written, at path or
// below it, may be cut short. Verilator, Icarus and Yosys ignore a failed write,
// so it tries whether the largest file could have grown.
func CheckRoom(path string) error {
	largest, size := "", int64(-1)
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error { // a missing file is the caller's to report
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.Size() > size {
				largest, size = name, info.Size()
			}
		}
		return nil
	})
	if largest == "" {
		return nil
	}
	f, err := os.OpenFile(largest, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, probeBytes))
	if err := cmp.Or(err, f.Truncate(size), f.Close()); err != nil {
		return fmt.Errorf("%w: %w", ErrCutFile, err)
	}
	return nil
}
