package kindtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/clusters/kind"
	"github.com/kubeskew/kubeskew/clusters/process"
)

// client is the program that stands in for each engine's. Main builds it.
var client string

// Main is the TestMain of a package that uses the stand-in. It takes every
// real engine off PATH, so that not even a broken test can reach one.
func Main(m *testing.M) {
	kind.Main()
	dir, remove, err := process.TempDir("kindtest-")
	if err != nil {
		panic(err)
	}
	defer remove()
	if err := hideEngines(dir); err != nil {
		panic(err)
	}
	client = filepath.Join(dir, "client")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", client, "github.com/kubeskew/kubeskew/clusters/kind/kindtest/client")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the stand-in engine: %v\n%s", err, output))
	}
	m.Run()
}

// hideEngines replaces each folder of PATH that has an engine by one of links to all its other programs.
func hideEngines(scratch string) error {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for i, folder := range folders {
		programs, _ := os.ReadDir(folder)
		others := slices.DeleteFunc(slices.Clone(programs), func(p os.DirEntry) bool { return slices.Contains(kind.Engines, p.Name()) })
		if len(others) == len(programs) {
			continue
		}
		folders[i] = filepath.Join(scratch, strconv.Itoa(i))
		if err := os.Mkdir(folders[i], 0o700); err != nil {
			return err
		}
		for _, program := range others {
			if err := os.Symlink(filepath.Join(folder, program.Name()), filepath.Join(folders[i], program.Name())); err != nil {
				return err
			}
		}
	}
	if err := os.Setenv("PATH", strings.Join(folders, string(os.PathListSeparator))); err != nil {
		return err
	}
	for _, engine := range kind.Engines {
		if path, err := exec.LookPath(engine); err == nil {
			return fmt.Errorf("%s is still on PATH", path)
		}
	}
	return nil
}
