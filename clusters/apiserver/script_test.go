package apiserver_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startScript starts a script that is filed as the server of 1.30.3, and
// checks that the start fails and undoes itself.
func startScript(ctx context.Context, t *testing.T, script string) error {
	g := NewWithT(t)
	assets := t.TempDir()
	program := filepath.Join(assets, "1.30.3", "kube-apiserver")
	g.Expect(os.Mkdir(filepath.Dir(program), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(program, []byte("#!/bin/sh\npwd >\"$0.dir\"\n"+script), 0o755)).To(Succeed())
	spec := clusters.Spec{Version: clusters.Version{Minor: 30}, LogDir: t.TempDir()}
	_, err := apiserver.New(binaries.NewStore(assets, t.TempDir())).Start(ctx, spec, nil)
	g.Expect(strings.TrimSpace(string(must(os.ReadFile(program + ".dir"))))).NotTo(BeADirectory())
	return err
}

func TestAServerThatExitsIsExplainedByItsLog(t *testing.T) {
	NewWithT(t).Expect(startScript(t.Context(), t, "echo unrecognized feature gate; exit 4")).To(
		MatchError(MatchRegexp(`exit status 4.*\nunrecognized feature gate`)))
}

func TestAnInterruptedStartIsUndone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	started := filepath.Join(t.TempDir(), "started")
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(started); err == nil {
				interrupt()
			}
		}
	}()
	NewWithT(t).Expect(startScript(ctx, t, fmt.Sprintf(": >%q; sleep 600", started))).To(MatchError(context.Canceled))
}
