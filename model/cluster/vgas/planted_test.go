package vgas_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
)

// plantedBugs are mistakes that the seeded tests must catch, as edits of the source.
var plantedBugs = []struct{ name, file, old, new string }{
	{"the node bits reach the unit", "session.go", "s.proc.Put(node, Addr(piece.Addr).Virtual(),", "s.proc.Put(node, piece.Addr,"},
	{"a late put is not forwarded", "server.go", "v.tell(p, pg, m)", "v.answerFences(p, v.late.close(m.Ticket)); return nil"},
	{"a late put is stored twice", "server.go", "	if m.Target == v.id() {", "	_ = pg.Write(p, int(m.Addr%PageSize), m.body)\n	if m.Target == v.id() {"},
	{"puts held during a move are dropped", "migrate.go", "		pg.leaving = false", "		pg.leaving, pg.parked = false, nil"},
	{"old news of a page is believed", "migrate.go", "at.Epoch <= v.places[addr].Epoch", "at.Epoch == 0"},
	{"a new home is announced before it has the page", "migrate.go", "	v.sendLater(p, int(m.Target), m)", "	v.sendLater(p, int(m.Target), m)\n	_ = v.learn(p, m.page(), place{m.Target, m.Place.Epoch + 1})"},
	{"a fence ignores forwarded puts", "fence.go", "return number <= f.last &&", "return false &&"},
	{"a fence does not wait for the handler", "fence.go", `c.wait(p, "a fence")`, "_ = c"},
	{"a fence overtakes puts", "session.go", "Network.Paths > 1", "Network.Paths < 0"},
	{"a put passes an earlier one to the same bytes", "session.go", "if s.unfenced.overlaps(all) {", "if len(data) > 0 && data[0] == 0 && s.unfenced.overlaps(all) {"},
	{"a get passes the session's own put", "session.go", "if s.unfenced.overlaps(all) {", "if len(data) > 0 && data[0] != 0 && s.unfenced.overlaps(all) {"},
	{"only the first page of a put is tracked", "scoreboard.go", "range all {", "range all[:min(1, len(all))] {"},
	{"a refused atomic is stored like a put", "server.go", "a.Kind == spec.KindPut", "a.Kind != spec.KindGet"},
	{"a signpost is taken for data", "get.go", "next, moved := readSignpost(reply)", "next, moved := 0, false"},
	{"a message reads without the right", "server.go", "pg.Rights(int(m.Domain)) >= paging.ReadOnly &&", ""},
	{"revocation misses former homes", "protect.go", "inParallel(p, pg.homes,", "inParallel(p, []uint16{v.id()},"},
	{"revocation does not wait for admitted puts", "protect.go", "v.fence(p, int(node))", ""},
	{"a page moves while its rights change", "protect.go", "pg.protecting = true", ""},
	{"a page is copied before it is redirected", "../paging/page.go", "	if err := pg.remap(p, swapped); err != nil {\n		return err\n	}\n	p.Load(pg.frame, pg.stored)",
		"	p.Load(pg.frame, pg.stored)\n	if err := pg.remap(p, swapped); err != nil {\n		return err\n	}"},
	{"a frame is mapped before it is filled", "../paging/page.go", "	p.Store(pg.frame, padded(content))", "	_ = pg.remap(p, resident)\n	p.Store(pg.frame, padded(content))"},
	{"a frame is not scrubbed", "../paging/page.go", "p.Store(pg.frame, padded(content))", "p.Store(pg.frame, content)"},
	{"eviction remaps only the owner's domain", "../paging/rights.go", "	for _, grant := range pg.grants {", "	for _, grant := range pg.grants[:1] {"},
	{"a missing read-only page takes puts", "../paging/rights.go", "ReadOnly: cluster.Ask,", "ReadOnly: cluster.Ask | cluster.Redirect,"},
	{"an answer waits for the server's lock", "server.go", "			v.answered(m)", "			v.lock.Lock(p)\n			v.answered(m)\n			v.lock.Unlock()"},
	{"a remap is not invalidated", "../../host/mapping.go", "return d.Invalidate(m.IOVA, m.Size)", "return nil"},
	{"an unmap is not invalidated", "../../host/mapping.go", "return d.Invalidate(iova, size)", "return nil"},
}

// Short of a long test, this only checks that the edits still apply.
func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			source, err := os.ReadFile(bug.file)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), bug.old), "times that %s has %q", bug.file, bug.old)
			if !longtest.Wanted() {
				return
			}
			out := runSeededTests(t, bug.file, strings.Replace(string(source), bug.old, bug.new, 1))
			require.Contains(t, out, "--- FAIL: ", "no test caught it")
			t.Logf("%.400s", out)
		})
	}
}

// runSeededTests builds the package with another text for one file, which stays as it is.
func runSeededTests(t *testing.T, file, text string) string {
	dir := t.TempDir()
	changed, overlay := filepath.Join(dir, "changed.go"), filepath.Join(dir, "overlay.json")
	config, _ := json.Marshal(map[string]any{"Replace": map[string]string{file: changed}}) // strings always marshal
	require.NoError(t, os.WriteFile(changed, []byte(text), 0o666))
	require.NoError(t, os.WriteFile(overlay, config, 0o666))
	out, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-failfast", "-timeout=1m", "-run=^TestRandom|^TestRevocation|^TestAtomicsThatFight|^TestDataThat", ".").CombinedOutput()
	return string(out) // a failure is what is wanted
}
