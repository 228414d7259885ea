package judge

import (
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/complaint"
	"github.com/kubeskew/kubeskew/framework/result"
)

func (e *Evidence) addComplaints(all ...complaint.Complaint) {
	for _, c := range all {
		if !slices.ContainsFunc(e.complaints, func(known complaint.Complaint) bool { return known.Field == c.Field }) {
			e.complaints = append(e.complaints, c)
		}
	}
}

// named finds the new field in a part that a complaint is about.
// If any check tests a field of that name, only that check is blamed. Otherwise any new field that the part sets may match.
func (f *fixture) named(part *record.Part, c complaint.Complaint) fieldpath.Path {
	isNew := func(path fieldpath.Path) bool {
		field, _ := catalogue.FieldAt(f.kind.CatalogueKey(path))
		return path[len(path)-1].Name == c.Field && (field.Library != "" || field.LastLibrary != "" || f.kind.Sampled && f.kind.NewerField(path) != nil)
	}
	if at := slices.IndexFunc(part.Fields, isNew); at >= 0 {
		return part.Fields[at]
	}
	if slices.ContainsFunc(f.Parts, func(other record.Part) bool { return slices.ContainsFunc(other.Fields, isNew) }) {
		return nil
	}
	for _, value := range part.Values {
		for depth := 1; depth <= len(value); depth++ {
			if value[depth-1].Name == c.Field && isNew(value[:depth]) {
				return value[:depth]
			}
		}
	}
	return nil
}

// Choked says that the tool has called a field of a fixture unknown, and has not done its job on that fixture.
func (e *Evidence) Choked() bool {
	return len(e.complaints) > 0 && slices.ContainsFunc(e.fixtures, func(f *fixture) bool { return !f.isExtra() && f.isChokedOn() })
}

func (f *fixture) isChokedOn() bool {
	return slices.ContainsFunc(f.Parts, func(part record.Part) bool {
		_, field := f.chokedOn(part.Check)
		return field != nil
	})
}

// wasWrittenTo says that the tool wrote to the fixture or a child.
// That proves it could read the fixture, even if it did not do its job.
func (f *fixture) wasWrittenTo() bool {
	return slices.ContainsFunc(f.writes, func(w *write) bool { return w.Succeeded() && w.history.stage != inResource })
}

// chokedOn finds a check's field that the tool called unknown. It counts only if the tool also failed: many tools warn and carry on.
func (f *fixture) chokedOn(check string) (line string, field fieldpath.Path) {
	if f.baseline == nil || check == plain || (f.acted() || f.wasWrittenTo()) && (f.settled || f.evidence.crash == nil) {
		return "", nil
	}
	for _, c := range f.evidence.complaints {
		if field := f.named(f.part(check), c); field != nil && f.baseline.Get(field) != nil {
			return c.Line, field
		}
	}
	return "", nil
}

// chokes finds a tool that stops at an unknown field.
// The control need not have passed: one unreadable object fails the tool's whole LIST.
func chokes(q *inquiry) *Finding {
	if q.fixture == nil || len(q.complaints) == 0 || q.broke != nil && q.broke.State != record.NotStarted {
		return nil
	}
	if q.group.control.fellShort() == nil && leavesStatusAlone(q) != nil {
		return nil // it would not have acted without the field either
	}
	witnesses := []*fixture{q.fixture}
	if q.fixture.baseline == nil && !q.group.control.acted() && !q.group.control.wasWrittenTo() {
		witnesses = q.witnesses() // this fixture was never created, so look at those that were there before the tool
	}
	for _, f := range witnesses {
		// A lost field or a refusal by the server is better evidence, so leave those to later rules.
		j := f.judge()
		line, field := f.chokedOn(q.carried)
		if field == nil || f.declines(field) || len(j.damage.of[q.carried]) > 0 || j.refusal != nil && j.refusal.reason != result.Blocked {
			continue
		}
		reason := result.Blocked
		if q.crash != nil {
			reason = result.Crashed
		}
		found := q.explainConduct(reason, strictDecode, "the tool cannot read an object that has this field: "+line, nil, source{})
		if j.refusal != nil && len(f.Parts) == 1 {
			found = q.explainRefusal(j.refusal, nil)
		}
		found.Paths, found.Situation, found.Diagnosis.NeedsLibrary = []string{field.String()}, f.situationAt(q.events), q.Check.Library
		return found
	}
	return nil
}
