//go:build e2e

package apiserver

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// bootAndList returns a server's storage, and how many cluster roles and bindings the server wrote itself.
func bootAndList(t *testing.T, binary binaries.Binary, spec clusters.Spec) (stored map[string]string, wrote int) {
	g := NewWithT(t)
	spec.LogDir = t.TempDir()
	c := &cluster{stopping: make(chan struct{})}
	defer c.stop()
	g.Expect(New(nil).(*backend).boot(t.Context(), c, binary, spec)).To(Succeed())

	// The server makes its own Service last, once it has seen that it is ready.
	g.Eventually(c.etcd.list, time.Minute).WithArguments(t.Context(), "/registry/services/specs/").ShouldNot(BeEmpty())
	objects, err := c.etcd.list(t.Context(), "/")
	g.Expect(err).NotTo(HaveOccurred())
	stored = map[string]string{}
	for _, object := range objects {
		// On a busy machine, any server may race with itself over its own Service, and say so in an Event.
		if strings.HasPrefix(object.Key, "/registry/events/default/kubernetes.") {
			continue
		}
		// Of what is not seeded, only the key is kept: addresses and certificates differ between any two boots.
		stored[object.Key] = ""
		if slices.ContainsFunc(seededPrefixes, func(prefix string) bool { return strings.HasPrefix(object.Key, prefix) }) {
			blanked, err := restamp(object.Value, blankUID, metav1.NewTime(blankTime))
			g.Expect(err).NotTo(HaveOccurred())
			stored[object.Key] = string(blanked)
		}
	}
	log, err := os.ReadFile(c.server.logFile)
	g.Expect(err).NotTo(HaveOccurred())
	return stored, bytes.Count(log, []byte("] created clusterrole"))
}

func TestASeededServerHoldsTheSameObjects(t *testing.T) {
	for _, minor := range []int{clusters.OldestMinor, clusters.LastDefaultMinor} {
		t.Run(fmt.Sprint("1.", minor), func(t *testing.T) {
			g := NewWithT(t)
			spec := clusters.Spec{Version: clusters.Version{Minor: minor}}
			store, err := binaries.OpenStore("")
			g.Expect(err).NotTo(HaveOccurred())
			shared, err := store.Get(t.Context(), spec.Version, nil)
			g.Expect(err).NotTo(HaveOccurred())
			// A cache of the test's own, whose server logs what it creates.
			binary := cachedBinary(t)
			binary.Release = shared.Release
			script := fmt.Appendf(nil, "#!/bin/sh\nexec %q --vmodule=storage_rbac=2 \"$@\"\n", shared.Path)
			g.Expect(os.WriteFile(binary.Path, script, 0o755)).To(Succeed())
			file := seedFileFor(binary, spec)

			g.Expect(os.WriteFile(file.dir, []byte("in the way"), 0o644)).To(Succeed())
			unseeded, _ := bootAndList(t, binary, spec)

			g.Expect(os.Remove(file.dir)).To(Succeed())
			g.Expect(os.Mkdir(file.dir, 0o755)).To(Succeed())
			g.Expect(os.WriteFile(file.path(), []byte("damaged"), 0o644)).To(Succeed())
			_, wrote := bootAndList(t, binary, spec)
			g.Expect(wrote).To(BeNumerically(">", 50))

			seeded, wrote := bootAndList(t, binary, spec)
			g.Expect(wrote).To(BeZero())
			g.Expect(slices.Collect(maps.Keys(seeded))).To(ConsistOf(slices.Collect(maps.Keys(unseeded))))
			for key, value := range unseeded {
				g.Expect(seeded[key]).To(Equal(value), key)
			}
		})
	}
}
