package docs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*\S)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	seen := map[string]int{}
	for _, m := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		plain := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
		name := plain
		if seen[plain] > 0 {
			name = fmt.Sprintf("%s-%d", plain, seen[plain])
		}
		seen[plain]++
		names = append(names, name)
	}
	return names
}

// brokenLinks returns the relative links of a page that lead to no file or no heading.
func brokenLinks(t *testing.T, path string) (broken []string) {
	prose := inlineCode.ReplaceAllString(fencedCode.ReplaceAllString(readText(t, path), ""), "")
	for _, m := range link.FindAllStringSubmatch(prose, -1) {
		file, anchor, hasAnchor := strings.Cut(m[1], "#")
		if strings.Contains(file, ":") {
			continue
		}
		target := path
		if file != "" {
			target = filepath.Join(filepath.Dir(path), file)
		}
		_, err := os.Stat(target)
		if errors.Is(err, fs.ErrNotExist) || hasAnchor && !slices.Contains(anchors(readText(t, target)), anchor) {
			broken = append(broken, m[1])
		}
	}
	return broken
}

func TestEveryLinkResolves(t *testing.T) {
	for _, pattern := range []string{"../*.md", "*.md", "*/*.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, page := range pages {
			for _, target := range brokenLinks(t, page) {
				t.Errorf("%s: the link to %s leads nowhere", page, target)
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	text := "# 1. `Step`: a start\n## Twice\n## Twice\n```sh\n# comment [a](code.md)\n```\n" +
		"[a](#1-step-a-start) [b](page.md#twice-1) [c](https://example.com/#x) `f[i](x)`\n" +
		"[d](#comment) ![e](gone.svg) [f](page.md#twice-2)\n"
	require.NoError(t, os.WriteFile(page, []byte(text), 0o666))
	if got, want := brokenLinks(t, page), []string{"#comment", "gone.svg", "page.md#twice-2"}; !slices.Equal(got, want) {
		t.Errorf("the broken links are %q, want %q", got, want)
	}
}
