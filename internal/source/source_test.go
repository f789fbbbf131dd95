package source

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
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
		changed := read(t, "", design(map[string]string{name: "edited"})).Digest() != clean
		assert.Equal(t, matters, changed, "whether editing %s changes the digest", name)
	}
}

func TestFolderAndMemoryAgree(t *testing.T) {
	inMemory := read(t, "", design(nil))
	dir, err := inMemory.Folder(filepath.Join(t.TempDir(), "a b"))
	require.NoError(t, err)
	list := "\uFEFF// sources\r\n\r\n  ./top.v\t# the top\r\"sub/my block.sv\"\r\ntop.v"
	require.NoError(t, os.WriteFile(filepath.Join(dir, ListName), []byte(list), 0o666))
	onDisk := read(t, dir, nil)
	assert.Equal(t, inMemory.Digest(), onDisk.Digest(), "the folder has %q", onDisk.Files)
	assert.NoError(t, onDisk.CheckUnchanged())
	require.NoError(t, os.Remove(filepath.Join(dir, "defs/b.txt")))
	assert.Error(t, onDisk.CheckUnchanged(), "a lost include goes unnoticed")
}

func TestOptions(t *testing.T) {
	s := read(t, "", design(map[string]string{"files.f": "+incdir+sub+defs\n+define+A=1+B\ntop.v"}))
	assert.Equal(t, []string{".", "sub", "defs"}, s.IncludeDirs)
	assert.Equal(t, []string{"A=1", "B"}, s.Defines)
}

func TestBadLists(t *testing.T) {
	for list, want := range map[string]string{
		"top.v\n\ngone.v": "files.f:3: gone.v",
		"-f more.f":       `files.f:1: "-f more.f" is not a source file`,
		"// nothing":      "lists no source file",
	} {
		_, err := Read("", design(map[string]string{"files.f": list}))
		assert.ErrorContains(t, err, want, list)
	}
}
