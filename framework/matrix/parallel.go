package matrix

import (
	"context"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"

	"github.com/kubeskew/kubeskew/clusters"
)

// A server idles for about half of its boot, and for most of the rest of a run, so several share a core.
const (
	bootsPerCore   = 2
	serversPerCore = 6
)

// BootsAtOnce is how many clusters may be booting.
func BootsAtOnce() int { return bootsPerCore * runtime.GOMAXPROCS(0) }

const (
	memoryPerServer = 1 << 30
	memoryPerNode   = 3 << 30
	coresPerNode    = 2
)

// DefaultParallel is how many of a back end's clusters to run at once.
func DefaultParallel(ctx context.Context, backend clusters.Backend) int {
	nodes, runsNodes := backend.(clusters.NodeBackend)
	if !runsNodes {
		return ServersAtOnce()
	}
	machine, err := nodes.NodeMachine(ctx)
	if err != nil {
		return 1 // which a machine of any size can do
	}
	return max(1, min(machine.Cores/coresPerNode, int(machine.MemoryBytes/memoryPerNode), nodesThatInotifyAllows()))
}

// ServersAtOnce is how many plain API servers this machine can run.
func ServersAtOnce() int {
	return max(1, min(serversPerCore*runtime.GOMAXPROCS(0), int(usableMemory()/memoryPerServer)))
}

// nodesThatInotifyAllows is three with Ubuntu's default. A node beyond the limit fails with "too many open files".
func nodesThatInotifyAllows() int {
	const instancesPerNode = 40
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_instances")
	if limit, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return limit / instancesPerNode
	}
	return math.MaxInt
}

// usableMemory is the machine's, or the limit of the container that we run in.
func usableMemory() uint64 {
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return min(limit, memory.TotalMemory())
	}
	return memory.TotalMemory()
}
