package prove

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualNamesEveryProof(t *testing.T) {
	page, err := os.ReadFile("../../docs/develop/proofs.md")
	if err != nil {
		t.Fatal(err)
	}
	_, claims, _ := strings.Cut(string(page), "## The claims")
	for _, p := range Proofs() {
		if !strings.Contains(claims, "`"+p.Name+"`") {
			t.Errorf("no claim of docs/develop/proofs.md rests on %s", p.Name)
		}
	}
}
