// Command docgen fills in the generated parts of the manual. In each page of
// the folders within the one that it is given, it replaces whatever stands between
//
//	<!-- generated: NAME -->
//	<!-- end -->
//
// with the table of that name.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/rtlgen/internal/emit"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: docgen FOLDER")
	}
	stale, err := stalePages(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range stale {
		if err := output.WriteFile(output.WithForce(context.Background(), true), path, text); err != nil {
			log.Fatal(err)
		}
	}
}

// stalePages returns the new text of each page that needs one, by path.
func stalePages(dir string) (map[string][]byte, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.md"))
	if err != nil || paths == nil {
		return nil, fmt.Errorf("%s has no pages", dir)
	}
	stale, tables := map[string][]byte{}, emit.Tables()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		filled, err := fill(path, text, tables)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(text, filled) {
			stale[path] = filled
		}
	}
	return stale, nil
}

var opening = regexp.MustCompile(`^<!-- generated: (.*) -->\n`)

const closing = "<!-- end -->\n"

func fill(path string, text []byte, tables map[string][]byte) (out []byte, _ error) {
	number, opened := 0, 0
	for line := range bytes.Lines(text) {
		number++
		switch marker := opening.FindSubmatch(line); {
		case marker != nil && opened != 0:
			return nil, input.Errorf(path, opened, "the table has no end marker")
		case marker != nil:
			table, ok := tables[string(marker[1])]
			if !ok {
				return nil, input.Errorf(path, number, "there is no table %q", marker[1])
			}
			out, opened = fmt.Appendf(out, "%s\n%s\n", line, table), number
		case opened == 0 || string(line) == closing:
			out, opened = append(out, line...), 0
		}
	}
	if opened != 0 {
		return nil, input.Errorf(path, opened, "the table has no end marker")
	}
	return out, nil
}
