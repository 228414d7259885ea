package kind

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/owner"
	"github.com/kubeskew/kubeskew/clusters/process"
)

var ourName = regexp.MustCompile(`^kubeskew-1-[0-9]+-(.+)$`)

func clusterName(version clusters.Version, ownerID string) string {
	return fmt.Sprintf("kubeskew-1-%d-%s", version.Minor, ownerID)
}

// Holdings lists the clusters that kubeskew made, in the engine named or in
// all that are running.
func Holdings(ctx context.Context, engineName string) ([]owner.Holding, error) {
	engines, err := runningEngines(ctx, engineName)
	if err != nil {
		return nil, err
	}
	var holdings []owner.Holding
	for _, e := range engines {
		listed, err := e.ask(ctx, call{Operation: listClusters}, io.Discard)
		if err != nil {
			return nil, err
		}
		for _, name := range listed.Clusters {
			parts := ourName.FindStringSubmatch(name)
			if parts == nil || owner.StateOf(parts[1]) == owner.Unknown {
				continue
			}
			holdings = append(holdings, owner.Holding{
				Owner:  parts[1],
				Name:   fmt.Sprintf("kind cluster %s in %s", name, e.name),
				Remove: func(ctx context.Context) error { return e.deleteOrphan(ctx, name) },
			})
		}
	}
	return holdings, nil
}

func (e engine) deleteOrphan(ctx context.Context, name string) error {
	// kind edits a kubeconfig on every deletion.
	dir, remove, err := process.TempDir("kubeskew-clean-")
	if err != nil {
		return err
	}
	defer remove()
	_, err = e.ask(ctx, call{Operation: deleteCluster, Cluster: name, Target: filepath.Join(dir, "kubeconfig")}, io.Discard)
	return err
}
