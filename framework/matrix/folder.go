package matrix

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/outputdir"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
)

// A Folder is a report in the making. An earlier report stays whole until Publish.
type Folder struct {
	// Draft is where to write the report's files.
	Draft string

	name  string
	draft *outputdir.Draft
	// log is told when an earlier report is kept.
	log io.Writer
}

// ClusterDir names a cluster's folder in a report.
func ClusterDir(backend string, version clusters.Version) string {
	return backend + "-" + plan.Minor(version.Minor)
}

func reportEntries(clusterDirs []string) []string {
	return slices.Concat(report.FileNames(), []string{profileCopy}, result.InputsDirs, clusterDirs)
}

// CheckFolder refuses a folder in which a report would overwrite anything that kubeskew did not write.
func CheckFolder(name string, clusterDirs ...string) error {
	return outputdir.Check(name, reportEntries(clusterDirs)...)
}

// OpenFolder starts a report in a folder that CheckFolder accepts.
func OpenFolder(name string, log io.Writer, clusterDirs ...string) (*Folder, error) {
	draft, err := outputdir.Open(name, result.FileName, reportEntries(clusterDirs)...)
	if err != nil {
		return nil, err
	}
	return &Folder{Draft: draft.Dir, name: name, draft: draft, log: log}, nil
}

// Discard removes the draft, unless it was published.
func (f *Folder) Discard() { f.draft.Discard() }

// Publish writes the report in full, puts it in place, and sets r.Folder to where it is.
// An earlier report is deleted only for one of the same tool that has something to show.
func (f *Folder) Publish(r *result.Report) error {
	if earlier := f.earlierReport(); earlier != nil && finishedAVersion(earlier) && !finishedAVersion(r) {
		return f.publishUnfinished(r)
	}
	if err := report.Save(f.Draft, r); err != nil {
		return err
	}
	earlierDir, err := f.draft.Publish(func() bool {
		earlier := f.earlierReport()
		return earlier != nil && earlier.Tool.Name != r.Tool.Name
	})
	if err != nil {
		return errors.Join(err, f.rescue(r))
	}
	if earlierDir != "" {
		fmt.Fprintf(f.log, "The earlier report is of another tool, and was moved to %s\n", display.Line(earlierDir))
	}
	r.Folder = f.name
	return nil
}

// earlierReport is nil if the folder has no report that can be read.
func (f *Folder) earlierReport() *result.Report {
	earlier, _ := result.Read(f.name)
	return earlier
}

func finishedAVersion(r *result.Report) bool {
	return slices.ContainsFunc(r.Clusters, func(c result.Cluster) bool { return c.Error == "" })
}

func (f *Folder) publishUnfinished(r *result.Report) error {
	// A cluster's error names its log by the path that the log was expected to have.
	var moves []string
	for _, cluster := range r.Clusters {
		if cluster.Dir != "" {
			moves = append(moves, f.name+"/"+cluster.Dir, filepath.Join(f.draft.Subfolder(), cluster.Dir))
		}
	}
	newPaths := strings.NewReplacer(moves...)
	for i := range r.Clusters {
		r.Clusters[i].Error = newPaths.Replace(r.Clusters[i].Error)
	}
	for i := range r.Results {
		r.Results[i].Message = newPaths.Replace(r.Results[i].Message)
	}

	if err := report.Save(f.Draft, r); err != nil {
		return err
	}
	if err := f.draft.PublishInSubfolder(); err != nil {
		return err
	}
	r.Folder = f.draft.Subfolder()
	fmt.Fprintf(f.log, "No version ran to its end, so %s keeps the earlier report.\n", display.Line(f.name))
	return nil
}

// rescue saves a report that could not take its place. Its error says where the report is, or why it is lost.
func (f *Folder) rescue(r *result.Report) error {
	if err := f.draft.PublishInSubfolder(); err != nil {
		return err
	}
	r.Folder = f.draft.Subfolder()
	return fmt.Errorf("the new report is in %s", r.Folder)
}
