package yamlfile

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// The library counts the lines of these problems from 0.
	grammarProblem = regexp.MustCompile(`^did not find expected (key|node content|',' or|'-' indicator|<document start>)`)
)

var syntaxHints = map[string]string{
	"found character that cannot start any token":     "; indent with spaces, not tabs, and quote a value that starts with @, ` or %",
	"found a tab character that violates indentation": "; indent with spaces",
	"did not find expected ',' or ']'":                "; inside [ ], quote a value that has ${ } or [ ]",
	"did not find expected ',' or '}'":                "; inside { }, quote a value that has ${ } or [ ]",
	"mapping values are not allowed in this context":  `; check the indentation, and quote a value that has ": "`,
	"did not find expected key":                       "; check the indentation and the quotes from here on",
	"did not find expected '-' indicator":             "; check the indentation of the list that starts here",
	"found unknown escape character":                  "; use single quotes round a value that has a backslash",
}

// syntaxError corrects the line number where the library gives none, or is off by one, and adds a hint.
func syntaxError(name string, text []byte, err error) error {
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem, hint := parts[2], syntaxHints[parts[2]]
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }
	switch anchor, isAlias := strings.CutPrefix(problem, "unknown anchor '"); {
	case isAlias:
		line = lineAt(bytes.Index(text, []byte("*"+strings.TrimSuffix(anchor, "' referenced"))))
		hint = "; quote a value that starts with *"
	case problem == "control characters are not allowed":
		line = lineAt(bytes.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }))
	case line == 0 || grammarProblem.MatchString(problem):
		line++
	}
	if offset := bytes.Index(text, []byte(":\u00a0")); offset >= 0 && lineAt(offset) <= line {
		line, hint = lineAt(offset), "; the space after the colon is a no-break space: type it again"
	}
	return &Error{name, line, "not valid YAML: " + problem + hint}
}
