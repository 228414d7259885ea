package binaries

import (
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/clustertest/smalldisk"
)

func TestAFullDiskEndsTheSearchAndLeavesNothing(t *testing.T) {
	smalldisk.Run(t, 100_000, func(dir string) {
		g := NewWithT(t)
		calls := fakeClients(t, map[string]string{"conda": fakeConda})
		store := newMirror(t, "1.30.3").storeWithAllSources("", dir)
		g.Expect(store.Get(t.Context(), version("1.30"), nil)).Error().To(And(
			MatchError(syscall.ENOSPC), MatchError(ContainSubstring("KUBESKEW_CACHE"))))
		g.Expect(leftovers(store)).To(BeEmpty())
		g.Expect(calls()).To(ConsistOf(""))
	})
}
