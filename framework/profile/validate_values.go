package profile

import (
	"maps"
	"net/url"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// path parses a path, with a glob for each value that only the run knows. It is nil if faulty.
func (v *validator) path(at place, text string) fieldpath.Path {
	path, err := fieldpath.Parse(v.sample(text, "*"))
	if err != nil {
		v.fault(at, "%v", err)
	}
	return fixtures.InBothLists(path)[0] // the two lists have one shape
}

func (v *validator) regexp(at place, text string) {
	if _, err := syntax.Parse(v.sample(text, "x"), syntax.Perl); err != nil {
		v.fault(at, `%v; put \ before a character that stands for itself`, err)
	}
}

func (v *validator) url(at place, text string) {
	if strings.HasPrefix(text, "${") {
		return
	}
	parsed, err := url.Parse(v.sample(text, "1"))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		v.fault(at, "%.100q is not a URL such as http://127.0.0.1:${port}/healthz", text)
	}
}

func (v *validator) urlPath(at place, text string) {
	if !strings.HasPrefix(v.sample(text, "/"), "/") {
		v.fault(at, "the path must start with /")
	}
}

// object checks a whole manifest.
func (v *validator) object(at place, object Object, named bool) {
	for _, key := range []string{"apiVersion", "kind"} {
		if value, _ := object[key].(string); value == "" {
			v.fault(at.Key(key), "the object needs its %s", key)
		}
	}
	metadata, _ := object["metadata"].(Object)
	if name, _ := metadata["name"].(string); name == "" && named {
		v.fault(at.Key("metadata"), `the object needs metadata.name, such as "${case}"`)
	}
	v.metadata(at, object)
}

// metadata catches the commonest slip in a manifest: an unquoted true or 1 as a label or annotation.
func (v *validator) metadata(at place, object Object) {
	metadata, _ := object["metadata"].(Object)
	for _, key := range []string{"annotations", "labels"} {
		values, _ := metadata[key].(Object)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, isString := values[name].(string); !isString && values[name] != nil {
				v.fault(at.Key("metadata").Key(key).Key(name), "the value of %s must be text; put it in quotes", name)
			}
		}
	}
}
