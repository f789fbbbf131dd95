package verif

import (
	"errors"
	"fmt"
	"maps"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// maxMisfits is how many files Admit names.
const maxMisfits = 10

// Choice is the parameters that a user asked for, and so that a verdict is about.
type Choice struct {
	Of     string         // what has them, for messages: "the RTL in my_rtl"
	Values vectors.Config // a case may choose the others
	// Open names those of Values that are only defaults, in whose place an older
	// vector takes the default of its own format.
	Open []string
}

// FixedChoice is the choice of a unit whose every parameter is settled.
func FixedChoice(of string, p spec.Params) Choice { return Choice{Of: of, Values: vectors.ConfigOf(p)} }

// AdmitOne makes a user's file follow the choice, or refuses it. A built-in case
// adapts to the parameters, or is skipped.
func (c Choice) AdmitOne(job Job) (Job, error) {
	file, err := job.Case()
	if err != nil || !file.FromUser {
		return job, nil
	}
	file, needs := file.Following(c.valuesFor(file))
	if job.test = (caseTest{Case: file}); len(needs) == 0 {
		return job, nil
	}
	has := vectors.Config{}
	for key := range needs {
		has[key] = c.Values[key]
	}
	return job, fmt.Errorf("%s %w than %s, which has %v: %s", job.Name, errUnfit, c.Of, has, file.Explain(needs))
}

// Admit is AdmitOne for each of jobs, in place.
func (c Choice) Admit(jobs []Job) error {
	var errs []error
	for i := range jobs {
		var err error
		if jobs[i], err = c.AdmitOne(jobs[i]); err != nil {
			errs = append(errs, err)
		}
	}
	if more := len(errs) - maxMisfits; more > 0 {
		errs = append(errs[:maxMisfits], fmt.Errorf("and so do %d more", more))
	}
	return errors.Join(errs...)
}

func (c Choice) valuesFor(file *vectors.Case) vectors.Config {
	values, older := maps.Clone(c.Values), file.OlderDefaults()
	for _, key := range c.Open {
		_, implied := older[key]
		if _, named := file.Config[key]; implied && !named {
			delete(values, key)
		}
	}
	return values
}
