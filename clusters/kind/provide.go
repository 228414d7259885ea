package kind

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/kubeskew/kubeskew/clusters"
)

// provide copies an image into the node if the engine has it, and has the node pull it otherwise.
func (c *nodeCluster) provide(ctx context.Context, image string, progress clusters.Progress) error {
	if err := CheckImageName(image); err != nil {
		return err
	}
	if _, err := c.engine.imageID(ctx, image); err != nil {
		progress("pulling " + image)
		if err := c.askPatiently(ctx, call{Operation: pullImage, Target: image}); err != nil {
			return fmt.Errorf("%s does not have the image %s, and the node cannot pull it: %w", c.engine.name, image, err)
		}
		return nil
	}
	progress("loading " + image)
	archive := filepath.Join(c.dir, "image.tar")
	defer os.Remove(archive)
	rename, err := c.engine.save(ctx, image, archive)
	if err != nil {
		return err
	}
	return c.askPatiently(ctx, call{Operation: loadArchive, Target: archive, Rename: rename})
}

// A renaming gives a loaded image the name that a kubelet will ask for.
type renaming struct{ From, To string }

// save writes an archive that a node can load.
func (e engine) save(ctx context.Context, image, archive string) (*renaming, error) {
	described, err := e.run(ctx, "image", "inspect", "--format", "{{.Os}}/{{.Architecture}}{{range .RepoTags}} {{.}}{{end}}", image)
	if err != nil {
		return nil, err
	}
	platform, tags, _ := strings.Cut(described, " ")
	args := []string{"save", "-o", archive}
	// Such an engine would save the index of all platforms, with the layers of one, and the node refuses that.
	if e.usesContainerdStore {
		if help, _ := e.run(ctx, "save", "--help"); strings.Contains(help, "--platform") {
			args = append(args, "--platform", platform)
		}
	}
	_, err = e.run(ctx, append(args, image)...)
	return renamingOf(image, strings.Fields(tags)), err
}

// renamingOf is for Podman, which calls a local build localhost/NAME. A kubelet takes NAME to be on Docker Hub.
func renamingOf(image string, tags []string) *renaming {
	tag, err := name.NewTag(image)
	if err != nil || tag.RegistryStr() != name.DefaultRegistry {
		return nil
	}
	local := "localhost/" + strings.TrimSuffix(image, ":"+tag.TagStr()) + ":" + tag.TagStr()
	if !slices.Contains(tags, local) {
		return nil
	}
	return &renaming{From: local, To: "docker.io/" + tag.RepositoryStr() + ":" + tag.TagStr()}
}
