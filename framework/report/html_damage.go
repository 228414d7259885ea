package report

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A place is where a request has a damaged field, or lacks it.
type place struct {
	line int
	// missing leads from the value on that line to the field that it lacks, if it lacks one.
	missing fieldpath.Path
}

// placesOf finds one of a result's paths in its request. A wrong mark would mislead, so in doubt it finds nothing.
func (o *outline) placesOf(path fieldpath.Path, r *result.Result) []place {
	if o.isList(topValue) {
		return o.placesInJSONPatch(path, r.Reason)
	}
	found, kind := o.locate(topValue, path, r.Reason), o.fields(topValue)["kind"]
	isInList := o.isList(found.line) || slices.ContainsFunc(o.ancestors(found.line), o.isList)
	switch {
	case kind == r.Kind, isInList, len(found.missing) == 0:
		return []place{found}
	case kind == nil:
		// Outside a list, a merge patch leaves alone what it does not mention.
		return nil
	}
	if from, rest, isFound := o.embedded(path); isFound {
		return []place{o.locate(from, rest, r.Reason)}
	}
	return nil
}

// locate follows a path, which is not empty, from the value on a line.
func (o *outline) locate(from int, path fieldpath.Path, reason result.Reason) place {
	line, missing := o.follow(from, path)
	isLostItem := path.Last().Kind == fieldpath.IndexStep && reason == result.Lost
	switch {
	case o.isNull(line):
		return place{line: line}
	case isLostItem && len(missing) == 0:
		// Another item has moved up to its index.
		list, _ := o.follow(from, path.Parent())
		return place{list, fieldpath.Path{path.Last()}}
	}
	return place{line, missing}
}

// placesInJSONPatch finds the operations on a path, or the place in their value if they set something above it.
func (o *outline) placesInJSONPatch(path fieldpath.Path, reason result.Reason) (places []place) {
	lines := o.children(topValue)
	if len(o.operations) != len(lines) {
		return nil
	}
	for i, operation := range o.operations {
		depth := len(operation.Path)
		if operation.Op == "test" || !operation.Path.Overlaps(path.Generic()) {
			continue
		}
		value, hasValue := o.child(lines[i], fieldpath.Field("value"))
		if !hasValue || depth > len(path) {
			places = append(places, place{line: lines[i]})
			continue
		}
		setsItem := depth > 0 && path[depth-1].Kind != fieldpath.FieldStep
		if setsItem && !o.isSameItem(operation.Op, path[depth-1], value) {
			continue
		}
		if depth == len(path) {
			places = append(places, place{line: lines[i]})
		} else {
			places = append(places, o.locate(value, path[depth:], reason))
		}
	}
	return places
}

// isSameItem says that an operation sets the item that a step chooses, and not one beside it, such as a sidecar.
func (o *outline) isSameItem(op string, step fieldpath.Step, value int) bool {
	if step.Kind == fieldpath.KeyStep {
		return o.selects(step, value, 0)
	}
	return op == "replace"
}

// embedded finds a workload's field in an object of another kind, such as a custom resource with a pod template.
// It looks for the longest end of the path that the object has, and that must be in only one place.
func (o *outline) embedded(path fieldpath.Path) (from int, rest fieldpath.Path, found bool) {
	for start := range len(path) - 1 {
		rest = path[start:]
		// A lone name, such as spec, tells too little if the path had more.
		if start > 0 && len(rest.Parent()) < 2 {
			break
		}
		var candidates []int
		for line := range o.lines {
			if o.ends[line] == line {
				continue
			}
			if _, missing := o.follow(line, rest.Parent()); len(missing) == 0 {
				candidates = append(candidates, line)
			}
		}
		if len(candidates) > 0 {
			return candidates[0], rest, len(candidates) == 1
		}
	}
	return 0, nil, false
}
