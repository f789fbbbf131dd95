package source

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
)

func design(changes map[string]string) map[string][]byte {
	texts := map[string]string{
		"files.f": "top.v\nsub/my block.sv\n", "top.v": "`include \"defs/a.txt\"", "sub/my block.sv": "`include \"near.vh\"",
		"defs/a.txt": "`include \"b.txt\"", "defs/b.txt": "", "sub/near.vh": "", "unlisted.v": "", "README.md": "",
	}
	maps.Copy(texts, changes)
	files := map[string][]byte{}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	return files
}

func read(t *testing.T, dir string, files map[string][]byte) *Set {
	t.Helper()
	s, err := Read(dir, files)
	require.NoError(t, err)
	return s
}

func TestDigestFollowsWhatACompilerReads(t *testing.T) {
	clean := read(t, "", design(nil)).Digest()
	for name, matters := range map[string]bool{"top.v": true, "defs/b.txt": true, "sub/near.vh": true, "unlisted.v": true, "README.md": false} {
		if changed := read(t, "", design(map[string]string{name: "edited"})).Digest() != clean; changed != matters {
			t.Errorf("editing %s changes the digest: %t", name, changed)
		}
	}
}

func TestFolderAndMemoryAgree(t *testing.T) {
	inMemory := read(t, "", design(nil))
	dir, err := inMemory.Folder(filepath.Join(t.TempDir(), "a b"))
	require.NoError(t, err)
	list := "\uFEFF// sources\r\n\r\n  ./top.v\t# the top\r\"sub/my block.sv\"\r\ntop.v"
	require.NoError(t, os.WriteFile(filepath.Join(dir, ListName), []byte(list), 0o666))
	onDisk := read(t, dir, nil)
	if onDisk.Digest() != inMemory.Digest() || onDisk.CheckUnchanged() != nil {
		t.Errorf("the folder has %q", onDisk.Files)
	}
	if err := os.Remove(filepath.Join(dir, "defs/b.txt")); err != nil || onDisk.CheckUnchanged() == nil {
		t.Errorf("a lost include goes unnoticed (%v)", err)
	}
}

func TestOptions(t *testing.T) {
	s := read(t, "", design(map[string]string{"files.f": "+incdir+sub+defs\n+define+A=1+B\ntop.v"}))
	if diff := cmp.Diff([][]string{{".", "sub", "defs"}, {"A=1", "B"}}, [][]string{s.IncludeDirs, s.Defines}); diff != "" {
		t.Error(diff)
	}
}

func TestBadLists(t *testing.T) {
	for list, want := range map[string]string{
		"top.v\n\ngone.v": "files.f:3: gone.v",
		"-f more.f":       `files.f:1: "-f more.f" is not a source file`,
		"// nothing":      "lists no source file",
	} {
		if _, err := Read("", design(map[string]string{"files.f": list})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", list, err, want)
		}
	}
}
