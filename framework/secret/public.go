package secret

import (
	"bytes"
	"encoding/base64"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// publicWords are those that a report shows whatever a Secret holds, such as "controller" or "example.com".
// To hide one would protect nothing, and would change what profiles and recordings mean.
type publicWords struct {
	// names are those of the run's own objects, fields and checks.
	names map[string]bool
	// program is kubeskew's own file. Anyone can download it, and it spells out
	// every kind, field, fixture and state that the judge knows.
	program   func() []byte
	inProgram map[string]bool
}

func mapOwnProgram() []byte {
	// After an error no word counts as public, which hides too much rather than too little.
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	content, _ := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	return content
}

// AddNames says that these texts, and any part of one, are no secrets.
func (s *Set) AddNames(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.public.names == nil {
		s.public.names = map[string]bool{}
	}
	for _, name := range names {
		if len(name) >= shortest {
			s.public.names[name] = true
		}
	}
}

var printable = regexp.MustCompile(`^[ -~]{4,}\n?$`)

func (s *Set) isPublic(spelling string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A Secret's data has its words in base64.
	decoded, err := base64.StdEncoding.DecodeString(spelling)
	if err == nil && printable.Match(decoded) && s.public.has(strings.TrimSpace(string(decoded))) {
		return true
	}
	return s.public.has(spelling)
}

func (p *publicWords) has(word string) bool {
	for name := range p.names {
		if strings.Contains(name, word) {
			return true
		}
	}
	if p.program == nil {
		return false
	}
	if p.inProgram == nil {
		p.inProgram = map[string]bool{}
	}
	if _, searched := p.inProgram[word]; !searched {
		p.inProgram[word] = bytes.Contains(p.program(), []byte(word))
	}
	return p.inProgram[word]
}

// namingKeys have values that name something, in a manifest or in a profile.
var namingKeys = strings.Fields(`apiVersion kind name namespace secretName group plural singular image
	type k8s kinds owns takes of path check field for operations mainContainer matches`)

// NamesIn lists the keys in a manifest or a profile, and the values that name something.
func NamesIn(data any) []string { return namesIn(data, false) }

func namesIn(data any, isName bool) (names []string) {
	switch data := data.(type) {
	case string:
		if isName {
			return []string{data}
		}
	case []any:
		for _, item := range data {
			names = append(names, namesIn(item, isName)...)
		}
	case map[string]any:
		for key, value := range data {
			names = append(names, key)
			// The user chooses the keys of these, and may well choose "name".
			if content, isMap := value.(map[string]any); isMap && slices.Contains([]string{"data", "stringData", "vars"}, key) {
				names = slices.AppendSeq(names, maps.Keys(content))
			} else {
				names = append(names, namesIn(value, slices.Contains(namingKeys, key))...)
			}
		}
	}
	return names
}
