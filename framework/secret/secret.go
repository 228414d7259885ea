// Package secret finds the secrets in a run's inputs, and hides them in its output.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Marker starts the stand-in for a secret.
	Marker = "REDACTED"
	// MadeUp, anywhere in a value, is the user's way to say that it may be published.
	MadeUp = "not-secret"

	// shortest is the least length of a secret. Hiding a value such as "true" would blank out ordinary words.
	shortest = 6
	// shortestLine is that for one line of a secret, since short lines occur in any configuration file.
	shortestLine = 18
)

// StandIn matches what takes a secret's place.
var StandIn = regexp.MustCompile(Marker + `(?:-\d+)?`)

// A Set has the secrets that a run knows. It is safe for concurrent use.
type Set struct {
	mu sync.Mutex
	// spellings are the known values, in each way that a file or a log may write them.
	spellings []string
	public    publicWords
	standIns  map[string]string
	patterns  []*regexp.Regexp
}

// NewSet gives a set that knows kubeskew's own words to be public. The zero Set does not.
func NewSet() *Set { return &Set{public: publicWords{program: sync.OnceValue(mapOwnProgram)}} }

// Add takes note of secret values.
func (s *Set) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := slices.Clone(s.spellings)
	for _, value := range values {
		if mayBeSecret(value) {
			all = append(all, spellingsOf(value)...)
		}
	}
	slices.Sort(all)
	s.spellings = slices.Compact(all)
}

func mayBeSecret(value string) bool {
	return len(strings.TrimSpace(value)) >= shortest && !isHarmless(value)
}

// isHarmless knows a value that is made up, is hidden already, or only says where a secret comes from.
func isHarmless(value string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(value)
	return strings.Contains(value+string(decoded), MadeUp) || strings.Contains(value, Marker) || placeholder.MatchString(value)
}

func spellingsOf(value string) []string {
	plain := strings.TrimSpace(value)
	forJSON, _ := json.Marshal(plain) // a string always marshals
	forGo, inASCII := strconv.Quote(plain), strconv.QuoteToASCII(plain)
	all := []string{
		plain,
		base64.StdEncoding.EncodeToString([]byte(value)),
		string(forJSON[1 : len(forJSON)-1]),
		forGo[1 : len(forGo)-1],
		inASCII[1 : len(inASCII)-1],
		url.QueryEscape(plain),
		strings.ReplaceAll(plain, "'", "''"),    // for YAML
		strings.ReplaceAll(plain, "'", `'"'"'`), // for a shell
	}
	for line := range strings.Lines(plain) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			all = append(all, line)
		}
	}
	// A log or a message may be cut in the middle of a key.
	if looksGenerated(plain) {
		all = append(all, plain[:len(plain)/2], plain[len(plain)/2:])
	}
	return all
}

// A span is where a text has a secret.
type span struct{ start, end int }

// find gives the spans of the known secrets and of those that the scanner finds, in order and apart.
func (s *Set) find(text string) []span {
	return joinOverlapping(append(scan(text, specificRules), s.findKnown(text)...))
}

func (s *Set) findKnown(text string) (spans []span) {
	s.mu.Lock()
	spellings := s.spellings
	s.mu.Unlock()

	for _, spelling := range spellings {
		if !strings.Contains(text, spelling) || s.isPublic(spelling) {
			continue
		}
		for from := 0; strings.Contains(text[from:], spelling); {
			start := from + strings.Index(text[from:], spelling)
			from = start + len(spelling)
			spans = append(spans, span{start, from})
		}
	}
	return spans
}

func joinOverlapping(spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// Hide puts a numbered stand-in in each secret's place. Equal texts stay equal and different
// ones different, so the judge finds the same changes afterwards.
func (s *Set) Hide(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	var hidden strings.Builder
	done := 0
	for _, at := range spans {
		hidden.WriteString(text[done:at.start])
		hidden.WriteString(s.standIn(text[at.start:at.end]))
		done = at.end
	}
	return hidden.String() + text[done:]
}

// HideSetting is Hide for a variable. If its name tells of a secret, even a short or common value is hidden.
func (s *Set) HideSetting(name, value string) string {
	if (Setting{name, value}).Secret() != "" && !isHarmless(value) {
		return s.standIn(value)
	}
	return s.Hide(value)
}

func (s *Set) standIn(secret string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.standIns == nil {
		s.standIns = map[string]string{}
	}
	if s.standIns[secret] == "" {
		s.standIns[secret] = fmt.Sprintf("%s-%d", Marker, len(s.standIns)+1)
	}
	return s.standIns[secret]
}
