package matrix

import (
	"context"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/certificate/bundle"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

func (r *Prepared) noteSourceFile(sourcePath, file string) {
	r.sourceFiles[sourcePath] = append(r.sourceFiles[sourcePath], file)
}

// readForOtherVersions finds the files and the Secrets of the sources that have ${k8s} in their path.
func (r *Prepared) readForOtherVersions(ctx context.Context, sources []profile.Source, versions []clusters.Version) error {
	loaded := r.Plan.Profile
	for _, source := range sources {
		if !strings.Contains(loaded.WithOwnVars(source.Path, func(string) bool { return true }), "${k8s}") {
			continue
		}
		for _, version := range versions {
			minor := clusters.Version{Minor: version.Minor}
			options := setup.Options{
				Namespace: "default", ServerVersion: "v" + minor.String() + ".0",
				Vars: r.Plan.StandInVars("default", minor), OnRead: r.noteSourceFile,
			}
			expanded, err := profile.Expand([]profile.Source{source}, options.Vars)
			if err != nil {
				return err
			}
			// A source that is bad for one version makes only that version inconclusive, when it runs.
			objects, _ := setup.Render(ctx, loaded.Dir, expanded, options)
			for _, object := range objects {
				r.Secrets.AddObject(object.Object)
			}
		}
	}
	return nil
}

// SaveInputs copies the files that the run uses into its report. Call it after Resolve, and before the tool can change them.
func (r *Prepared) SaveInputs(reportDir string) error {
	return bundle.Inputs{
		Build: &r.Plan.Build, Artifacts: r.Tool.Artifacts, Sources: r.sourceFiles, Fixtures: r.fixtureFiles, Secrets: r.Secrets,
	}.Save(reportDir)
}
