package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/result"
)

// paths are as a profile writes them, so that each is listed once for all kinds.
func (f *finding) paths() []string {
	var paths set[string]
	for _, r := range f.results {
		for _, path := range r.Paths {
			paths.add(result.PodRelative(r.Kind, path))
		}
	}
	return paths.items
}

// fieldNames lists the fields as people name them, such as lifecycle.preStop.sleep. The example's come first.
func (f *finding) fieldNames() []string {
	var names set[string]
	fieldsOfCheck := fieldsByCheck(f.report)
	for _, r := range f.results {
		names.addAll(fieldNamesOf(r, fieldsOfCheck))
	}
	return names.items
}

// fieldsBeyondTitle is empty if the title names every field.
func (f *finding) fieldsBeyondTitle(most int) string {
	const inTitle = 2
	names := f.fieldNames()
	if len(names) <= inTitle || f.future || !f.status.damaged() {
		return ""
	}
	return strings.Join(display.FirstOf(names, most), ", ")
}

// fieldsThatOnlyWarn are those of a failing finding that its title does not count.
func (f *finding) fieldsThatOnlyWarn() []string {
	if f.future {
		return nil
	}
	counted := f.worstPart().fieldNames()
	return slices.DeleteFunc(f.fieldNames(), func(name string) bool { return slices.Contains(counted, name) })
}

func fieldsByCheck(r *result.Report) map[string][]string {
	fields := map[string][]string{}
	for _, check := range r.Checks {
		fields[check.ID] = check.Fields
	}
	return fields
}

func fieldNamesOf(r *result.Result, fieldsOfCheck map[string][]string) (names []string) {
	paths := genericPaths(r)
	// A tool that stops at an object harms no path of it.
	if len(paths) == 0 {
		paths = fieldsOfCheck[r.Check]
	}
	for _, path := range paths {
		names = append(names, fieldName(path, paths))
	}
	return names
}

var lastListItem = regexp.MustCompile(`\[(\w+=[^\]]*|\d+)\]$`)

func genericPaths(r *result.Result) (paths []string) {
	for _, path := range r.Paths {
		path = result.GenericPath(r.Kind, path)
		if r.Mechanism == diagnosis.Reordered {
			path = lastListItem.ReplaceAllString(path, "")
		}
		paths = append(paths, path)
	}
	return paths
}

const inContainer = "pod.spec.containers[*]."

var inOtherContainer = regexp.MustCompile(`^pod\.spec\.(init|ephemeral)Containers\[\*\]\.`)

// fieldName leaves out the way to a pod's spec and to its containers. It names an init or
// ephemeral container only if the same field of an ordinary one is not among the paths.
func fieldName(path string, among []string) string {
	if ordinary := inOtherContainer.ReplaceAllLiteralString(path, inContainer); slices.Contains(among, ordinary) {
		path = ordinary
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, inContainer), "pod.spec.")
}
