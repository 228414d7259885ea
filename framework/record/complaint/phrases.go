package complaint

import (
	"regexp"
	"slices"
	"strings"
)

// telling matches the other words in a log that the judge looks for.
var telling = regexp.MustCompile(`(?i)(unknown|unrecognized|unexpected) (field|key|propert)\w*|strict decoding|unable to find api field|kubeskewFutureField`)

// Phrases cuts a log down to what the judge reads in it, one phrase to a line.
func Phrases(log string) string {
	var phrases []string
	for line := range strings.Lines(log) {
		for _, phrase := range slices.Concat(wordings.FindAllString(line, -1), telling.FindAllString(line, -1)) {
			phrase = strings.TrimSpace(phrase)
			if !slices.ContainsFunc(phrases, func(kept string) bool { return strings.Contains(kept, phrase) }) {
				phrases = append(phrases, phrase)
			}
		}
	}
	return strings.Join(phrases, "\n")
}
