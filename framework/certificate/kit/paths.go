package kit

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
)

// VendorPaths are those that mean something only on the vendor's machine, each with what stands in its place.
type VendorPaths struct {
	// longestFirst lets a file win over its folder.
	longestFirst []string
	standIns     map[string]string
}

// Paths finds them in a report, in its kit if it has one, and on this machine.
func Paths(r *result.Report, k *Kit) VendorPaths {
	standIns := map[string]string{}
	words := append(slices.Clone(r.Options.Command), r.Profile.Source)
	for _, cluster := range r.Clusters {
		if words = append(words, cluster.Source); cluster.Shard != nil {
			words = append(words, cluster.Shard.Command...)
		}
	}
	for _, header := range headersOf(r) {
		words = slices.AppendSeq(words, maps.Values(header.Vars))
	}
	for _, word := range words {
		if _, value, isSetting := strings.Cut(word, "="); isSetting && !filepath.IsAbs(word) {
			word = value
		}
		if filepath.IsAbs(word) && !profile.OfTheSystem.MatchString(word) {
			standIns[word] = "./" + filepath.Base(word)
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		standIns[home] = "~"
	}
	if here, err := os.Getwd(); err == nil {
		standIns[here] = "."
	}
	if filepath.IsAbs(r.Profile.Source) {
		standIns[filepath.Dir(r.Profile.Source)] = "."
	}
	if k != nil {
		maps.Copy(standIns, k.moved)
	}
	return newVendorPaths(standIns)
}

func newVendorPaths(standIns map[string]string) VendorPaths {
	standIns = maps.Clone(standIns)
	maps.DeleteFunc(standIns, func(path, _ string) bool {
		return path == "/" || !filepath.IsAbs(path) && !strings.HasPrefix(path, "../")
	})
	return VendorPaths{slices.SortedFunc(maps.Keys(standIns), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }), standIns}
}

// Hide replaces each vendor path in text, where it is a whole path or the start of a longer one.
func (v VendorPaths) Hide(text string) string {
	for _, path := range v.longestFirst {
		var out strings.Builder
		for {
			before, after, found := strings.Cut(text, path)
			if !found {
				break
			}
			// A short name such as /work may well be a value in a fixture.
			leadsOn, isShort := strings.HasPrefix(after, "/"), strings.Count(path, "/") == 1 && filepath.IsAbs(path)
			out.WriteString(before)
			if startsPath(before) && (leadsOn || !isShort && (after == "" || !isInName(after[0]))) {
				out.WriteString(v.standIns[path])
			} else {
				out.WriteString(path)
			}
			text = after
		}
		if out.Len() > 0 {
			text = out.String() + text
		}
	}
	return text
}

func startsPath(before string) bool {
	isEscape := strings.HasSuffix(before, `\n`) || strings.HasSuffix(before, `\t`)
	return before == "" || isEscape || !isInName(before[len(before)-1]) && before[len(before)-1] != '.' && before[len(before)-1] != '~'
}

func isInName(c byte) bool {
	return c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
