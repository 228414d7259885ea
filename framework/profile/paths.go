package profile

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Word matches what may be a path in a command, a flag's value or a script.
var Word = regexp.MustCompile(`[^\s"'=,;:|&<>()\[\]]+`)

// OfTheSystem matches what every machine has, or what only looks like a path, as /metrics does.
var OfTheSystem = regexp.MustCompile(`^/((s?bin|dev|etc|lib\w*|proc|run|sys|usr|var/run)/|[^/]*/?$)`)

// WithOwnVars fills in the profile's own variables, and leaves the built-in ones.
func (l *Loaded) WithOwnVars(text string, wanted func(name string) bool) string {
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		name, _ := variableName(found)
		if value, own := l.Vars[name]; own && wanted(name) {
			return value
		}
		return found
	})
}

// Program is the first word of the command, with the profile's own variables filled in.
func (l *Loaded) Program() string {
	if len(l.Command) == 0 {
		return ""
	}
	return l.WithOwnVars(l.Command[0], func(string) bool { return true })
}

// Arguments lists those of the commands, and their environment as NAME=VALUE, with the profile's own variables filled in.
func (l *Loaded) Arguments() []string {
	texts := slices.Clone(l.Artifacts)
	for _, variant := range append(l.Scenarios(), Variant{Command: l.Command, Env: l.Env}) {
		texts = append(texts, variant.Command...)
		for name, value := range variant.Env {
			texts = append(texts, name+"="+value)
		}
		for _, step := range slices.Concat(variant.Given, variant.Trigger) {
			texts = append(texts, step.Exec...)
		}
	}
	for i, text := range texts {
		texts[i] = l.WithOwnVars(text, func(string) bool { return true })
	}
	return texts
}

// Words lists the words in Arguments that may be paths to the user's files.
func (l *Loaded) Words() (words []string) {
	for _, text := range l.Arguments() {
		// A path with a space in it is a whole argument, or the whole value of a flag.
		_, value, _ := strings.Cut(text, "=")
		for _, whole := range []string{text, value} {
			if _, err := os.Stat(l.Path(whole)); err == nil && strings.Contains(whole, "/") {
				text = whole
				words = append(words, whole)
			}
		}
		if !slices.Contains(words, text) {
			words = append(words, Word.FindAllString(text, -1)...)
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool {
		return strings.Contains(word, "$") || strings.HasPrefix(word, "-") || strings.HasPrefix(word, "//")
	})
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// NamedFiles are those of Words that name a file or a folder. It leaves out the system's, a folder
// that holds the profile or Go source, and a bare word that happens to be a folder's name too.
func (l *Loaded) NamedFiles() []string {
	return slices.DeleteFunc(l.Words(), func(word string) bool {
		path := l.Path(word)
		info, err := os.Stat(path)
		if err != nil || OfTheSystem.MatchString(word) || !info.IsDir() {
			return err != nil || OfTheSystem.MatchString(word) || !info.Mode().IsRegular()
		}
		source, _ := filepath.Glob(filepath.Join(path, "*.go"))
		below, _ := filepath.Rel(path, l.Dir)
		return !strings.Contains(word, "/") || len(source) > 0 || filepath.IsLocal(below)
	})
}
