package vectors

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aakit/aakit/spec"
)

// Case is a test that can be run any number of times: a vector, a compiled
// scenario or a generated run.
type Case struct {
	Name   string
	File   string // what the steps' lines refer to; empty for a generated case
	Config Config
	// Pinned says that the steps are right only if the parameters that software
	// can see, and that Config does not name, have their defaults. A vector with
	// expectations is pinned. A case that adapts to its parameters is not.
	Pinned bool
	// FirstDefaults says that the defaults of the parameters that software can
	// see are spec.FirstDefaults, as for a vector of format 1 or 2.
	FirstDefaults bool
	// FromUser says that a user named the case's file, or its folder. Such a case
	// is never skipped, and is held to the limits on size.
	FromUser bool
	// Race says that the host does not wait for the unit to be quiet, so that the
	// case has many right outcomes. See docs/guides/verify.md.
	Race bool
	// Timing, if set, is the only one that the case runs with on RTL.
	Timing *Timing
	// Steps hands the steps to emit, in order. For the same parameters it must
	// give the same steps every time, also when called from several goroutines.
	// An *Unmet error is a failed check; any other is bad input.
	Steps func(p spec.Params, emit Sink) error
}

// Config holds the parameters that a case needs, by key.
type Config map[string]int

// ConfigOf returns every parameter of p.
func ConfigOf(p spec.Params) Config {
	config := Config{}
	for _, d := range spec.ParamDecls() {
		config[d.Key] = d.Get(p)
	}
	return config
}

// String lists the settings as key=value words.
func (c Config) String() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(c)) {
		words = append(words, fmt.Sprintf("%s=%d", key, c[key]))
	}
	return strings.Join(words, " ")
}

// OlderDefaults returns the case's defaults where they are not today's.
func (c *Case) OlderDefaults() Config {
	config, first := Config{}, spec.FirstDefaults()
	for _, d := range spec.ParamDecls() {
		if c.FirstDefaults && d.Visible && d.Get(first) != d.Default {
			config[d.Key] = d.Get(first)
		}
	}
	return config
}

// fixed returns the settings without which the case is not itself.
func (c *Case) fixed() Config {
	config := Config{}
	if c.Pinned {
		for _, d := range spec.ParamDecls() {
			if d.Visible {
				config[d.Key] = d.Default
			}
		}
		maps.Copy(config, c.OlderDefaults())
	}
	maps.Copy(config, c.Config)
	return config
}

// Params returns the parameters that the case runs with when the user chose
// base. A parameter that has its default in base takes the case's own default.
func (c *Case) Params(base spec.Params) (spec.Params, error) {
	config := c.OlderDefaults()
	for _, d := range spec.ParamDecls() {
		if d.Get(base) != d.Default {
			delete(config, d.Key)
		}
	}
	maps.Copy(config, c.fixed())
	return c.set(base, config)
}

func (c *Case) set(p spec.Params, config Config) (spec.Params, error) {
	for key, value := range config {
		if err := p.Set(key, value); err != nil {
			return p, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	return p, nil
}

// Needs returns the settings that the case needs and a unit already built with
// these parameters lacks. If there are none, the case can run on that unit.
func (c *Case) Needs(built spec.Params) (Config, error) {
	p, err := c.set(built, c.fixed())
	needs := Config{}
	for _, d := range spec.ParamDecls() {
		if d.Get(p) != d.Get(built) {
			needs[d.Key] = d.Get(p)
		}
	}
	return needs, err
}

// Following returns the case as it runs when the user names these values, which
// win over the defaults of an older format, and the settings that it needs instead.
func (c *Case) Following(named Config) (_ *Case, needs Config) {
	fixed, following := c.fixed(), *c
	following.Config, needs = Config{}, Config{}
	maps.Copy(following.Config, c.Config)
	for key, value := range named {
		_, older := c.OlderDefaults()[key]
		if need, isFixed := fixed[key]; isFixed && need != value {
			needs[key] = need
		} else if older {
			following.Config[key] = value
		}
	}
	return &following, needs
}

// Explain puts some of the case's Needs into words. If its format is the cause, it adds the step to take.
func (c *Case) Explain(needs Config) string {
	older := c.OlderDefaults()
	maps.DeleteFunc(older, func(key string, _ int) bool {
		_, needed := needs[key]
		_, named := c.Config[key]
		return named || !needed
	})
	if len(older) == 0 {
		return needs.String()
	}
	return fmt.Sprintf("%v (its format, older than %s, implies %v: make the unit with those values, "+
		"or start the file with %q if it does not depend on them)", needs, version, older, magicWord+" "+version)
}
