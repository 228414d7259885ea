package clustertest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
)

// NextVersion returns the first minor that is newer than the catalogue, and an
// assets folder with a server that says it is of that minor. It is a copy of
// the newest real one, with the version changed.
func NextVersion(t testing.TB) (next clusters.Version, assets string) {
	t.Helper()
	newest, err := Store(t).Get(t.Context(), clusters.Version{Minor: clusters.NewestMinor}, logTo(t))
	if err != nil {
		t.Fatal(err)
	}
	next, assets = clusters.Version{Minor: clusters.NewestMinor + 1}, t.TempDir()
	program, err := os.ReadFile(newest.Path)
	program = bytes.ReplaceAll(program, fmt.Appendf(nil, "v1.%d.", clusters.NewestMinor), fmt.Appendf(nil, "v%s.", next))
	dir := filepath.Join(assets, fmt.Sprintf("v%s.0-rc.0", next))
	if err = errors.Join(err, os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "kube-apiserver"), program, 0o755)); err != nil {
		t.Fatal(err)
	}
	return next, assets
}
