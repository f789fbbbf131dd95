package report

import (
	"bytes"
	"embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/aakit/aakit/internal/version"
	"github.com/aakit/aakit/verif/coverage"
	"github.com/aakit/aakit/verif/regress"
)

//go:embed page
var pageFiles embed.FS

// page is what the templates show.
type page struct {
	*SignOff
	Parts   map[string]Part
	Order   []Part
	Plan    []section
	Cells   []cell
	Version string
	Written string
}

// cell is the cases of one parameter set and test.
type cell struct {
	Set, Test string
	Status    Status
	regress.Totals
	Cases []regress.Case
}

func cells(s *regress.Summary) (list []cell) {
	if s == nil {
		return nil
	}
	for _, c := range s.Cases {
		if n := len(list); n == 0 || list[n-1].Set != c.Set || list[n-1].Test != c.Test {
			list = append(list, cell{Set: c.Set, Test: c.Test})
		}
		last := &list[len(list)-1]
		last.Add(c)
		last.Cases = append(last.Cases, c)
	}
	for i, c := range list {
		list[i].Status = overall(c.Cases, caseStatus)
	}
	return list
}

// holes returns the holes of a measure that are waived, or those that are not.
func holes(m coverage.Measure, waived bool) []coverage.Hole {
	return slices.DeleteFunc(slices.Clone(m.Holes), func(h coverage.Hole) bool { return (h.Waiver != "") != waived })
}

// html returns the report as a page that needs no other file and has no script.
func (r *SignOff) html(now time.Time) ([]byte, error) {
	templates, err := template.New("page.html").Funcs(template.FuncMap{
		"n": grouped, "join": strings.Join, "holes": holes, "omitted": omitted,
		"passIf": passIf, "caseStatus": caseStatus, "proofStatus": proofStatus,
		"class": func(s Status) string { return strings.ReplaceAll(string(s), " ", "-") },
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return nil, err
	}
	p := page{SignOff: r, Parts: map[string]Part{}, Order: r.Parts(), Cells: cells(r.Regression),
		Version: version.Number, Written: now.UTC().Format("2006-01-02 15:04 UTC")}
	for _, part := range p.Order {
		p.Parts[part.Name] = part
	}
	if p.Plan, err = r.plan(); err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = templates.Execute(&b, p)
	return b.Bytes(), err
}
