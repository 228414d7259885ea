// Package behaviour checks how a tool gets on with each server, from the recording of the preserve suite's run.
package behaviour

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/diagnose"
	"github.com/kubeskew/kubeskew/framework/judge/diff"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/suite"
	"github.com/kubeskew/kubeskew/framework/trial"
)

// Specs has one spec for each check. None passes unless the tool did its job: an idle tool does nothing wrong.
func Specs(*plan.Plan) []suite.Spec {
	return []suite.Spec{
		spec(suite.StaysUp, "The tool starts and stays up", staysUp),
		spec("behaviour.removed-api", "It uses no API version that is gone, or going", usesLiveAPIs),
		spec("behaviour.write-loop", "It does not repeat a write that changes nothing", settles),
		spec("behaviour.new-field-old-server", "It writes no field that the server lacks", waitsForFields),
	}
}

func spec(id, title string, judge func(*trial.Session, diagnose.Case, *suite.Verdict)) suite.Spec {
	return suite.Spec{
		Check: result.Check{ID: id, Title: title, Headline: true, RequiredFrom: suite.Minor(clusters.OldestMinor)},
		Run: func(ctx context.Context, lab *trial.Lab, verdict *suite.Verdict) {
			session := lab.Present(ctx)
			if trouble := session.Broken(); trouble != nil && trouble.Reason != result.NeverActed {
				verdict.Unless(trouble)
			}
			judge(session, diagnose.Case{Job: lab.Job}, verdict)
			verdict.Unless(session.Trouble())
		},
	}
}

func staysUp(session *trial.Session, explain diagnose.Case, verdict *suite.Verdict) {
	verdict.Else(func() *trial.Finding {
		crash := session.Crash()
		finding := explain.Conduct(result.Crashed, diagnose.OfComplaint(crash.Log), crash.Cause+"\n"+crash.Log, nil, trial.Source{})
		if !session.Acted() {
			// It may be the profile that is wrong. Only the other versions can tell.
			finding.Outcome = result.Inconclusive
		}
		return finding
	}).Expect(session.Crash()).To(BeNil())
}

func usesLiveAPIs(session *trial.Session, explain diagnose.Case, verdict *suite.Verdict) {
	uses := session.Uses()
	isGone := func(use trial.Use) bool {
		removal, _ := catalogue.RemovedAPI(use.Resource)
		return removal.Minor <= explain.Job.Version.Minor && !use.Served
	}
	doomed := slices.DeleteFunc(slices.Clone(uses), func(use trial.Use) bool {
		_, removed := catalogue.RemovedAPI(use.Resource)
		fallsBack := slices.ContainsFunc(uses, func(other trial.Use) bool {
			return other.Served && other.Resource != use.Resource && other.Resource.Resource == use.Resource.Resource
		})
		return !removed || isGone(use) && fallsBack
	})
	verdict.Else(func() *trial.Finding {
		use := doomed[max(0, slices.IndexFunc(doomed, isGone))]
		removal, _ := catalogue.RemovedAPI(use.Resource)
		message := fmt.Sprintf("the tool asks for %s of %s, which Kubernetes 1.%d removes", use.Resource.Resource, use.Resource.GroupVersion(), removal.Minor)
		finding := explain.Conduct(result.Removed, diagnose.RemovedAPI, message, nil, trial.Source{})
		finding.Diagnosis.Request, finding.Diagnosis.Remedy = use.Request, "It has no replacement."
		if removal.Replacement != "" {
			finding.Diagnosis.Remedy = "Use " + removal.Replacement + "."
		}
		if !isGone(use) {
			finding.Outcome = result.Warn
		}
		// A baseline goes by the paths, and must not cover a further API.
		for _, other := range doomed {
			if isGone(other) == isGone(use) {
				finding.Paths = append(finding.Paths, other.Resource.GroupVersion().String()+"/"+other.Resource.Resource)
			}
		}
		slices.Sort(finding.Paths)
		finding.Paths = slices.Compact(finding.Paths)
		return finding
	}).Expect(doomed).To(BeEmpty())
}

func settles(session *trial.Session, explain diagnose.Case, verdict *suite.Verdict) {
	loops := session.Loops()
	verdict.Else(func() *trial.Finding {
		var wanted []trial.Damage
		for _, change := range loops[0].Wanted {
			wanted = append(wanted, trial.Damage{Change: change})
		}
		const message = "the tool sends the same write again and again, and it changes nothing"
		return explain.Conduct(result.Looping, diagnose.WriteLoop, message, wanted, trial.Source{Request: loops[0].Request})
	}).Expect(len(loops)).To(BeZero())
}

func waitsForFields(session *trial.Session, explain diagnose.Case, verdict *suite.Verdict) {
	early := session.Prematures()
	verdict.Else(func() *trial.Finding {
		first := early[max(0, slices.IndexFunc(early, func(p trial.Premature) bool { return p.Refusal != nil }))]
		reason, message := result.Dropped, "the tool sets a field that this server lacks, and the server silently drops it"
		if first.Refusal != nil {
			reason, message = result.Rejected, first.Refusal.Message
		}
		if first.Field.Since != 0 {
			message += fmt.Sprintf("\nServers have the field by default from 1.%d.", first.Field.Since)
		}
		added := trial.Damage{Change: diff.Change{Type: diff.Added, Path: first.Path, After: first.Value}}
		finding := explain.Conduct(reason, diagnose.NewFieldOldServer, message, []trial.Damage{added}, first.Source)
		for _, other := range early {
			if path := other.Path.String(); other.Kind == first.Kind && !slices.Contains(finding.Paths, path) {
				finding.Paths = append(finding.Paths, path)
			}
		}
		return finding
	}).Expect(len(early)).To(BeZero())
}
