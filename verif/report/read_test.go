package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif/prove"
	"github.com/aakit/aakit/verif/regress"
)

func save(t *testing.T, name string, text []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, text, 0o666))
	return file
}

func TestReadRefusesResultsThatDoNotBelongTogether(t *testing.T) {
	asFile := func(name string, part any) string {
		text, err := json.Marshal(part)
		require.NoError(t, err)
		return save(t, name, text)
	}
	for want, spoil := range map[string]func(*SignOff){
		"": func(*SignOff) {},
		"c.json: these results are not of the same RTL": func(r *SignOff) { r.Coverage.Origin = "edited" },
		"m.json: these results are not of the same RTL": func(r *SignOff) { r.Mutants.Origin = "edited" },
		"p.json: these results are not of the same RTL": func(r *SignOff) { r.Proofs.Origin = "edited" },
		`as the set "mine"`: func(r *SignOff) {
			r.Regression.Sets = append(r.Regression.Sets, regress.Set{Name: "mine", Origin: "edited"})
		},
		"have no origin":           func(r *SignOff) { r.Proofs.Origin = "" },
		"not those of its cases":   func(r *SignOff) { r.Regression.RandomRequests++ },
		"do not fit its holes":     func(r *SignOff) { r.Coverage.Line.Total++ },
		"not those of its mutants": func(r *SignOff) { r.Mutants.Killed++ },
		`"ring" does not fit`:      func(r *SignOff) { r.Proofs.Results[0].Checks = r.Proofs.Results[0].Checks[1:] },
		`"writer" does not fit`:    func(r *SignOff) { r.Proofs.Results[1].Status = prove.Failed },
	} {
		r := perfect(t)
		spoil(r)
		got, err := Read(Files{asFile("r.json", r.Regression), asFile("c.json", r.Coverage), asFile("m.json", r.Mutants), asFile("p.json", r.Proofs)})
		if want == "" && (err != nil || got.Status() != Pass) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadRefusesWhatHoldsNoResults(t *testing.T) {
	for text, want := range map[string]string{
		"": "it is empty", "{": "cut short", "{}}": "more follows", "{}": "it l", "null": "it l", `{"ORIGIN": "a"}`: `unknown key "ORIGIN"`,
	} {
		file := save(t, "x.json", []byte(text))
		if _, err := Read(Files{file, file, file, file}); err == nil || strings.Count(err.Error(), want) != 4 {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestReadRefusesARepeatedKey(t *testing.T) {
	text, err := json.Marshal(perfect(t).Proofs)
	require.NoError(t, err)
	twice := strings.Replace(string(text), `"status":`, `"status":"failed","status":`, 1)
	_, err = Read(Files{Proofs: save(t, "p.json", []byte(twice))})
	assert.ErrorContains(t, err, "is given twice")
}
