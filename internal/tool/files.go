package tool

import (
	"cmp"
	"os"
	"path/filepath"
)

// WriteFiles puts files for a program to read in a scratch folder, by name. A
// user's files are written by package output.
func WriteFiles[T string | []byte](dir string, files map[string]T) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	return nil
}
