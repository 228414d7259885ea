package matrix

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"
)

// A server idles for about half of its boot, and for most of the rest of a run, so several share a core.
const (
	bootsPerCore   = 2
	serversPerCore = 6
)

// BootsAtOnce is how many clusters may be booting.
func BootsAtOnce() int { return bootsPerCore * runtime.GOMAXPROCS(0) }

// DefaultParallel is how many clusters to run at once.
func DefaultParallel(wholeClusters bool) int {
	const gib = 1 << 30
	byCores, byMemory := serversPerCore*runtime.GOMAXPROCS(0), int(usableMemory()/gib)
	if wholeClusters {
		byCores, byMemory = min(runtime.GOMAXPROCS(0)/2, nodesThatInotifyAllows()), byMemory/3
	}
	return max(1, min(byCores, byMemory))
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
