package diagnosis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/framework/allowed"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// Notes lists what is worth knowing about a run, and is no fault.
func (e *Explainer) Notes() []string {
	notes := slices.Concat(e.notesOnOwns(), e.notesOnExpect())
	for _, recorded := range e.judge.Timelines() {
		if recorded.Auxiliary {
			continue
		}
		notes = slices.Concat(notes, recorded.Notes, notesOnFalseStart(recorded), notesOnOtherObjects(recorded.UnrelatedWrites, ""))
		for _, fixture := range recorded.Fixtures {
			notes = slices.Concat(notes, notesOnCopies(fixture), notesOnOtherObjects(fixture.Writes, fixture.Name), notesOnRepeats(fixture))
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

func (e *Explainer) notesOnOwns() (notes []string) {
	// A deployer may add what it likes, so it has no use for owns.
	if learned := e.learnedOwns(); len(learned) > 0 && e.job.Profile.Type != profile.Deployer {
		notes = append(notes, "the profile has no owns, so the tool was taken to own what it changes on a plain fixture. "+
			"To pin that down, add to owns:\n  - "+strings.Join(learned, "\n  - "))
	}
	isHarmed := map[*timeline.Fixture]bool{}
	for _, violation := range e.judge.AllViolations() {
		isHarmed[violation.Fixture] = true
	}
	wentWell := func(fixture *timeline.Fixture) bool {
		return fixture.Acted && !fixture.Profile.LearnsOwns && !isHarmed[fixture]
	}
	for _, line := range e.additionsOutsideOwns(wentWell) {
		notes = append(notes, "the tool adds a value outside owns; if that is meant, add to owns: "+line)
	}
	return notes
}

func (e *Explainer) notesOnExpect() (notes []string) {
	for _, path := range e.judge.UntestedExpectations() {
		notes = append(notes, "expect was never tested for "+path+": with ifPresent, it matched nothing in any fixture")
	}
	return notes
}

func notesOnFalseStart(recorded *timeline.Timeline) []string {
	if len(recorded.Processes) < 2 || recorded.Processes[1].Crash != nil || !recorded.ToolActed() {
		return nil
	}
	first := recorded.Processes[0]
	if first.Crash == nil || slices.ContainsFunc(recorded.Fixtures, func(f *timeline.Fixture) bool { return f.Process == 0 && f.Acted }) {
		return nil
	}
	return []string{"the tool exited at its first start, and worked at the second: " + first.Crash.Cause}
}

// notesOnCopies names each copy of a fixture as the profile's children would.
func notesOnCopies(fixture *timeline.Fixture) (notes []string) {
	for _, write := range fixture.ToolWrites() {
		isCreated := write.Channel == timeline.APIRequest && write.Before == nil && write.Stored != nil
		isUndeleted := write.Target.Resource == fixture.Self.Resource && write.Phase > 0 && write.Target.Name == fixture.Name
		if write.Target.Role == timeline.Copy && isCreated && !isUndeleted && !fixture.Planted {
			notes = append(notes, "the tool makes an object from each fixture; to have all of it judged, add to children: "+childLine(fixture, write))
		}
	}
	return notes
}

func childLine(fixture *timeline.Fixture, created *timeline.Write) string {
	kind := created.Target.Kind.Name
	before, after, hasName := strings.Cut(created.Target.Name, fixture.Name)
	if !hasName {
		return fmt.Sprintf("{kind: %s}", kind)
	}
	// The end of a name may be made up anew for each child.
	if strings.ContainsAny(after, "0123456789") || created.Request.Meta.GenerateName != "" {
		after = after[:strings.LastIndex(after, "-")+1] + "*"
	}
	return fmt.Sprintf(`{kind: %s, name: "%s${case}%s"}`, kind, before, after)
}

func notesOnOtherObjects(writes []*timeline.Write, fixtureName string) (notes []string) {
	for _, write := range writes {
		isOthers := write.Target.Role == timeline.Other && write.Target.Kind.Name != "" && len(write.Expected) > 0
		if !isOthers || write.Actor != timeline.Tool || !write.ChangedObject() || write.Expected["kind"] == nil {
			continue
		}
		name := write.Target.Name
		if fixtureName != "" {
			name = strings.ReplaceAll(name, fixtureName, "*")
		}
		notes = append(notes, "the tool changes the "+write.Target.Kind.Name+" "+name+", which is no fixture; only the loss of a new field counts there")
	}
	return notes
}

// notesOnRepeats finds a write that the tool sends again and again to no effect. That wastes requests, but is no loop.
func notesOnRepeats(fixture *timeline.Fixture) []string {
	const often = 5
	repeats := map[string]int{}
	for _, write := range fixture.ToolWrites() {
		if !write.ChangedNothing() || write.Subresource() != "" {
			continue
		}
		key := fmt.Sprint(write.Phase, write.Request.URL, write.Request.Body)
		if repeats[key]++; repeats[key] >= often {
			return []string{"the tool sends the same " + write.Request.Method + " of " + write.Request.Resource.Resource + " again and again, and it changes nothing"}
		}
	}
	return nil
}

// Unexercised tells what the tool's own roles and webhook rules allow, and it was not seen to do.
func (e *Explainer) Unexercised() []string {
	isSeen := map[allowed.Seen]bool{}
	for _, recorded := range e.judge.Timelines() {
		for _, request := range recorded.Requests {
			if !request.IsWrite() || !request.Succeeded() || request.DryRun {
				continue
			}
			resource := request.Resource.GroupResource()
			isSeen[allowed.Seen{Resource: resource, Subresource: request.Subresource, Verb: request.Verb}] = true
			if request.Created() {
				isSeen[allowed.Seen{Resource: resource, Verb: "create"}] = true // an apply can create too
			}
		}
		for _, call := range recorded.Calls {
			isSeen[allowed.Seen{Resource: call.Resource.GroupResource(), Subresource: call.Subresource, Operation: call.Operation}] = true
		}
	}
	return allowed.Unexercised(e.job.Permissions, slices.Collect(maps.Keys(isSeen)))
}

// UntriedUpdates lists the kinds that the tool updates whole, where the object never held a new field. A typed PUT would go unnoticed there.
func (e *Explainer) UntriedUpdates() (kinds []string) {
	heldNewField := map[string]bool{}
	note := func(writes []*timeline.Write) {
		for _, write := range writes {
			kind := write.Target.Kind
			isWholeUpdate := write.Request != nil && write.Request.Verb == "update" && write.Subresource() == ""
			if isWholeUpdate && (kind.HasPod || kind.Name == "Service") && write.Target.Role != timeline.TheFixture && !heldNewField[kind.Name] {
				heldNewField[kind.Name] = write.Target.ViewKind.HasNewField(write.Expected)
			}
		}
	}
	for _, recorded := range e.judge.Timelines() {
		note(recorded.UnrelatedWrites)
		for _, fixture := range recorded.Fixtures {
			note(fixture.Writes)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(heldNewField)) {
		if !heldNewField[kind] {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
