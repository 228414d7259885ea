package diagnosis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/diff"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

func (e *Explainer) explainFailure(explanation *Explanation, verdict judge.Verdict) {
	violations := withoutLaterContainers(verdict.Violations)
	// A loss says more than a change beside it.
	first := violations[max(0, slices.IndexFunc(violations, func(v judge.Violation) bool { return v.Change.Type == diff.Removed }))]

	explanation.Situation = first.Situation
	explanation.Paths = pathsOf(violations)
	explanation.Message = e.failureMessage(explanation.Message, first, violations)
	mechanism, shownBy := e.firstMechanism(first, violations)
	explanation.Mechanism = mechanism
	explanation.Diagnosis = &result.Diagnosis{
		Diff:         shortDiff(violations),
		NeedsLibrary: e.libraryFor(mechanism, violations),
		Remedy:       e.remedy(mechanism, shownBy),
		Timeline:     e.moments(first),
	}
	explanation.Diagnosis.Request, explanation.RequestBody = requestOf(first)
	if !slices.ContainsFunc(violations, func(v judge.Violation) bool { return !e.looksDeliberate(v) }) {
		explanation.Message += "\n" + ownsAdvice(e.ownsToAdd())
	}
}

// withoutLaterContainers leaves out the containers that repeat the first, unless they alone were harmed.
func withoutLaterContainers(violations []judge.Violation) []judge.Violation {
	firsts := slices.DeleteFunc(slices.Clone(violations), func(v judge.Violation) bool { return isInLaterContainer(v.Change.Path) })
	if len(firsts) == 0 {
		return violations
	}
	return firsts
}

func isInLaterContainer(path fieldpath.Path) bool {
	container := fixtures.ContainerOf(path)
	return container != nil && slices.ContainsFunc(container.Last().Keys, func(key fieldpath.Key) bool {
		return strings.TrimPrefix(key.Value, "init-") == fixtures.Later
	})
}

func pathsOf(violations []judge.Violation) (paths []string) {
	for _, violation := range violations {
		if path := violation.Path(); path != "" {
			paths = append(paths, path)
		}
	}
	if first := violations[0]; paths == nil && first.Rule == judge.WriteRejected {
		for _, field := range fieldsOfCheck(first) {
			paths = append(paths, field.String())
		}
	}
	return paths
}

// fieldsOfCheck stand in where a write was rejected without losing anything.
func fieldsOfCheck(violation judge.Violation) (fields []fieldpath.Path) {
	if violation.Fixture == nil {
		return nil
	}
	for _, part := range violation.Fixture.Parts {
		if part.Check == violation.Check {
			fields = slices.DeleteFunc(slices.Clone(part.Fields), isInLaterContainer)
		}
	}
	return fields
}

// To say that a field is immutable, a server prints all of it, or a diff of its own structs.
var (
	dumpedValue = regexp.MustCompile(`(?s)(Invalid value: )(?:[\w.&*]*\{|\[).{200,}(: field is immutable)`)
	dumpedDiff  = regexp.MustCompile(`(?s)(pod updates may not change fields other than [^\n]*)\n.*`)
)

// failureMessage words the rules that have no fixed text. It is given that of the others.
func (e *Explainer) failureMessage(text string, first judge.Violation, all []judge.Violation) string {
	switch first.Rule {
	case judge.ValueDamaged, judge.StaleValue:
		return whereItHappened(first) + whatHappened(first)
	case judge.WriteRejected:
		return rejectionMessage(text, first)
	case judge.ExpectationUnmet:
		return unmetMessage(all)
	case judge.UsesRemovedAPI:
		resource := first.Request.Resource
		removal, _ := catalogue.RemovedAPI(resource)
		return fmt.Sprintf("the tool asks for %s of %s, which Kubernetes 1.%d removes", resource.Resource, resource.GroupVersion(), removal.Minor)
	case judge.FieldTooNew:
		return tooNewMessage(first)
	case judge.ToolExited:
		if first.Situation == result.Existing {
			return "the tool exits as it starts if objects with new fields are there already: " + text
		}
	case judge.SurpriseRollout:
		if !first.Fixture.IsPlain() {
			return text + "; it left a plain " + first.Fixture.Kind.Name + " alone"
		}
	}
	return strings.TrimSpace(text)
}

func whereItHappened(violation judge.Violation) string {
	target := violation.Target
	switch {
	case target.Role == timeline.Copy || target.Role == timeline.Other:
		return fmt.Sprintf("in the %s %s, which the profile does not list, ", cmp.Or(target.Kind.Name, "object"), target.Name)
	case target.Role == timeline.Child:
		return fmt.Sprintf("in the %s that the tool made, ", target.Kind.Name)
	case target.Role == timeline.Controlled:
		return fmt.Sprintf("in a %s of the workload, ", target.Kind.Name)
	case target.Role == timeline.CustomResource:
		return "in the custom resource as stored, "
	case violation.Write.Channel == timeline.FilterOutput:
		return "in the filter's output, "
	}
	return "the write succeeded, but "
}

func whatHappened(violation judge.Violation) string {
	switch {
	case isStale(violation):
		return "a value is as it was before its owner changed or removed it"
	case violation.Change.Type == diff.Removed:
		return "the field is gone"
	case violation.Fixture.Consent != timeline.OptedIn:
		return "it changed an object that did not opt in"
	case violation.Change.Type == diff.Moved:
		return "the items of a list are reordered"
	}
	return "it changed a value that the profile does not own"
}

// isStale says that the tool left or restored a value that the owner had edited.
func isStale(violation judge.Violation) bool {
	if violation.Rule != judge.ValueDamaged {
		return violation.Rule == judge.StaleValue
	}
	return slices.ContainsFunc(violation.Fixture.Edits, func(edit timeline.Edit) bool {
		isSameField := edit.Path.Generic().String() == violation.Change.Path.Generic().String()
		wasEdited := edit.Began <= violation.Write.Position
		return isSameField && wasEdited && violation.Change.Type == diff.Changed && diff.Equal(edit.From, violation.Change.After)
	})
}

func rejectionMessage(text string, violation judge.Violation) string {
	write := violation.Write
	switch {
	case write.Rejection.UnknownFields != nil:
		return "kubectl apply would refuse the filter's output, for a field that no " + write.Target.Kind.Name + " has"
	case write.Channel == timeline.FilterOutput && write.Target.Role == timeline.Other:
		return "the server refuses an object that the filter adds: " + text
	}
	return dumpedDiff.ReplaceAllString(dumpedValue.ReplaceAllString(text, "$1{...}$2"), "$1")
}

func unmetMessage(violations []judge.Violation) string {
	var lines []string
	for _, violation := range violations[:min(len(violations), diffLines)] {
		switch change := violation.Change; {
		case change.Type == diff.Added:
			lines = append(lines, change.Path.String()+" should be absent")
		case change.After == nil:
			lines = append(lines, change.Path.String()+" is missing")
		default:
			lines = append(lines, fmt.Sprintf("%s is %v, which the profile does not expect", change.Path, change.After))
		}
	}
	return strings.Join(lines, "\n")
}

func tooNewMessage(violation judge.Violation) string {
	message := violation.Detail
	if fieldpath.Get(violation.Write.Stored, violation.Change.Path) != nil {
		message = "the tool sets a field that this version has off by default. A server as it ships drops or refuses it"
	} else if message == "" {
		message = "the tool sets a field that this server lacks, and the server silently drops it"
	}
	if field, _ := violation.Target.Kind.Field(violation.Change.Path); field.Since != 0 {
		message += fmt.Sprintf("\nServers have the field by default from 1.%d.", field.Since)
	}
	return message
}

// requestOf gives the request or the webhook's answer at fault: in one line, and its body.
func requestOf(violation judge.Violation) (summary string, body record.JSON) {
	if violation.Request != nil {
		return violation.Request.Summary(), nil
	}
	if call := callAtFault(violation); call != nil {
		return fmt.Sprintf("admission webhook %s, on %s of %s/%s", call.Webhook, call.Operation, call.Resource.Resource, call.Name), call.Patch
	}
	if violation.Write != nil && violation.Write.Request != nil {
		return violation.Write.Request.Summary(), violation.Write.Request.Body
	}
	return "", nil
}

// The size of a short diff.
const (
	diffLines  = 8
	valueWidth = 120
)

func shortDiff(violations []judge.Violation) (lines []string) {
	for _, violation := range violations[:min(len(violations), diffLines)] {
		change := violation.Change
		if violation.Rule == judge.ExpectationUnmet {
			continue
		}
		if change.Type == diff.Moved {
			// Its index may be the same, if the items that were before it have moved.
			path := change.Path.String()
			lines = append(lines, "- "+path+": in its order", "+ "+path+": ahead of an item that was before it")
			continue
		}
		if change.Before != nil {
			lines = append(lines, "- "+pathAndValue(change.Path, change.Before))
		}
		if change.After != nil {
			lines = append(lines, "+ "+pathAndValue(change.Path, change.After))
		}
	}
	return lines[:min(len(lines), diffLines)]
}

func pathAndValue(path fieldpath.Path, value any) string {
	text := []rune(record.ToJSON(value).String())
	if len(text) > valueWidth {
		text = append(text[:valueWidth], []rune("...")...)
	}
	return path.String() + ": " + string(text)
}
