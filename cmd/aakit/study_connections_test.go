package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheConnectionsStudyLeavesOutAllToAllOnLargeClusters(t *testing.T) {
	dir := t.TempDir()
	printed := aakit(t, "", "study", "connections", "--nodes", "3,257", "--ops", "1", "--variant", "Static", "-o", dir).want(t, exitOK).stdout
	assert.Contains(t, printed, "above 256 nodes all-to-all is left out")
	table := filepath.Join(dir, "connections.csv")
	wantInFile(t, table, "scheme,pattern,nodes,connections_per_process,most_connections,memory_mb,connection_mb,buffer_mb,datagram_mb,",
		"static,stencil,257,256,256,70.06,20,50,0.0625,", "static,collective,257,256,", "static,all-to-all,3,2,")
	assert.NotContains(t, textOf(t, table), "static,all-to-all,257,")
	wantInFile(t, filepath.Join(dir, "connections.svg"), ">static</text>")
}

func TestTheConnectionsStudyIsTheSameWithANodeOnTheRTL(t *testing.T) {
	sameOnTheRTL(t, "1", "connections", "--nodes", "2", "--ops", "1", "--variant", "partial-cm")
}
