package tool

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/clusters/gobuild"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// A pin is a module whose go.mod names one tool.
type pin struct {
	name         string
	goMod, goSum []byte
}

// program returns the tool from the cache, and builds it if it is missing or damaged.
func (p pin) program(ctx context.Context, cacheDir string, progress func(string)) (string, error) {
	cacheDir, err := filepath.Abs(cacheDir)
	if err != nil {
		return "", err
	}
	pins := sha256.Sum256(slices.Concat(p.goMod, p.goSum))
	dir := filepath.Join(cacheDir, "tools", fmt.Sprintf("%s-%x-%s-%s", p.name, pins[:6], runtime.GOOS, runtime.GOARCH))
	program := filepath.Join(dir, p.name)
	if intact(program) {
		return program, nil
	}

	building := flock.New(filepath.Join(dir, "lock"))
	if err := lock(ctx, building, func() { progress("waiting for another run to build " + p.name) }); err != nil {
		return "", err
	}
	defer building.Close()
	if intact(program) {
		return program, nil
	}
	progress("building " + p.name + " with Go; this is done once")
	return program, p.build(ctx, program)
}

// build makes the program appear whole or not at all.
func (p pin) build(ctx context.Context, program string) error {
	scratch, remove, err := process.TempDirIn(filepath.Dir(program), "build-")
	if err != nil {
		return err
	}
	defer remove()
	module, built := filepath.Join(scratch, "module"), filepath.Join(scratch, "program")
	if err := writeFiles(module, map[string]string{"go.mod": string(p.goMod), "go.sum": string(p.goSum)}); err != nil {
		return err
	}

	cmd := exec.Command("go", gobuild.Arguments("", "-mod=readonly", "-o", built, "tool")...)
	cmd.Dir, cmd.Env = module, gobuild.Environment("GOTMPDIR="+scratch)
	output := &tail{size: maxTail}
	cmd.Stdout, cmd.Stderr = output, output
	if err := process.Run(ctx, cmd); errors.Is(err, exec.ErrNotFound) {
		return errors.New("it is built with Go, which is not on PATH; get it from https://go.dev/dl")
	} else if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, LastLines(output.bytes()))
	}

	sum, err := digest.OfFile(built)
	if err != nil {
		return err
	}
	if err := os.Rename(built, program); err != nil {
		return err
	}
	return os.WriteFile(program+".sha256", []byte(sum), 0o644)
}

func intact(program string) bool {
	recorded, err := os.ReadFile(program + ".sha256")
	if err != nil {
		return false
	}
	sum, err := digest.OfFile(program)
	return err == nil && sum == string(recorded)
}
