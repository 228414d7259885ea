package timeline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An output is what a filter printed for one fixture: a document, or else a rejection.
type output struct {
	at        int
	documents []record.JSON
	rejection *Rejection
}

func (l *Log) addOutput(recorded *record.Output) {
	rejection := rejectionOfRun(recorded)
	if recorded.Together && recorded.Error != "" {
		l.timeline.StreamRejection = rejection
		return
	}
	documents := make([]document, len(recorded.Documents))
	for i, text := range recorded.Documents {
		documents[i] = document{text, record.KindOf(text), record.MetaOf(text)}
	}
	for _, name := range recorded.Fixtures {
		f := l.byName[name]
		if f == nil || f.output != nil {
			continue // a fixture goes through the filter once
		}
		f.events++
		switch {
		case recorded.Error == "":
			f.output = f.findOutput(documents)
		case rejection != nil:
			f.output = &output{at: l.position, rejection: rejection}
		case recorded.TimedOut:
			f.phases[0].Failure = &StepFailure{Cause: ToolTimedOut, Message: recorded.Error}
		default:
			f.phases[0].Failure = &StepFailure{Cause: Unexplained, Message: recorded.Error}
		}
	}
}

// rejectionOfRun is set if the filter itself failed.
func rejectionOfRun(run *record.Output) *Rejection {
	switch {
	case run.Unparsable:
		return &Rejection{Reason: result.Unparsable, Message: run.Error, Conclusive: true}
	case run.Exited:
		return &Rejection{Reason: result.Blocked, Message: run.Error}
	}
	return nil
}

type document struct {
	text record.JSON
	kind string
	meta record.Meta
}

// findOutput picks the fixture's own document. A filter may add to its name, so that is the one with the shortest.
// Any other is an addition, such as a canary.
func (f *fixtureLog) findOutput(documents []document) *output {
	found := &output{at: f.log.position}
	var own record.Meta
	for _, candidate := range documents {
		switch meta := candidate.meta; {
		case candidate.kind != f.Kind || !strings.Contains(meta.Name, f.Name):
		case own.Name == "" || len(meta.Name) < len(own.Name):
			own, found.documents = meta, []record.JSON{candidate.text}
		case meta.Name == own.Name && meta.Namespace == own.Namespace:
			found.documents = append(found.documents, candidate.text)
		}
	}
	if count := len(found.documents); count == 0 {
		found.rejection = &Rejection{Reason: result.Dropped, Message: "the filter's output lacks the document", Conclusive: true}
	} else if count > 1 {
		message := fmt.Sprintf("the filter's output has the document %d times", count)
		found.rejection = &Rejection{Reason: result.Duplicated, Message: message, Conclusive: true}
	}
	return found
}

// Output is the document that a filter printed for a fixture, less planted fields. It is nil if there is none to create.
func (l *Log) Output(name string) Object {
	printed := l.byName[name].output
	if printed == nil || printed.rejection != nil {
		return nil
	}
	object := printed.documents[0].Object()
	plant.Strip(object)
	return object
}

// Additions lists the documents of a filter's output that are none of its fixtures.
func (l *Log) Additions(recorded *record.Output) []record.JSON {
	isFixture := map[string]bool{}
	for _, name := range recorded.Fixtures {
		if f := l.byName[name]; f != nil && f.output != nil {
			for _, text := range f.output.documents {
				isFixture[text.String()] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(recorded.Documents), func(text record.JSON) bool { return isFixture[text.String()] })
}

// filterWrites compares what the server stores of a filter's output with what it stores of the input.
// So two spellings of one value are equal, and so are a default and its absence.
func (f *fixtureLog) filterWrites(fixture *Fixture) []*Write {
	if f.output == nil {
		return nil
	}
	write := &Write{
		Actor: Tool, Channel: FilterOutput, Target: fixture.Self, Position: f.output.at,
		Expected: f.withoutDefaults(fixture.Baseline), Before: fixture.Baseline, Rejection: f.output.rejection,
	}
	if write.Rejection != nil {
		return []*Write{write}
	}
	write.requested = sync.OnceValue(f.output.documents[0].Object)
	writes := append([]*Write{write}, f.additionWrites(fixture)...)
	for _, s := range f.steps {
		if s.Action != record.ApplyOutput {
			continue
		}
		if write.Rejection = s.rejection; s.Stored != nil && s.Error == "" {
			write.Stored = withNamespaceOf(write.Requested(), s.Stored.Object())
			writes = append(writes, f.strictValidation(*write)...)
		}
	}
	return writes
}

// withoutDefaults leaves out what the server added to the manifest. A filter never saw that, and may set it.
func (f *fixtureLog) withoutDefaults(stored Object) Object {
	var defaults []diff.Change
	manifest := fieldpath.Finder{Object: f.manifest()}
	fieldpath.Walk(fieldpath.Match{Value: stored}, f.kind.ListKeys, func(place fieldpath.Match) bool {
		// The UID tells the diff which values the server assigns to each object.
		isKept := ValueAt(&manifest, place.Path) != nil || place.Path.EndsInKey() || place.Path.HasPrefix(uidPath)
		if !isKept {
			defaults = append(defaults, diff.Change{Type: diff.Removed, Path: slices.Clone(place.Path), Before: place.Value})
		}
		return isKept
	})
	return diff.Apply(stored, defaults)
}

// withNamespaceOf undoes kubeskew's choice of the namespace in which the output was created.
func withNamespaceOf(output, stored Object) Object {
	path := fieldpath.Fields("metadata", "namespace")
	namespace := fieldpath.Get(output, path)
	if namespace == nil {
		return stored // kubectl would supply it
	}
	return diff.Apply(stored, []diff.Change{{Type: diff.Changed, Path: path, Before: fieldpath.Get(stored, path), After: namespace}})
}

var unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)

// strictValidation is kubectl apply's rejection of an output with fields that the server does not know, if it has any.
func (f *fixtureLog) strictValidation(write Write) []*Write {
	rejection := &Rejection{Reason: result.Rejected, Conclusive: true}
	manifest := fieldpath.Finder{Object: f.manifest()}
	for _, s := range f.steps {
		if s.Action != record.Validate || s.Status == nil {
			continue
		}
		for _, named := range unknownField.FindAllStringSubmatch(s.Status.Message, -1) {
			if path, err := fieldpath.Parse(named[1]); err == nil && manifest.Get(path) == nil {
				rejection.UnknownFields = append(rejection.UnknownFields, path)
			}
		}
	}
	const firstToNameThem = 25
	if f.log.job.Version.Minor < firstToNameThem {
		rejection.UnknownFields = f.droppedByServer(write.Stored)
	}
	if len(rejection.UnknownFields) == 0 {
		return nil
	}
	write.Stored, write.Rejection = nil, rejection
	return []*Write{&write}
}

// droppedByServer lists the fields that the filter added and the server did not store. It misses those with a zero value.
func (f *fixtureLog) droppedByServer(stored Object) (paths []fieldpath.Path) {
	manifest := fieldpath.Finder{Object: f.manifest()}
	for _, change := range diff.Objects(f.log.Output(f.Name), stored, f.kind.ListKeys) {
		isField := change.Path[len(change.Path)-1].Kind == fieldpath.FieldStep
		wasAdded := !IsZero(change.Before) && manifest.Get(change.Path) == nil
		if change.Type == diff.Removed && isField && wasAdded {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// additionWrites are the other documents that name the fixture. The driver has tried each with a dry run.
func (f *fixtureLog) additionWrites(fixture *Fixture) (writes []*Write) {
	for _, object := range f.related {
		for _, sent := range object.requests {
			write := additionWrite(object, sent)
			write.Target, write.Expected = f.unlistedTarget(fixture, object, sent.Body.Object())
			writes = append(writes, write)
		}
	}
	return writes
}

func additionWrite(object *objectLog, sent request) *Write {
	write := &Write{
		Actor: Tool, Channel: FilterOutput, Target: otherTarget(object), Position: sent.at,
		Request: sent.Request, Rejection: object.rejectionOf(sent), requested: sync.OnceValue(sent.Body.Object),
	}
	if write.Rejection != nil {
		write.Rejection.Conclusive = true // kubectl apply would stop at it
	} else if len(object.revisions) > 0 {
		write.Stored = object.revisions[0].object()
	}
	return write
}
