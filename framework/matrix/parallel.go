package matrix

import (
	"runtime"

	"github.com/pbnjay/memory"
)

// DefaultParallel is how many clusters to run at once. An API server spends most
// of a run waiting out quiet periods, so several share a core; a kind node does not.
func DefaultParallel(wholeClusters bool) int {
	const gib = 1 << 30
	byCores, byMemory := 3*runtime.GOMAXPROCS(0), int(memory.TotalMemory()/gib)
	if wholeClusters {
		byCores, byMemory = runtime.GOMAXPROCS(0)/2, byMemory/3
	}
	return max(1, min(byCores, byMemory))
}
