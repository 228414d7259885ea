// Package inspect tells, from the library that a tool is built on, which fields
// it cannot know. That is a risk and no verdict: a tool may keep what it does not know.
// A CRD does get a verdict, since the server prunes what its schema lacks.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/plan"
)

// schemaVersion is the version of the JSON that this build writes.
const schemaVersion = 1

// Options say what to inspect.
type Options struct {
	// Targets are binaries, go.mod files, images, archives and manifests; "-" is Stdin.
	Targets []string
	Stdin   io.Reader
	// Cluster, if set, is read for add-ons, CRDs and workloads.
	Cluster *rest.Config
	// K8s is the version after the upgrade. From is that before it: by default the cluster's, or none.
	K8s, From clusters.Version
	// Workloads are files or folders with the team's own objects.
	Workloads []string
	// Platform chooses among an image's platforms. Nil prefers linux/amd64.
	Platform *v1.Platform
	// NoPull leaves the images unread that no archive among the Targets has.
	NoPull bool
	// Verbose makes the report print its details.
	Verbose bool
}

// A Report lists tools, worst first.
type Report struct {
	SchemaVersion int    `json:"schemaVersion"`
	K8s           string `json:"k8s"`
	From          string `json:"from,omitempty"`
	// Caveat is set for a version that is newer than the catalogue's servers.
	Caveat string `json:"caveat,omitempty"`
	// Workloads counts the team's objects that were searched.
	Workloads int `json:"workloads"`
	// NotSearched are those that have containers, but no pod template.
	NotSearched []string `json:"notSearched,omitempty"`
	// Applications counts the cluster's workloads that have no role and no webhook. Their images are not read.
	Applications int `json:"applications,omitempty"`
	// Skipped are the files, and the cluster's lists, that could not be used.
	Skipped []manifest.Skipped `json:"skipped,omitempty"`
	Tools   []Tool             `json:"tools"`
	// RemovedAPIs are those in the manifests. A cluster converts its objects, and so shows none.
	RemovedAPIs []RemovedAPI `json:"removedAPIs,omitempty"`
	// CRDs come worst first, and Verdict is that of the first.
	CRDs    []CRD   `json:"crds,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`

	forbidden, verbose bool
}

// Status says what could be learnt of a tool.
type Status string

// The statuses, worst first.
const (
	AtRisk     Status = "at-risk"    // its library lacks fields of that version
	Unreadable Status = "unreadable" // its image could not be read
	CannotTell Status = "cant-tell"  // its library cannot be determined
	Current    Status = "current"    // its library has every field
	NoLibrary  Status = "no-library" // it does not use k8s.io/api
)

// A Tool is one program.
type Tool struct {
	// Target is the file or image that holds it.
	Target string `json:"target"`
	// AddOn is what its workloads were installed as a part of. It is empty if there are no manifests for it.
	AddOn string `json:"addOn,omitempty"`
	// Binary and Platform are set for an image.
	Binary   string `json:"binary,omitempty"`
	Platform string `json:"platform,omitempty"`
	// NamedBy is the script or launcher that mentions the binary, if the container does not start it directly.
	NamedBy string `json:"namedBy,omitempty"`
	// Containers are those of the manifests that have the image.
	Containers []string `json:"containers,omitempty"`

	Module            string `json:"module,omitempty"`
	Version           string `json:"version,omitempty"`
	API               string `json:"api,omitempty"`
	APIReplacement    string `json:"apiReplacement,omitempty"`
	ControllerRuntime string `json:"controllerRuntime,omitempty"`

	Status Status `json:"status"`
	// Why explains the statuses unreadable and cant-tell.
	Why string `json:"why,omitempty"`
	// Class sums up Access, which covers the kinds that have Fields or, if those are unknown, all workloads and Services.
	Class  access.Class  `json:"class"`
	Access access.Access `json:"access"`
	// EnoughAPI is the first k8s.io/api that has every field within its reach.
	EnoughAPI string `json:"enoughAPI,omitempty"`
	NextStep  string `json:"nextStep"`
	// Fields are those that it cannot know, worst first.
	Fields []Field `json:"fields,omitempty"`
}

// Run inspects every target. It fails for a bad argument or file, but an image
// that cannot be read is a tool in the report.
func Run(ctx context.Context, o Options) (*Report, error) {
	found := newTargets(renderer(ctx, o.K8s.Minor))
	defer found.close()
	others, err := found.addWorkloads(o)
	if err != nil {
		return nil, err
	}
	for _, target := range o.Targets {
		if err := found.add(target, o); err != nil {
			return nil, err
		}
	}
	if o.Cluster != nil {
		if err := found.addCluster(ctx, &o); err != nil {
			return nil, err
		}
	}
	if o.From.Minor > o.K8s.Minor {
		return nil, fmt.Errorf("the upgrade would be from %s to the older %s; name the version that you are going to with --k8s", o.From, o.K8s)
	}
	for _, s := range found.sources {
		found.addRunners(s, o)
	}
	if found.unread != nil && len(found.programs)+len(found.images)+len(found.crds)+len(found.removed) == 0 {
		return nil, found.unread
	}
	report := &Report{
		SchemaVersion: schemaVersion, K8s: plan.Minor(o.K8s.Minor), From: plan.Minor(o.From.Minor), Caveat: catalogue.Caveat(o.K8s.Minor),
		Workloads: len(found.team), NotSearched: others, Applications: found.applications, Tools: []Tool{}, forbidden: found.forbidden,
		RemovedAPIs: slices.SortedFunc(slices.Values(found.removed), laterRemoval), verbose: o.Verbose,
	}
	// One folder may be both a target and the workloads.
	report.Skipped = slices.Compact(slices.SortedFunc(slices.Values(found.skipped), func(a, b manifest.Skipped) int { return cmp.Compare(a.String(), b.String()) }))
	risks := newRisks(o.From.Minor, o.K8s.Minor, found.team)
	for _, program := range slices.Concat(found.programs, readImages(ctx, found.images)) {
		report.Tools = append(report.Tools, risks.assess(program))
	}
	slices.SortStableFunc(report.Tools, worseTool)
	if report.CRDs = slices.SortedStableFunc(slices.Values(found.crds), worseCRD); len(report.CRDs) > 0 {
		report.Verdict = report.CRDs[0].Verdict
	}
	return report, nil
}

// Complete says that every image could be read, and all that was asked of the cluster.
func (r *Report) Complete() bool {
	return !r.forbidden && !slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.Status == Unreadable })
}
