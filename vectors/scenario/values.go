package scenario

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

func parseText(v any) (string, error) {
	text, ok := v.(string)
	if !ok {
		return "", fmt.Errorf("want text in quotes, not %s", input.Describe(v))
	}
	return text, nil
}

func parseFlag(v any) (bool, error) {
	flag, ok := v.(bool)
	if !ok {
		return false, fmt.Errorf("want true or false, not %s", input.Describe(v))
	}
	return flag, nil
}

func parseSID(v any) (spec.SID, error) {
	text, err := parseText(v)
	if err != nil {
		return 0, err
	}
	return spec.ParseSID(text)
}

var numberPattern = regexp.MustCompile(`^(?:0X([0-9A-F]+)|([0-9]+) *(?:([KMGT])(?:I?B)?)?)$`)

// parseNumber reads a TOML integer or, in quotes, what TOML has no room for:
// numbers from 2^63 up, and sizes such as "2M".
func parseNumber(v any) (uint64, error) {
	if n, ok := v.(int64); ok && n >= 0 {
		return uint64(n), nil
	}
	text, _ := v.(string)
	m := numberPattern.FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(text), "_", "")))
	if m == nil {
		return 0, fmt.Errorf(`want a whole number from 0 up, such as 64, 0x40 or "2M", not %s`, input.Describe(v))
	}
	base, shift := 10, 0
	if m[1] != "" {
		base = 16
	}
	if m[3] != "" {
		shift = 10 * (1 + strings.Index("KMGT", m[3]))
	}
	n, err := strconv.ParseUint(m[1]+m[2], base, 64)
	if err != nil || bits.LeadingZeros64(n) < shift {
		return 0, fmt.Errorf("%s does not fit in 64 bits", input.Describe(v))
	}
	return n << shift, nil
}

// upTo returns a parser of the numbers from 0 to most.
func upTo(most uint64) func(any) (uint64, error) { return between(0, most) }

func between(least, most uint64) func(any) (uint64, error) {
	return func(v any) (uint64, error) {
		n, err := parseNumber(v)
		if err == nil && (n < least || n > most) {
			err = fmt.Errorf("%s is not from %d to %d", input.Describe(v), least, most)
		}
		return n, err
	}
}

func multipleOf(unit uint64, parse func(any) (uint64, error)) func(any) (uint64, error) {
	return func(v any) (uint64, error) {
		n, err := parse(v)
		if err == nil && n%unit != 0 {
			err = fmt.Errorf("%#x is not a multiple of %#x", n, unit)
		}
		return n, err
	}
}

func powerOfTwo(least, most uint64) func(any) (uint64, error) {
	return func(v any) (uint64, error) {
		n, err := parseNumber(v)
		if err == nil && (n < least || n > most || bits.OnesCount64(n) != 1) {
			err = fmt.Errorf("%s is not a power of two from %d to %d", input.Describe(v), least, most)
		}
		return n, err
	}
}

func parsePageSize(v any) (uint64, error) {
	n, err := parseNumber(v)
	if err == nil && n != host.Page4K && n != host.Page2M && n != host.Page1G {
		err = fmt.Errorf(`%s is none of "4K", "2M" and "1G"`, input.Describe(v))
	}
	return n, err
}

// normalize makes "timed out", "timed-out", "TimedOut" and "TIMED_OUT" the same word.
func normalize(word string) string {
	return strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(word))
}

// oneOf returns a parser that gives the index of one of the words.
func oneOf(words ...string) func(any) (int, error) {
	return func(v any) (int, error) {
		text, _ := v.(string)
		i := slices.IndexFunc(words, func(word string) bool { return normalize(word) == normalize(text) })
		if i < 0 {
			return 0, fmt.Errorf("%s is none of %s", input.Describe(v), strings.Join(words, ", "))
		}
		return i, nil
	}
}

// codes is one of spec's enums, as a scenario spells it.
type codes struct {
	words  []string
	values []uint64
}

var faultReasons, recordKinds, flushStatuses = codesOf("FAULT"), codesOf("KIND"), codesOf("FLUSH")

func codesOf(name string) (c codes) {
	enums := spec.Enums()
	for _, code := range enums[slices.IndexFunc(enums, func(e spec.Enum) bool { return e.Name == name })].Codes {
		c.words = append(c.words, strings.ReplaceAll(strings.ToLower(code.Name), "_", " "))
		c.values = append(c.values, code.Value)
	}
	return c
}

// parse reads a code by its name or its number, and returns its name.
func (c codes) parse(v any) (string, error) {
	if n, err := parseNumber(v); err == nil && slices.Contains(c.values, n) {
		return c.word(n), nil
	}
	i, err := oneOf(c.words...)(v)
	return c.words[i], err
}

func (c codes) word(value uint64) string {
	if i := slices.Index(c.values, value); i >= 0 {
		return c.words[i]
	}
	return fmt.Sprintf("%#x", value)
}

var rightsWords, rightsBits = func() (words []string, bits []host.Rights) {
	for _, r := range spec.Rights() {
		words, bits = append(words, r.Name), append(bits, host.Rights(r.Field.Mask()))
	}
	return append(words, "RW", "none"), append(bits, host.R|host.W, 0)
}()

// parseRights reads a leaf's bits by name: "R WL WLD".
func parseRights(v any) (rights host.Rights, err error) {
	for _, item := range listOf(v) {
		text, err := parseText(item)
		if err != nil {
			return 0, err
		}
		for _, word := range strings.Fields(strings.NewReplacer(",", " ", "|", " ", "+", " ").Replace(text)) {
			i, err := oneOf(rightsWords...)(word)
			if err != nil {
				return 0, err
			}
			rights |= rightsBits[i]
		}
	}
	switch {
	case rights&(host.WL|host.WLD) == host.WLD:
		err = errors.New("WLD needs WL")
	case rights&(host.RL|host.RLD) == host.RLD:
		err = errors.New("RLD needs RL")
	case rights&host.FL != 0 && rights != host.FL:
		err = errors.New("a flush page has FL and nothing else")
	}
	return rights, err
}

const (
	any16 = math.MaxUint16
	any32 = math.MaxUint32
	any64 = math.MaxUint64
)
