package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/clusters/owner"
	"github.com/kubeskew/kubeskew/clusters/process"
	"github.com/kubeskew/kubeskew/framework/allowed"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// ErrMachine marks an error of Prepare that is no fault of the user's input.
var ErrMachine = errors.New("unpacking the profile")

// Prepared is a plan whose tool can run here.
type Prepared struct {
	Plan plan.Plan
	// Secrets are those in the inputs.
	Secrets *secret.Set
	// Tool and Inputs are known after Resolve.
	Tool   result.Tool
	Inputs []result.Artifact
	// Release removes the folder of a built-in profile.
	Release   func()
	manifests []*unstructured.Unstructured
	// sourceFiles and fixtureFiles have been read, and are for SaveInputs.
	sourceFiles  map[string][]string
	fixtureFiles []string
}

// Prepare loads a profile, with the NAME=VALUE settings of --set, into a plan made from the
// flags. The plan's Installed stays set only if the profile has an install.
func Prepare(ctx context.Context, p plan.Plan, secrets *secret.Set, source string, settings []string, asked ...clusters.Version) (*Prepared, error) {
	set, err := profile.ParseSettings(settings)
	if err != nil {
		return nil, err
	}
	if p.Profile, err = profile.Load(source, set); err != nil {
		return nil, err
	}
	if p.CacheDir, err = binaries.CacheDir(); err != nil {
		return nil, err
	}
	p.Installed, p.RunID = p.Installed && p.Profile.Install != nil, owner.NewID()
	prepared := &Prepared{Plan: p, Secrets: secrets, Release: func() {}, sourceFiles: map[string][]string{}}
	versions := p.Profile.K8s.Choose(asked)
	if err := prepared.checkTool(ctx, versions); err != nil {
		prepared.Release()
		return nil, err
	}
	return prepared, nil
}

func (r *Prepared) checkTool(ctx context.Context, versions []clusters.Version) error {
	loaded := r.Plan.Profile
	if loaded.BuiltIn {
		dir, remove, err := process.TempDir("kubeskew-profile-")
		if err != nil {
			return fmt.Errorf("%w: %w", ErrMachine, err)
		}
		r.Release = remove
		if err := loaded.Unpack(dir); err != nil {
			return fmt.Errorf("%w: %w", ErrMachine, err)
		}
	}
	learnSecrets(r.Secrets, loaded)
	if err := loaded.CheckRunnable(r.Plan.Installed); err != nil {
		return err
	}
	sources := loaded.Setup
	if r.Plan.Installed {
		sources = slices.Concat(sources, loaded.Install.From)
	} else if err := tool.CheckHost(loaded); err != nil {
		return err
	}

	// A trial rendering finds a bad manifest now, and the Secrets to keep out of the report.
	sources = slices.DeleteFunc(slices.Clone(sources), func(source profile.Source) bool {
		return profile.Mentions(source.Path, "workDir") // which is filled only during the run
	})
	newest := clusters.Version{Minor: versions[len(versions)-1].Minor}
	if err := r.readForOtherVersions(ctx, sources, versions[:len(versions)-1]); err != nil {
		return err
	}
	options := setup.Options{Namespace: "default", ServerVersion: "v" + newest.String() + ".0", Vars: r.Plan.StandInVars("default", newest)}
	options.OnRead = r.noteSourceFile
	sources, err := profile.Expand(sources, options.Vars)
	if err != nil {
		return err
	}
	if r.manifests, err = setup.Render(ctx, loaded.Dir, sources, options); err != nil {
		return err
	}
	for _, object := range r.manifests {
		r.Secrets.AddObject(object.Object)
		if allowed.Relevant(object.Object) {
			r.Plan.Permissions = append(r.Plan.Permissions, object.Object)
		}
		if object.GetKind() == "ServiceAccount" && cmp.Or(object.GetNamespace(), options.Namespace) == options.Namespace {
			r.Plan.Accounts = append(r.Plan.Accounts, object.Object)
		}
	}
	return r.addSamples(ctx, options)
}

// Resolve builds the tool if it is a pinned one, and identifies it.
func (r *Prepared) Resolve(ctx context.Context, progress func(string)) (err error) {
	if !r.Plan.Installed {
		if r.Plan.Program, err = tool.Resolve(ctx, r.Plan.Profile, r.Plan.CacheDir, progress); err != nil {
			return err
		}
	}
	r.Tool, err = artifact.Describe(ctx, &r.Plan.Build, r.manifests)
	r.Plan.Library, r.Inputs = r.Tool.Library, artifact.Inputs(&r.Plan, r.Tool.Artifacts)
	return err
}
