package docs

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A citation names a page of the architecture, as in §active-pages.
var citation = regexp.MustCompile(`§([a-z]+(?:-[a-z]+)*)`)

// cited returns the names that a text cites.
func cited(text string) (names []string) {
	for _, m := range citation.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

func TestEveryCitationIsAPage(t *testing.T) {
	pages, err := filepath.Glob("architecture/*.md")
	require.NoError(t, err)
	built := []string{"../.git", "../bin", "../build", "../dist"}
	err = filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(built, path):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.HasSuffix(path, ".zip"):
			return nil
		}
		for _, name := range cited(readText(t, path)) {
			if !slices.Contains(pages, "architecture/"+name+".md") {
				t.Errorf("%s cites §%s, but there is no docs/architecture/%[2]s.md", path, name)
			}
		}
		return nil
	})
	require.NoError(t, err)
}

func TestCitationsAreFound(t *testing.T) {
	got := cited("(§logs), §active-pages. §translation step 8, and not logs or §8")
	if want := []string{"logs", "active-pages", "translation"}; !slices.Equal(got, want) {
		t.Errorf("the citations are %q, want %q", got, want)
	}
}
