package matrix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/judge"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

// A Rejudging makes a new report from the recordings of an earlier one.
type Rejudging struct {
	Earlier *result.Report
	// Worker is the command that calls Work, and Root the new report's folder.
	Worker []string
	Root   string
	// Secrets takes note of those in a changed profile.
	Secrets *secret.Set
}

// Run returns the new report. If mended is not "", that profile replaces the saved one. Any
// error is a fault in the earlier report or in that profile.
func (r *Rejudging) Run(ctx context.Context, mended string) (*result.Report, error) {
	earlier, fresh := r.Earlier, *r.Earlier
	fresh.Clusters = slices.Clone(earlier.Clusters)
	headers, err := r.readHeaders()
	if err != nil {
		return nil, err
	}
	if err := report.CopyInputs(r.Root, earlier.Folder); err != nil {
		return nil, err
	}
	p, err := r.plan(mended)
	if err != nil {
		return nil, err
	}
	if fresh.Profile, err = SaveProfile(p, r.Root); err != nil {
		return nil, err
	}
	// These rest on the tool's manifests and samples, which are not in the report.
	fresh.Profile.OperationsLeftOut, fresh.Profile.Kinds, fresh.Profile.KindsLeftOut = earlier.Profile.OperationsLeftOut, earlier.Profile.Kinds, earlier.Profile.KindsLeftOut
	fresh.Profile.KindsOutsideRules = earlier.Profile.KindsOutsideRules
	if mended != "" {
		fresh.Options.Command = withSource(earlier.Options.Command, mended)
	}

	results := make([][]result.Result, len(fresh.Clusters))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range fresh.Clusters {
		workers.Go(func() (err error) {
			if shard := fresh.Clusters[i].Shard; shard != nil && mended != "" {
				fresh.Clusters[i].Shard = &result.Shard{SuiteDigest: shard.SuiteDigest, Artifacts: shard.Artifacts, Command: withSource(shard.Command, mended)}
			}
			results[i], err = r.judgeCluster(ctx, *p, &fresh.Clusters[i], headers[i])
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	fresh.Results = slices.Concat(results...)
	judge.AcrossVersions(fresh.Results)

	// What the earlier run's baseline excused stays excused.
	known := *earlier
	known.Results = slices.DeleteFunc(slices.Clone(earlier.Results), func(r result.Result) bool { return !r.Known })
	fresh.ApplyBaseline(&known)
	return &fresh, nil
}

// withSource names another profile in a rerun command. That of a certificate names its folder, and stays.
func withSource(command []string, source string) []string {
	command = slices.Clone(command)
	if len(command) > 2 && command[1] != "reproduce" {
		command[2] = source
	}
	return command
}

// readHeaders gives one for each cluster, or nil for a cluster that did not finish.
func (r *Rejudging) readHeaders() ([]*record.Header, error) {
	headers := make([]*record.Header, len(r.Earlier.Clusters))
	for i, cluster := range r.Earlier.Clusters {
		if cluster.Error != "" {
			continue
		}
		paths := record.FilesIn(filepath.Join(r.Earlier.Folder, cluster.Dir))
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no recording of %s, so it cannot be judged again; make a new report with kubeskew run", r.Earlier.Folder, cluster.Target())
		}
		for _, path := range paths {
			recording, err := record.LoadHeader(path)
			if err != nil {
				return nil, err
			}
			if headers[i] = &recording.Header; recording.K8s != cluster.K8s || filepath.Base(path) != record.FileName(recording.Name) {
				return nil, fmt.Errorf("%s is the recording %q of Kubernetes %q, and does not belong there", path, recording.Name, recording.K8s)
			}
		}
	}
	if !slices.ContainsFunc(headers, func(h *record.Header) bool { return h != nil }) {
		return nil, fmt.Errorf("%s has no recording, since no version ran to its end", r.Earlier.Folder)
	}
	return headers, nil
}

func (r *Rejudging) plan(mended string) (*plan.Plan, error) {
	options := r.Earlier.Options
	ran, err := profile.Load(filepath.Join(r.Earlier.Folder, r.Earlier.Profile.File), nil)
	if err != nil {
		return nil, fmt.Errorf("the report's copy of its profile: %w", err)
	}
	p := &plan.Plan{Build: plan.Build{Profile: ran, Library: r.Earlier.Tool.Library}, Checks: plan.Filter(options.Checks), Strict: options.Strict}
	ran.Source = r.Earlier.Profile.Source
	if mended != "" {
		if p.Profile, err = r.loadMended(mended, ran); err != nil {
			return nil, err
		}
	}
	p.Timeout, _ = time.ParseDuration(options.Timeout) // only messages use it
	p.Kinds, p.Watch = options.Kinds, options.WatchTime()
	return p, nil
}

// loadMended gives the changed profile with its secrets hidden, as they are in the recordings.
func (r *Rejudging) loadMended(source string, ran *profile.Loaded) (*profile.Loaded, error) {
	mended, err := profile.Load(source, nil)
	if err != nil {
		return nil, err
	}
	learnSecrets(r.Secrets, mended)
	keys, hidden := ran.DiffersInWhatRuns(mended)
	if len(keys) > 0 {
		return nil, fmt.Errorf("%s is not the profile that ran; these keys differ: %s. "+
			"Only owns, expect, unsupported, takes, k8s and watch can change without a new run", source, strings.Join(keys, ", "))
	}
	r.Secrets.Add(hidden...)
	if err := bundle.ReplaceProfile(r.Root, mended, r.Secrets); err != nil {
		return nil, err
	}
	text, err := r.Secrets.HideYAML(mended.Raw)
	if err != nil {
		return nil, err
	}
	return mended.WithText(text)
}

func (r *Rejudging) judgeCluster(ctx context.Context, p plan.Plan, cluster *result.Cluster, header *record.Header) ([]result.Result, error) {
	earlier := slices.DeleteFunc(slices.Clone(r.Earlier.Results), func(r result.Result) bool { return r.Target() != cluster.Target() })
	if err := report.CopyCluster(r.Root, r.Earlier, cluster); err != nil || header == nil {
		return earlier, err
	}
	if err := os.RemoveAll(filepath.Join(r.Root, cluster.Dir, result.EvidenceDir)); err != nil {
		return nil, err
	}
	loaded := *p.Profile
	loaded.Vars, p.Profile, p.Installed, p.Backend, p.Gates = header.Vars, &loaded, header.Installed, cluster.Backend, cluster.Gates
	if strings.HasPrefix(header.Name, record.Swap) {
		p.Predecessor = &plan.Build{Profile: &loaded}
	}
	for _, own := range header.Own {
		if err := p.AddOwn(&unstructured.Unstructured{Object: own.Object()}); err != nil {
			return nil, err
		}
	}
	job := &plan.Job{
		Plan: p, Version: clusters.Version{Minor: result.Minor(cluster.K8s)}, Cluster: clusters.Info{ServerVersion: cluster.ServerVersion, Gates: cluster.FeatureGates, HasControllers: header.HasControllers},
		Root: r.Root, Dir: cluster.Dir, Recorded: true,
	}
	cluster.Notes, cluster.ToolLog, cluster.LastRequests = nil, "", nil
	results, err := supervise(ctx, r.Worker, job, cluster, nil, func(string) {})
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), r.Root, r.Earlier.Folder))
	}

	// The report keeps its list of results, although a later kubeskew may have other checks.
	judged := map[result.Identity]result.Result{}
	for _, one := range results {
		judged[one.Identity] = one
	}
	for i, one := range earlier {
		if earlier[i] = judged[one.Identity]; earlier[i].Outcome == "" {
			earlier[i] = result.Result{Identity: one.Identity, Outcome: result.Inconclusive, Reason: result.Missing, Message: "this kubeskew has no such check"}
		}
	}
	return earlier, nil
}
