// Package secret tells what is secret, and keeps it out of logs and reports.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Marker stands for a secret. It is a plain scalar in YAML, and valid base64.
const Marker = "REDACTED"

const (
	// shortest is the least length of a secret. Hiding a value such as "true" would blank out ordinary words.
	shortest = 6
	// shortestLine is that for one line of a secret, since short lines occur in any configuration file.
	shortestLine = 18
)

// ordinary words are placeholders and switches. To hide them would garble every log and manifest.
var ordinary = strings.Fields(`always bearer cluster container default deployment disabled enabled example external
	internal kubernetes kubeskew localhost namespace optional password postgres required secret secrets service string unused webhook`)

// A Set has the known secrets, in each of their spellings.
type Set []string

// With adds values as a file or a log may spell them: whole, line by line, in base64, and quoted for JSON, Go, YAML or a URL.
func (s Set) With(values ...string) Set {
	all := slices.Clone(s)
	for _, value := range values {
		plain := strings.TrimSpace(value)
		if len(plain) < shortest || slices.Contains(ordinary, strings.ToLower(plain)) {
			continue
		}
		forJSON, _ := json.Marshal(plain) // a string always marshals
		forGo := strconv.Quote(plain)
		all = append(all, plain, base64.StdEncoding.EncodeToString([]byte(value)), string(forJSON[1:len(forJSON)-1]), forGo[1:len(forGo)-1])
		all = append(all, strings.ReplaceAll(plain, "'", "''"), url.QueryEscape(plain))
		for line := range strings.Lines(plain) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				all = append(all, line)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Redact hides the set's secrets in a text, and whatever looks like one.
func (s Set) Redact(text string) string {
	if len(s) == 0 || text == "" {
		return Redact(text)
	}
	var hidden strings.Builder
	stream := s.Stream(&hidden)
	_, _ = io.WriteString(stream, text)
	stream.Flush()
	return Redact(hidden.String())
}
