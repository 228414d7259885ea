// Package matrix runs a plan on many versions at once. The parent process owns
// the clusters, and starts a worker for each, because Ginkgo runs once in a process.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/health"
	"github.com/kubeskew/kubeskew/clusters/node"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

const stopTimeout = 2 * time.Minute

// A Matrix is one run.
type Matrix struct {
	Plan *plan.Plan
	// Ready is closed once the plan's tool is built. Until then the plan may change.
	Ready    <-chan struct{}
	Selected []result.Identity // the results that each cluster must give
	Backend  clusters.Backend
	Versions []clusters.Version
	Parallel int
	// Worker is the command that calls Work.
	Worker []string
	// Root is the folder for logs and evidence, and Published is where its files will be when the run has ended.
	Root, Published string
	Progress        *report.Progress

	// booting staggers the clusters, so that one boots while another waits out a quiet period.
	booting chan struct{}

	mu   sync.Mutex
	kept *Kept
}

// Run fills in the report's clusters and results. What could not be run is inconclusive.
func (m *Matrix) Run(ctx context.Context, into *result.Report) {
	slots := make(chan struct{}, m.Parallel)
	m.booting = make(chan struct{}, BootsAtOnce())
	var running sync.WaitGroup
	for _, version := range m.Versions {
		running.Go(func() {
			cluster, results := m.runVersion(ctx, version, slots)
			m.Progress.Done(version.String(), summary(cluster, results))
			m.mu.Lock()
			defer m.mu.Unlock()
			into.Clusters, into.Results = append(into.Clusters, cluster), append(into.Results, results...)
		})
	}
	running.Wait()
	judge.AcrossVersions(into.Results)
}

// Kept is the failed cluster that the plan asked to keep, if any. The caller stops it.
func (m *Matrix) Kept() *Kept { return m.kept }

func (m *Matrix) runVersion(ctx context.Context, version clusters.Version, slots chan struct{}) (result.Cluster, []result.Result) {
	preparing := func(message string) { m.Progress.Set(version.String(), message) }
	progress := func(message string) { m.Progress.Step(version.String(), message) }

	// A version that is still being fetched or compiled holds no slot.
	err := m.Backend.Prepare(ctx, clusters.Spec{Version: version, Gates: featureGates(m.Plan.Gates, version), Controllers: m.Plan.Profile.Controllers}, preparing)
	job := &plan.Job{Version: version, Root: m.Root, Dir: ClusterDir(m.Plan.Backend, version)}
	select {
	case <-m.Ready:
		job.Plan = *m.Plan
	case <-ctx.Done():
		job.Backend, job.Gates, err = m.Plan.Backend, m.Plan.Gates, errInterrupted
	}

	about := result.Cluster{K8s: plan.Minor(version.Minor), Backend: job.Backend, Gates: job.Gates, Installed: job.Installed}
	if version.Exact {
		about.Asked = version.String()
	}
	if job.Profile != nil && job.Profile.RunsOnManifests() {
		about.SituationsNotApplicable = result.Situations() // it meets only the manifests that it is given
	}
	var results []result.Result
	if err == nil {
		select {
		case slots <- struct{}{}:
			began := time.Now()
			results, err = m.runCluster(ctx, job, &about, progress)
			about.Seconds = time.Since(began).Round(10 * time.Millisecond).Seconds()
			<-slots
		case <-ctx.Done():
			err = errInterrupted
		}
	}
	if err == nil {
		return about, results
	}

	reason := result.NoCluster
	if ctx.Err() != nil {
		reason, err = result.Interrupted, errInterrupted
	} else if about.ServerVersion != "" {
		reason = result.Harness
	}
	about.Error = strings.ReplaceAll(err.Error(), m.Root, cmp.Or(m.Published, m.Root))
	// A tool that lost its cluster, or was cut short, proves nothing either way.
	results = make([]result.Result, len(m.Selected))
	for i, identity := range m.Selected {
		results[i].Identity, results[i].ServerVersion = job.Place(identity), about.ServerVersion
		results[i].Outcome, results[i].Reason = result.Inconclusive, reason
		results[i].Message, _, _ = strings.Cut(about.Error, "\n")
		if errors.Is(err, health.ErrPanicked) {
			results[i].Whose, results[i].NextStep = result.ByCluster, "Name another patch release in --k8s."
		}
	}
	return about, results
}

func (m *Matrix) runCluster(ctx context.Context, job *plan.Job, about *result.Cluster, progress clusters.Progress) ([]result.Result, error) {
	spec := ClusterSpec(job)
	if err := os.MkdirAll(spec.LogDir, 0o755); err != nil {
		return nil, err
	}
	about.Dir = job.Dir
	m.booting <- struct{}{}
	progress("starting the cluster")
	cluster, err := StartCluster(ctx, m.Backend, job, progress)
	<-m.booting
	if err != nil {
		return nil, err
	}
	job.Cluster = cluster.Info()
	about.ServerVersion, about.Source, about.Digest, about.FeatureGates = job.Cluster.ServerVersion, job.Cluster.Source, job.Cluster.Digest, job.Cluster.Gates

	results, err := supervise(ctx, m.Worker, job, about, cluster.Lost(), progress)
	if err == nil && len(results) != len(m.Selected) {
		err = fmt.Errorf("the worker gave %d results for %d checks", len(results), len(m.Selected))
	}

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	var leftover error
	failed := err != nil || slices.ContainsFunc(results, func(r result.Result) bool { return r.Outcome == result.Fail || r.Outcome == result.Inconclusive })
	if failed && ctx.Err() == nil {
		leftover = cluster.CollectLogs(stopping)
	}
	if err == nil {
		err = health.ServerPanic(spec.LogDir)
	}
	if err != nil || !failed || !m.keep(cluster, job) {
		leftover = errors.Join(leftover, cluster.Stop(stopping))
	}
	if leftover != nil {
		about.Notes = append(about.Notes, "while putting the cluster away: "+leftover.Error())
	}
	return results, err
}

// keep takes the first failed cluster only: twelve would fill the machine.
func (m *Matrix) keep(cluster clusters.Cluster, job *plan.Job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.Plan.Keep || m.kept != nil {
		return false
	}
	m.kept = &Kept{cluster, *job}
	return true
}

// StartCluster starts the cluster that a job needs, with a simulated node if its profile asks for controllers.
func StartCluster(ctx context.Context, backend clusters.Backend, job *plan.Job, progress clusters.Progress) (clusters.Cluster, error) {
	spec := ClusterSpec(job)
	cluster, err := backend.Start(ctx, spec, progress)
	if err != nil || !spec.Controllers {
		return cluster, err
	}
	withNode, err := node.Add(ctx, cluster, job.RunID, spec.LogDir)
	if err != nil {
		return nil, errors.Join(err, cluster.Stop(context.WithoutCancel(ctx)))
	}
	return withNode, nil
}

// ClusterSpec asks for the cluster that a job needs.
func ClusterSpec(job *plan.Job) clusters.Spec {
	spec := clusters.Spec{Version: job.Version, LogDir: filepath.Join(job.Root, job.Dir), Audit: job.Installed}
	spec.Gates, spec.Controllers = featureGates(job.Gates, job.Version), job.Profile.Controllers
	if job.Installed {
		spec.Images = job.Images()
	} else {
		spec.CallsBack = job.Profile.MayServeWebhooks()
	}
	return spec
}

// featureGates lists the gates that a value of --gates turns on.
func featureGates(choice string, version clusters.Version) []string {
	if choice == plan.AllGates {
		return fixtures.Gates(version.Minor)
	}
	return nil
}

func summary(cluster result.Cluster, results []result.Result) string {
	if cluster.Error != "" {
		cause, _, _ := strings.Cut(cluster.Error, "\n")
		return "not finished: " + cause
	}
	counts := map[result.Outcome]int{}
	for _, r := range results {
		counts[r.Outcome]++
	}
	var parts []string
	for _, outcome := range []result.Outcome{result.Pass, result.Fail, result.Warn, result.Inconclusive, result.NotApplicable} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
		}
	}
	return cluster.ServerVersion + ": " + strings.Join(parts, ", ")
}
