package timeline

import (
	"maps"
	"slices"
	"sync"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

// build turns a fixture's events into a Fixture.
func (f *fixtureLog) build() *Fixture {
	fixture := &Fixture{
		Name: f.Name, Family: f.Family, Kind: f.kind, Parts: f.Parts, Scaffolding: f.Scaffolding,
		Manifest: f.manifest(), Profile: f.profile, Consent: f.consent(), OwnContainer: f.OwnContainer,
		Optional: f.Situation != "", WithStatus: f.WithStatus, Planted: f.Planted, Process: f.process,
		Self: f.fixtureTarget(), SplitInto: f.splitInto, Phases: slices.Clone(f.phases), Edits: f.edits(),
	}
	for i := range fixture.Phases {
		fixture.Phases[i].Staged = f.isStaged(i)
	}
	for _, made := range f.marks {
		if made.State == record.Overwritten {
			fixture.Overwritten = append(fixture.Overwritten, made.Detail)
		}
	}
	if f.baseline != nil {
		fixture.Baseline = f.baseline.Stored.Object()
	}
	if fixture.Baseline != nil {
		fixture.Writes = f.writes(fixture)
	}
	for _, write := range fixture.Writes {
		isToolsChild := write.Actor == Tool && write.Target.Role == Child && write.Stored != nil
		if isToolsChild && !slices.Contains(fixture.Children, write.Target) {
			fixture.Children = append(fixture.Children, write.Target)
		}
	}
	fixture.Observations = f.observe(fixture)
	if refusal := f.refusalWrite(fixture); refusal != nil {
		fixture.Writes = append(fixture.Writes, refusal)
		slices.SortStableFunc(fixture.Writes, byPosition)
	}
	return fixture
}

// writes has one adapter for each way in which a tool is given a fixture.
func (f *fixtureLog) writes(fixture *Fixture) (writes []*Write) {
	switch {
	case f.Filtered:
		writes = f.filterWrites(fixture)
	case f.Deployed:
		writes = append(f.deployerWrites(fixture), f.writesAround(fixture)...)
	default:
		writes = append(f.writesToFixture(fixture), f.writesAround(fixture)...)
	}
	for _, write := range writes {
		write.Phase, write.Situation = f.phaseAt(write.Position), f.situationAt(write.Position)
		write.changes = sync.OnceValue(write.findChanges)
	}
	slices.SortStableFunc(writes, byPosition)
	return writes
}

func byPosition(a, b *Write) int { return a.Position - b.Position }

func (f *fixtureLog) fixtureTarget() *Target {
	target := &Target{Role: TheFixture, Resource: f.Resource, Name: f.Name, Kind: f.self.kind, ViewKind: f.kind}
	if f.Places != nil {
		target.Role, target.Parts, target.viewed = CustomResource, f.Places, f.Places
	}
	return target
}

// writesToFixture is for a fixture that kubeskew put in the cluster.
func (f *fixtureLog) writesToFixture(fixture *Fixture) []*Write {
	h := &history{log: f.log, object: f.self, target: fixture.Self, created: fixture.Baseline}
	if h.target.Role == CustomResource {
		h.expected = h.target.partsOf(fixture.Manifest)
		h.created = f.customResource(fixture.Manifest)
	} else {
		h.expected = withoutUnwrittenStatus(fixture.Baseline, fixture.Manifest)
	}
	h.replacement = func(first *revision) (*Target, Object) {
		if f.situationAt(first.at) != result.Deleted {
			return h.target, h.expected // the tool replaced the fixture
		}
		return f.unlistedTarget(fixture, f.self, first.object())
	}
	return h.writes()
}

// withoutUnwrittenStatus leaves out a status that only the server filled in.
func withoutUnwrittenStatus(stored, manifest Object) Object {
	if manifest["status"] != nil {
		return stored
	}
	stored = maps.Clone(stored)
	delete(stored, "status")
	return stored
}

// customResource is an operator's resource as kubeskew sent it, as far as it holds parts of the fixture.
func (f *fixtureLog) customResource(manifest Object) Object {
	resource := Object{}
	for _, place := range f.Places {
		if value := fieldpath.Get(manifest, place.From); value != nil {
			fieldpath.Put(resource, place.To, value)
		}
	}
	return resource
}

// writesAround are those to the fixture's children, and to the unlisted objects that name it.
func (f *fixtureLog) writesAround(fixture *Fixture) (writes []*Write) {
	waitedForPods := f.rollout() != nil
	for _, object := range slices.Concat(f.children, f.related) {
		source := f.sourceOf(object)
		switch {
		case source != nil && (waitedForPods || len(object.requests)+len(object.calls) > 0):
			writes = append(writes, f.writesToControlled(fixture, object, source)...)
		case len(object.requests) > 0:
			h := &history{log: f.log, object: object}
			h.target, h.expected = f.targetAround(fixture, object)
			writes = append(writes, h.writes()...)
		}
	}
	return writes
}

// targetAround describes a child or an unlisted object, and gives the fixture's values that it should have.
func (f *fixtureLog) targetAround(fixture *Fixture, object *objectLog) (target *Target, expected Object) {
	if len(object.revisions)+len(object.requests) == 0 {
		return otherTarget(object), nil
	}
	switch first, byTool := f.log.firstSeen(object); {
	case object.childRule != nil:
		target = f.madeFromFixture(Child, object, first)
		return target, target.partsOf(fixture.Baseline)
	case byTool:
		return f.unlistedTarget(fixture, object, first)
	}
	return otherTarget(object), nil
}

// unlistedTarget describes an object that the tool made. It is a copy if it has the fixture's marker.
func (f *fixtureLog) unlistedTarget(fixture *Fixture, object *objectLog, first Object) (target *Target, expected Object) {
	if target := f.madeFromFixture(Copy, object, first); f.hasMarker(target, first) {
		return target, target.partsOf(fixture.Baseline)
	}
	return otherTarget(object), nil
}

func otherTarget(object *objectLog) *Target {
	return &Target{Role: Other, Resource: object.resource, Name: object.name, Kind: object.kind, ViewKind: object.kind}
}

// firstSeen is an object's first revision or, if it was never stored, the tool's first request for it.
func (l *Log) firstSeen(object *objectLog) (first Object, byTool bool) {
	if len(object.revisions) == 0 {
		return object.requests[0].Body.Object(), true
	}
	_, byTool = l.requestBehind(object, 0, object.requests)
	return object.revisions[0].object(), byTool
}

func (l *Log) writesToUnrelated(object *objectLog) (writes []*Write) {
	situation := result.Bystander
	if !l.job.Profile.ReadsCluster() {
		situation = result.Created
		for _, sent := range object.requests {
			writes = append(writes, additionWrite(object, sent))
		}
	} else if len(object.requests) > 0 {
		writes = (&history{log: l, object: object, target: otherTarget(object)}).writes()
	}
	for _, write := range writes {
		write.Situation = situation
		write.changes = sync.OnceValue(write.findChanges)
	}
	return writes
}

// edits lists the owner's, with the keyed paths that a diff gives.
func (f *fixtureLog) edits() (edits []Edit) {
	for _, s := range f.steps {
		wasMade := s.Error == "" || s.Action == record.RunTool
		for _, edit := range s.Edits {
			if !wasMade || len(edit.Path) == 0 {
				continue
			}
			if found := fieldpath.Find(f.manifest(), edit.Path, f.kind.ListKeys); len(found) == 1 {
				edit.Path = found[0].Path
			}
			edits = append(edits, Edit{Edit: edit, Phase: s.phase, Began: s.Began})
		}
	}
	if f.Deployed {
		edits = append(edits, f.removalsBetweenManifests()...)
	}
	return edits
}
