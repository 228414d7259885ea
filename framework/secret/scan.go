package secret

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// The scanner applies gitleaks' rules itself. Gitleaks' detector would compile all of them
// before the first use, and would link in readers for Git and for a dozen kinds of archive.

//go:embed rules.toml
var ownRules string

// genericRule takes any random value after a word such as "key". That suits a
// configuration file, but in a log it would match the names of objects.
const genericRule = "generic-api-key"

func specificRules(id string) bool { return id != genericRule }
func allRules(string) bool         { return true }

// A rule is compiled when a text first has one of its keywords.
type rule struct {
	id       string
	compiled func() gitleaks.Rule
}

type ruleIndex struct {
	keywords *ahocorasick.Trie
	// rules are in the order of the keywords.
	rules   [][]*rule
	allowed []*gitleaks.Allowlist
}

var loadRules = sync.OnceValue(func() *ruleIndex {
	var theirs, ours gitleaks.ViperConfig
	mustBeValid(toml.Unmarshal([]byte(gitleaks.DefaultConfig), &theirs))
	mustBeValid(toml.Unmarshal([]byte(ownRules), &ours))
	written := slices.Concat(theirs.Rules, ours.Rules)

	byKeyword := map[string][]*rule{}
	for i, one := range written {
		if one.Path != "" {
			continue // it is for files of one name
		}
		lazy := &rule{one.ID, sync.OnceValue(func() gitleaks.Rule {
			return compile(gitleaks.ViperConfig{Rules: written[i : i+1]}).Rules[one.ID]
		})}
		for _, keyword := range one.Keywords {
			byKeyword[strings.ToLower(keyword)] = append(byKeyword[strings.ToLower(keyword)], lazy)
		}
	}
	theirs.Rules, theirs.MinVersion = nil, ""
	index := &ruleIndex{allowed: compile(theirs).Allowlists}
	builder := ahocorasick.NewTrieBuilder()
	for keyword, rules := range byKeyword {
		builder.AddString(keyword)
		index.rules = append(index.rules, rules)
	}
	index.keywords = builder.Build()
	return index
})

func compile(written gitleaks.ViperConfig) gitleaks.Config {
	config, err := written.Translate()
	mustBeValid(err)
	return config
}

func mustBeValid(err error) {
	if err != nil {
		panic("the built-in rules for secrets: " + err.Error())
	}
}

// scan finds what looks like a secret. It tries each rule only near its keywords, as logs are long.
func scan(text string, wanted func(ruleID string) bool) (found []span) {
	if len(text) < shortest {
		return nil
	}
	index := loadRules()
	windows := map[*rule][]span{}
	index.keywords.Walk(lowerASCII(text), func(end, _, keyword int64) bool {
		for _, r := range index.rules[keyword] {
			if wanted(r.id) {
				windows[r] = withWindow(windows[r], text, int(end), r.reach())
			}
		}
		return true
	})
	for r, spans := range windows {
		for _, window := range spans {
			found = append(found, index.match(r.compiled(), text, window)...)
		}
	}
	return found
}

// reach is how far from a keyword the secret may start or end.
func (r *rule) reach() int {
	if strings.HasPrefix(r.id, "private-key") {
		return 16 << 10
	}
	return 200
}

// withWindow adds the text around a position. A window does not end within a word.
func withWindow(windows []span, text string, at, reach int) []span {
	last := len(windows) - 1
	next := span{max(0, at-reach), min(len(text), at+reach)}
	if last >= 0 && next.end <= windows[last].end {
		return windows
	}
	for next.end < len(text) && isInWord(text[next.end]) {
		next.end++
	}
	if last >= 0 && next.start <= windows[last].end {
		windows[last].end = next.end
		return windows
	}
	return append(windows, next)
}

func isInWord(c byte) bool { return c > ' ' && c != '"' && c != '\'' && c != ',' }

// lowerASCII keeps each byte's position, which strings.ToLower does not.
func lowerASCII(text string) []byte {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}

func (index *ruleIndex) match(r gitleaks.Rule, text string, window span) (found []span) {
	text = text[window.start:window.end]
	for _, groups := range r.Regex.FindAllStringSubmatchIndex(text, -1) {
		at := secretGroup(r, groups)
		if at.start < 0 {
			continue
		}
		match, value := text[groups[0]:groups[1]], text[at.start:at.end]
		allows := func(list *gitleaks.Allowlist) bool { return isAllowed(list, match, value) }
		switch {
		case r.Entropy > 0 && entropy(value) <= r.Entropy, isHarmless(value):
		case slices.ContainsFunc(index.allowed, allows), slices.ContainsFunc(r.Allowlists, allows):
		default:
			found = append(found, span{window.start + at.start, window.start + at.end})
		}
	}
	return found
}

// secretGroup is the group that the rule names, else the first that matched, else the whole match.
func secretGroup(r gitleaks.Rule, groups []int) span {
	for n := max(1, r.SecretGroup); 2*n < len(groups); n++ {
		if groups[2*n] < groups[2*n+1] || n == r.SecretGroup {
			return span{groups[2*n], groups[2*n+1]}
		}
	}
	return span{groups[0], groups[1]}
}

func isAllowed(list *gitleaks.Allowlist, match, value string) bool {
	if len(list.Paths) > 0 && list.MatchCondition == gitleaks.AllowlistMatchAnd {
		return false
	}
	target := value
	if list.RegexTarget != "" {
		target = match
	}
	hasStopWord, _ := list.ContainsStopWord(value)
	return hasStopWord || list.RegexAllowed(target)
}

// entropy is Shannon's, in bits for each character.
func entropy(value string) (bits float64) {
	counts := map[rune]float64{}
	for _, c := range value {
		counts[c]++
	}
	for _, count := range counts {
		share := count / float64(len(value))
		bits -= share * math.Log2(share)
	}
	return bits
}
