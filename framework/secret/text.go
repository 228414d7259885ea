package secret

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// hint is a quick test that lets most texts skip the search.
	hint = regexp.MustCompile(`(?i)token|secret|pass|pwd|credential|auth|pat\b|key|--?u`)
	// lead is what stands before a value: a flag and a space, an XML tag, or a name and = or :.
	lead   = regexp.MustCompile(`\B(--?[A-Za-z][\w.-]*)[ \t]+|<([\w.-]+)>|([A-Za-z_][\w./-]*)\\?["']?\]?([ \t]*[=:][ \t]*)`)
	quoted = regexp.MustCompile(`^(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|\\"([^"\\\n]*)\\")`)
	word   = regexp.MustCompile(`^(?:(?i:bearer|basic) +)?((?:\$\{[^}]*\}|[^\s"'<])*)`)
	// wordEnd is the next setting of a query or a connection string, or the punctuation after a value.
	wordEnd    = regexp.MustCompile(`[&;,][\w.-]+[=:]|[,;)\]\\]+$`)
	sourceFile = regexp.MustCompile(`\.(py|rb|pl|lua|[cm]?js|ts|go|java|star|(ba|z)?sh)$`)
	shebang    = regexp.MustCompile(`^\x{FEFF}?#!`)
	// These two match code that fetches a secret, such as $TOKEN, which is not itself secret.
	shellVariable = regexp.MustCompile(`^\$+(\{\w+:[^}]*\}|[A-Z_][A-Z0-9_]*|[a-z_]+)$`)
	expression    = regexp.MustCompile(`^([-|>&*!{\[(` + "`" + `]|[A-Za-z_.]+[()\[]|[a-z_]+(\.[a-z_]+)+$)`)
	identifier    = regexp.MustCompile(`^[A-Za-z_][A-Za-z_.]*\d?([,:)].*)?$`)
	prose         = regexp.MustCompile(`^[A-Za-z ]+[.,:!?]?$`)
)

// InValue lists a setting, and those within its value.
func InValue(name, value string) []Setting { return append(InText(value), Setting{name, value}) }

// InText lists the settings in a configuration file, a script, a URL or the body of a request.
func InText(text string) []Setting { return inText(text, shebang.MatchString(text)) }

func inText(text string, isScript bool) (found []Setting) {
	found = scanned(text, allRules)
	if !hint.MatchString(text) {
		return found
	}
	for line := range strings.Lines(text) {
		found = append(found, inLine(line, isScript)...)
	}
	if isScript {
		return found
	}
	return append(found, inDocuments(text)...)
}

// scanned gives what the scanner finds, so that it is hidden even where nothing around it tells.
func scanned(text string, rules func(string) bool) (found []Setting) {
	for _, at := range scan(text, rules) {
		value := text[at.start:at.end]
		decoded, _ := url.PathUnescape(value)
		found = append(found, Setting{certain, value}, Setting{certain, decoded})
	}
	return found
}

// InFile lists the settings in a file. A file with one word, such as token.txt, is one setting, named after the file.
func InFile(name, content string) []Setting {
	if word := strings.TrimSpace(content); !strings.ContainsAny(word, " \n\"") {
		return InValue(strings.TrimSuffix(path.Base(name), ".txt"), word)
	}
	// A CRD has thousands of descriptions of settings, which read like settings.
	if strings.Contains(content, "openAPIV3Schema") {
		return inDocuments(content)
	}
	return inText(content, shebang.MatchString(content) || sourceFile.MatchString(name))
}

// InProse is InText for what may be a sentence, where "token: expired" sets nothing.
func InProse(text string) []Setting {
	return slices.DeleteFunc(InText(text), func(s Setting) bool { return prose.MatchString(s.Value) })
}

// inDocuments reads JSON and YAML as a tool would: with escapes, and values of several lines.
func inDocuments(text string) (found []Setting) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if decoder.Decode(&document) != nil {
			return found
		}
		if _, isText := document.(string); !isText {
			found = append(found, inData("", document, false)...)
		}
	}
}

// inLine needs no format, and gives each value as the line spells it.
func inLine(line string, isScript bool) (found []Setting) {
	for _, at := range lead.FindAllStringSubmatchIndex(line, -1) {
		group := func(n int) string { return line[max(at[2*n], 0):max(at[2*n+1], 0)] }
		before, name, separator, rest := line[:at[0]], cmp.Or(group(1), group(2), group(3)), group(4), line[at[1]:]
		if strings.HasSuffix(before, "//") || !hint.MatchString(name) {
			continue // the user in a URL is often called token
		}
		isSpaced, startsLine := strings.Contains(separator, " "), strings.TrimSpace(before) == ""
		var value string
		parts := quoted.FindStringSubmatch(rest)
		switch {
		case parts != nil:
			value = cmp.Or(parts[1:]...)
		case isSpaced && isScript && startsLine && strings.Contains(separator, "="):
			continue // it assigns an expression
		case isSpaced && startsLine && !isScript:
			value, _, _ = strings.Cut(" "+rest, " #")
			value = strings.TrimRight(strings.TrimSpace(value), ",;")
		default:
			value = firstWord(rest)
			// In a script, password=other passes a variable on. Only a shell's PASSWORD=word sets one.
			isArgument := isScript && identifier.MatchString(value) && group(3) != strings.ToUpper(group(3))
			if isSpaced && prose.MatchString(value) || isArgument {
				continue
			}
		}
		isCode := shellVariable.MatchString(value) || parts == nil && expression.MatchString(value)
		if !isCode && !strings.HasPrefix(value, " ") {
			found = append(found, ofFlag(name, value))
		}
	}
	return found
}

func firstWord(text string) string {
	value := word.FindStringSubmatch(text)[1]
	if end := wordEnd.FindStringIndex(value); end != nil {
		value = value[:end[0]]
	}
	for strings.HasSuffix(value, "}") && strings.Count(value, "}") > strings.Count(value, "{") {
		value = strings.TrimSuffix(value, "}")
	}
	return value
}
