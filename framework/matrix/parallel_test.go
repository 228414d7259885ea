package matrix

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
)

type engineOfSize struct {
	clusters.Backend
	machine clusters.Machine
}

func (e engineOfSize) NodeMachine(context.Context) (clusters.Machine, error) { return e.machine, nil }

func TestNodesAreCountedByTheEnginesMachine(t *testing.T) {
	for machine, fit := range map[clusters.Machine]int{
		{Cores: 64, MemoryBytes: 2 << 30}: 1,
		{Cores: 64, MemoryBytes: 7 << 30}: 2,
		{Cores: 6, MemoryBytes: 64 << 30}: 3,
	} {
		want := max(1, min(fit, nodesThatInotifyAllows()))
		NewWithT(t).Expect(DefaultParallel(t.Context(), engineOfSize{machine: machine})).To(Equal(want))
	}
}
