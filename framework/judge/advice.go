package judge

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
)

// ownsAdvice suggests adding these paths to the profile's owns.
func ownsAdvice(lines []string) string {
	return "If that is meant, add to owns:\n  - " + strings.Join(forBothLists(lines), "\n  - ")
}

// forBothLists shortens a path that is listed for both containers and initContainers to one that starts with "container".
func forBothLists(lines []string) (short []string) {
	const main, init = "pod.spec.containers", "pod.spec.initContainers"
	for _, line := range lines {
		rest := strings.TrimPrefix(strings.TrimPrefix(line, main), init)
		if slices.Contains(lines, main+rest) && slices.Contains(lines, init+rest) && strings.HasPrefix(rest, "[") {
			line = fixtures.EitherContainer + strings.TrimPrefix(rest, "[*]")
		}
		short = append(short, line)
	}
	slices.Sort(short)
	return slices.Compact(short)
}

// looksDeliberate says whether to suggest owns for some damage. Never if the tool lost a field that it does not know.
func (q *inquiry) looksDeliberate(d damage) bool {
	if f := d.history.fixture; f == nil || f.standsBy() || d.undone || d.in(inResource, inUnlisted) {
		return false
	}
	_, lacks := q.gapAt(d)
	return d.Type != diff.Removed || wasSwapped(d) || !lacks && !wentWholesale(d)
}

// deliberatePaths lists the paths to suggest for owns. It covers all fixtures, so that one edit of the profile is enough.
func (q *inquiry) deliberatePaths() []string {
	if q.deliberate != nil {
		return q.deliberate
	}
	tried := map[string]bool{}
	for _, f := range q.fixtures {
		var paths []fieldpath.Path
		for _, all := range f.judge().damage.of {
			for _, d := range all {
				if key := f.Name + patterns(f.kind, []fieldpath.Path{d.Path})[0]; !tried[key] && q.looksDeliberate(d) {
					paths, tried[key] = append(append(paths, d.Path), swappedFor(d)...), true
				}
			}
		}
		q.deliberate = append(q.deliberate, patterns(f.kind, paths)...)
	}
	slices.Sort(q.deliberate)
	q.deliberate = slices.Compact(q.deliberate)
	return q.deliberate
}

// spelledName matches the name of a fixture, also as a tool may spell it in a variable.
var spelledName = sync.OnceValue(func() *regexp.Regexp {
	kinds := []string{record.SampleName}
	for _, kind := range fixtures.Kinds() {
		kinds = append(kinds, kind.Name)
	}
	return regexp.MustCompile(`(?i)(future[-_])?(` + strings.Join(kinds, "|") + `)[-_]\d{5}`)
})

// patterns writes paths as a profile would, with wildcards, so that they fit every fixture, kind and container.
func patterns(kind fixtures.Kind, paths []fieldpath.Path) (lines []string) {
	for _, path := range paths {
		path = slices.Clone(path)
		if kind.HasPod && (len(kind.PodPath) > 0 && !fixtures.InStatus(path) || path[0].Name == "spec") {
			path, _ = path.Rebase(kind.PodPath, fieldpath.Fields("pod"))
		}
		for i, step := range path {
			if step.Kind == fieldpath.IndexStep || step.Kind == fieldpath.KeyStep && i < len(path)-1 {
				path[i] = fieldpath.Step{Kind: fieldpath.AnyStep}
			}
		}
		lines = append(lines, spelledName().ReplaceAllString(path.String(), "*"))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
