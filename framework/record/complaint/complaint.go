// Package complaint finds where a tool says that it does not know a field.
package complaint

import (
	"bytes"
	"regexp"
	"strings"
)

// A Complaint is a line in which the tool calls a field unknown. Field is the last name in that field's path.
type Complaint struct {
	Field string `json:"Field"`
	Line  string `json:"Line"`
}

const (
	quotes = "[\\s:=\"'`\\\\]*"
	name   = quotes + `([\w.\[\]]+)` + quotes
)

// wordings are those of the common decoders, in Go, Java, Rust, Python and .NET.
var wordings = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`(?:unknown|unrecogni[sz]ed|unexpected|undeclared|unsupported|additional|extra|could not find) (?:json |status )?(?:field|key|propert(?:y|ies)|member|attribute|keyword argument)(?:s|\(s\))?\b\[?` + name,
	`(?:field|property)` + name + `(?:in the JSON string is not defined|not found in type|could not be mapped|is not defined|is not allowed|is unknown)`,
	name + `(?:was|were) unexpected\)`,
}, "|"))

// longestLine keeps out the whole object, which some decoders print.
const longestLine = 400

// In lists the complaints in a text.
func In(text string) (all []Complaint) {
	for line := range strings.Lines(text) {
		for _, found := range wordings.FindAllStringSubmatchIndex(line, -1) {
			path := strings.TrimRight(string(wordings.ExpandString(nil, "$1$2$3", line, found)), ".]")
			from := max(0, found[0]-longestLine/2)
			excerpt := strings.ToValidUTF8(strings.TrimSpace(line[from:min(len(line), from+longestLine)]), "")
			all = append(all, Complaint{path[strings.LastIndex(path, ".")+1:], excerpt})
		}
	}
	return all
}

var strictDecoding = regexp.MustCompile(`(?i)(unknown|unrecognized|unexpected) (field|key|propert)|strict decoding`)

// IsAboutUnknownField says that a text complains of a field that the tool does not know, whether it names one or not.
func IsAboutUnknownField(text string) bool {
	return strictDecoding.MatchString(text) || In(text) != nil
}

// A log is read up to mostBytes, for at most mostFields.
const (
	mostBytes  = 8 << 20
	mostFields = 200
)

// A Scanner is an io.Writer for a log. It calls Found for the first complaint about each field.
type Scanner struct {
	Found func(Complaint)

	read       int
	unfinished []byte
	seen       map[string]bool
}

func (s *Scanner) Write(written []byte) (int, error) {
	data := written[:min(len(written), mostBytes-s.read)]
	s.read += len(data)
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		for _, found := range In(string(s.unfinished) + string(data[:end])) {
			if !s.seen[found.Field] && len(s.seen) < mostFields {
				s.seen[found.Field] = true
				s.Found(found)
			}
		}
		s.unfinished = nil
	}
	s.unfinished = append(s.unfinished, data[end:]...)
	return len(written), nil
}
