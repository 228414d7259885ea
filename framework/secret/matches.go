package secret

import (
	"regexp"
	"strconv"
	"strings"
)

// KeepMatches makes Matches give the same answer for these patterns after a value is hidden as before.
func (s *Set) KeepMatches(patterns ...*regexp.Regexp) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.patterns = append(s.patterns, patterns...)
}

// hideValue is Hide for a value that a profile may test. Where the stand-in would change the answer, it notes that.
func (s *Set) hideValue(value string) string {
	hidden := s.Hide(value)
	if hidden == value {
		return value
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	noted := hidden
	for _, pattern := range s.patterns {
		if matched := pattern.MatchString(value); matched != pattern.MatchString(hidden) {
			noted += matchNote(pattern, matched)
		}
	}
	return noted
}

const noteStart = " (" + Marker + ": matching "

func matchNote(pattern *regexp.Regexp, matched bool) string {
	return noteStart + pattern.String() + " was " + strconv.FormatBool(matched) + ")"
}

// Matches says whether a value matches a pattern, or did before its secrets were hidden.
func Matches(pattern *regexp.Regexp, value string) bool {
	for _, matched := range []bool{true, false} {
		if strings.Contains(value, matchNote(pattern, matched)) {
			return matched
		}
	}
	withoutNotes, _, _ := strings.Cut(value, noteStart)
	return pattern.MatchString(withoutNotes)
}
