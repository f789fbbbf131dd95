package prove

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualNamesEveryProof(t *testing.T) {
	page, err := os.ReadFile("../../docs/develop/proofs.md")
	require.NoError(t, err)
	_, claims, _ := strings.Cut(string(page), "## The claims")
	for _, p := range Proofs() {
		assert.Contains(t, claims, "`"+p.Name+"`", "no claim of docs/develop/proofs.md rests on it")
	}
}
