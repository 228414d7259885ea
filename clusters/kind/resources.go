package kind

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/clusters"
)

// spareDiskBytes is the room that must be left for a pulled node image to be kept.
// The images of twelve versions take up to 18 GB, and a CI runner may have 14.
const spareDiskBytes = 10e9

// NodeMachine asks the engine, since its virtual machine may be far smaller than this one.
func (b *backend) NodeMachine(ctx context.Context) (clusters.Machine, error) {
	format := "{{.NCPU}} {{.MemTotal}}"
	if b.engine.name == "podman" {
		format = "{{.Host.CPUs}} {{.Host.MemTotal}}"
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err := b.engine.run(ctx, "info", "--format", format)
	if err != nil {
		return clusters.Machine{}, err
	}
	var machine clusters.Machine
	_, err = fmt.Sscan(answer, &machine.Cores, &machine.MemoryBytes)
	return machine, err
}

// hasSpareDisk asks the node, whose /var is a volume on the engine's disk, even in a virtual machine.
// A node that cannot answer may have failed for want of room.
func (c *nodeCluster) hasSpareDisk(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err := c.engine.run(ctx, "exec", c.name+"-control-plane", "df", "--output=avail", "--block-size=1", "/var")
	if err != nil {
		return false
	}
	_, figure, _ := strings.Cut(answer, "\n")
	free, err := strconv.ParseUint(strings.TrimSpace(figure), 10, 64)
	return err == nil && free >= spareDiskBytes
}

func (c *nodeCluster) removePulledImage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
	defer cancel()
	// The engine refuses if another cluster has come to use the image, and then it should stay.
	_, _ = c.engine.run(ctx, "rmi", c.pulledImage)
}
