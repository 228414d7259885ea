// Package clustertest gives tests real API servers. A test that cannot have
// one fails; it never skips.
package clustertest

import (
	"context"
	"sync"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

var sharedStore = sync.OnceValues(func() (*binaries.Store, error) { return binaries.OpenStore("") })

// Store finds binaries as the command does.
func Store(t testing.TB) *binaries.Store {
	t.Helper()
	store, err := sharedStore()
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// Backend is the apiserver back end.
func Backend(t testing.TB) clusters.Backend {
	t.Helper()
	return apiserver.New(Store(t))
}

// Start returns a cluster that is stopped when the test ends. Spec.LogDir may be empty.
func Start(t testing.TB, spec clusters.Spec) clusters.Cluster {
	t.Helper()
	if spec.LogDir == "" {
		spec.LogDir = t.TempDir()
	}
	cluster, err := Backend(t).Start(t.Context(), spec, logTo(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// Program is the path of kube-apiserver, kube-controller-manager,
// kube-scheduler or kubeadm. All but the first come from the assets folder or
// from conda-forge.
func Program(t testing.TB, version clusters.Version, name string) string {
	t.Helper()
	binary, err := Store(t).Program(t.Context(), name, version, logTo(t))
	if err != nil {
		t.Fatal(err)
	}
	return binary.Path
}

func logTo(t testing.TB) clusters.Progress {
	return func(message string) { t.Log(message) }
}
