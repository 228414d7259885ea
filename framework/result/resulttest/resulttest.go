// Package resulttest makes up reports for tests of what reads and renders them.
package resulttest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubeskew/kubeskew/framework/result"
)

// The checks that every made-up report has.
const (
	Plain  = "preserve.plain"
	Sleep  = "preserve.prestop-sleep"
	Future = "future.pod-spec"
	Starts = "behaviour.starts"
)

// SleepField is the field of Sleep, and the only new one.
const SleepField = "pod.spec.containers[*].lifecycle.preStop.sleep"

// Shape is the size of a report.
type Shape struct {
	Versions, Kinds, Cases []string
	// Fields is the number of further checks, named as by Field.
	Fields int
}

// Small is two kinds on the given versions.
func Small(versions ...string) Shape {
	return Shape{Versions: versions, Kinds: []string{"Deployment", "Pod"}, Cases: []string{""}, Fields: 2}
}

// Full is as large as a run gets: about 58,000 results.
func Full() Shape {
	shape := Shape{
		Kinds:  []string{"CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "ReplicationController", "StatefulSet"},
		Cases:  []string{"create", "update", "opt-out-create", "opt-out-update"},
		Fields: 148,
	}
	for minor := 23; minor <= 34; minor++ {
		shape.Versions = append(shape.Versions, fmt.Sprintf("1.%d", minor))
	}
	return shape
}

// Field is the ID of one of the further checks.
func Field(n int) string { return fmt.Sprintf("preserve.field-%03d", n) }

// Digest makes a well-formed digest of one hexadecimal digit.
func Digest(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

// Report is a finished report in which all passes but what the edits change.
// Sleep is not applicable before 1.30.
func Report(shape Shape, edits ...func(*result.Result)) *result.Report {
	r := &result.Report{
		Rules:   result.CurrentRules,
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Seconds: 12,
		Suite:   result.Suite{Version: "v0.1.0", Digest: Digest("1"), CatalogueVersion: "1", CatalogueDigest: Digest("2")},
		Tool: result.Tool{Name: "widget", Type: "controller", Library: "v0.28.4",
			Artifacts: []result.Artifact{{Kind: "binary", Name: "widget", Digest: Digest("3")}}},
		Profile: result.Profile{Source: "my widget.yaml", File: "profile.yaml", Digest: Digest("4"), Kinds: shape.Kinds},
		Options: result.Options{Timeout: "30s", Settle: "2s", Watch: "35s", Command: []string{"kubeskew", "run", "my widget.yaml"}},
	}
	each := len(shape.Kinds) * len(shape.Cases)
	r.Checks = []result.Check{
		{ID: Plain, Title: "A plain workload", Headline: true, RequiredFrom: "1.23", Instances: each},
		{ID: Sleep, Title: "A preStop sleep hook", Headline: true, RequiredFrom: "1.30", Instances: each,
			Fields: []string{SleepField}, NewField: true},
		{ID: Future, Title: "An unknown field", Instances: each},
		{ID: Starts, Title: "The tool starts", RequiredFrom: "1.23", Instances: 1},
	}
	for n := range shape.Fields {
		old := []string{fmt.Sprintf("spec.field%d", n)}
		r.Checks = append(r.Checks, result.Check{ID: Field(n), Title: "Another field", RequiredFrom: "1.23", Instances: each, Fields: old})
	}
	for _, k8s := range shape.Versions {
		cluster := result.Cluster{K8s: k8s, Backend: "apiserver", Gates: "all", ServerVersion: "v" + k8s + ".3", Digest: Digest("5"), Dir: "apiserver-" + k8s}
		cluster.WatchApplies = true
		for _, situation := range result.Situations() {
			cluster.Situations = append(cluster.Situations, result.Tried{Name: situation, Wrote: situation == result.Created})
		}
		r.Clusters = append(r.Clusters, cluster)
		for _, check := range r.Checks {
			r.Results = append(r.Results, resultsOf(check, cluster, shape)...)
		}
	}
	for i := range r.Results {
		for _, edit := range edits {
			edit(&r.Results[i])
		}
	}
	r.Finish()
	return r
}

func resultsOf(check result.Check, cluster result.Cluster, shape Shape) []result.Result {
	one := result.Result{ServerVersion: cluster.ServerVersion, Outcome: result.Pass}
	one.Identity = result.Identity{Check: check.ID, K8s: cluster.K8s, Backend: cluster.Backend, Gates: cluster.Gates}
	if check.ID == Starts {
		return []result.Result{one}
	}
	if check.ID == Sleep && !check.RequiredOn(cluster.K8s) {
		one.Outcome, one.Reason, one.Message = result.NotApplicable, result.ServerLacksField, "stored from 1.30"
	}
	var results []result.Result
	for _, one.Kind = range shape.Kinds {
		for _, one.Case = range shape.Cases {
			results = append(results, one)
		}
	}
	return results
}

// Damage is an edit that fails what passed of the checks whose IDs start with prefix.
func Damage(prefix string, reason result.Reason) func(*result.Result) {
	return func(r *result.Result) {
		if !strings.HasPrefix(r.Check, prefix) || r.Outcome != result.Pass {
			return
		}
		_, field, _ := strings.Cut(r.Check, ".")
		path := "spec." + field
		if r.Kind != "Pod" {
			path = "spec.template." + path
		}
		r.Outcome, r.Reason, r.Mechanism, r.Paths = result.Fail, reason, "typed-put", []string{path}
		r.Message = r.Kind + " is invalid: " + path + ": must specify a handler type"
		r.Diagnosis = &result.Diagnosis{
			Diff:         []string{"- " + path + ": 5"},
			Request:      "PUT /apis/apps/v1/namespaces/n/deployments/d (protobuf): 422",
			Manifest:     "apiserver-" + r.K8s + "/evidence/" + field + ".yaml",
			NeedsLibrary: "v0.29",
			Remedy:       "Send a strategic merge patch.",
			Timeline:     []result.Moment{{Step: "stored", Text: "The object had " + path}, {Step: "left", Text: "It has none"}},
		}
	}
}

// Set is an edit that gives the results of one check an outcome; only those of one kind, if that is named.
func Set(check, kind string, outcome result.Outcome, reason result.Reason) func(*result.Result) {
	return func(r *result.Result) {
		if r.Check == check && (kind == "" || r.Kind == kind) {
			r.Outcome, r.Reason = outcome, reason
		}
	}
}

// FromImage turns a report into one of the tool's image, on kind.
func FromImage(r *result.Report, digest string) *result.Report {
	r.Tool.Library, r.Tool.Artifacts = "", []result.Artifact{{Kind: "image", Name: "example.com/widget", Digest: digest}}
	for i := range r.Clusters {
		r.Clusters[i].Backend, r.Clusters[i].Dir = "kind", "kind-"+r.Clusters[i].K8s
	}
	for i := range r.Results {
		r.Results[i].Backend = "kind"
	}
	return r
}

// Hostile is text that would be more than text, in one format or another, if it were let through.
const Hostile = "</script><img src=x onerror=\"document.title='pwned'\">]]> & \x1b[2J\x00\xff\u202e\uffff\r\n````\n::error::pwned ##[error]x | @user [a](http://x) '; rm -rf $(x) %0A"

// HostileReport has Hostile wherever a tool or a profile can put text.
func HostileReport() *result.Report {
	const h = Hostile
	r := Report(Small("1.30", "1.31"), Damage(Sleep, result.Rejected), Set(Plain, "Pod", result.Inconclusive, result.NeverActed),
		Set(Field(0), "", result.NotApplicable, result.Excluded), Set(Future, "", result.Warn, h), func(r *result.Result) {
			r.Message, r.Variant, r.Kind = h, h, r.Kind+h
			r.Situation, r.Whose, r.NextStep = h, h, h
			if r.Check == Sleep {
				r.Check, r.Mechanism, r.Paths = Sleep+h, h, []string{h}
				r.Diagnosis = &result.Diagnosis{Diff: []string{h}, Request: h, NeedsLibrary: h, Remedy: h, Timeline: []result.Moment{{Step: h, Text: h}}}
			}
		})
	r.Checks[1].ID, r.Checks[1].Title = Sleep+h, h
	r.Tool = result.Tool{Name: h, Type: h, Library: h, Artifacts: []result.Artifact{{Kind: "binary", Name: h, Digest: Digest("3"), Covers: h, VendorsWord: true}}}
	r.Profile.Source, r.Profile.Owns, r.Profile.Unsupported = h, []string{h}, []result.Unsupported{{What: h, Reason: h}}
	r.Profile.KindsLeftOut, r.Profile.OperationsLeftOut = []string{h}, []string{h}
	r.Baseline, r.Options.FixturesLeftOut = []result.Accepted{{Finding: h, Note: h, Reasons: []result.Reason{h}, Where: []result.Scope{{K8s: []string{h}, Checks: []string{h}}}}}, []string{h}
	r.Options.Command, r.Options.Settle = []string{"kubeskew", "run", h}, h
	r.Options.Watch, r.Options.Kinds = h, []string{h}
	owned := &r.Checks[slices.IndexFunc(r.Checks, func(c result.Check) bool { return c.ID == Field(0) })]
	owned.Fields, owned.NewField = []string{h}, true
	cluster := &r.Clusters[0]
	cluster.UntriedUpdates, cluster.ReadInVain, cluster.UntriedContainers = []string{h}, []string{h}, []string{h}
	cluster.ServerVersion, cluster.Error, cluster.ToolLog, cluster.Notes, cluster.LastRequests = h, h, h, []string{h}, []string{h}
	cluster.Situations, cluster.Unexercised = []result.Tried{{Name: h, Wrote: true}}, []string{h}
	r.Finish()
	return r
}

// OfFirstRelease makes a report what it would be if the first release had saved it, and this one had read it.
func OfFirstRelease(r *result.Report) {
	r.Rules, r.Options.Watch = 0, ""
	for i := range r.Checks {
		r.Checks[i].Fields, r.Checks[i].NewField = nil, false
	}
	for i := range r.Clusters {
		r.Clusters[i].Situations, r.Clusters[i].WatchApplies = nil, false
	}
	var saved bytes.Buffer
	if err := r.Encode(&saved); err != nil {
		panic(err)
	}
	read, err := result.Decode(result.FileName, saved.Bytes())
	if err != nil {
		panic(err)
	}
	*r = *read
}
