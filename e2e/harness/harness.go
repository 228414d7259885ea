// Package harness runs the kubeskew command as a user would, for end-to-end tests.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/kubeskew/kubeskew/fixtures/specimens"
	"github.com/kubeskew/kubeskew/framework/result"
)

var build = sync.OnceValues(func() (string, error) {
	program := filepath.Join(specimens.Checkout, "bin", "kubeskew")
	if err := os.MkdirAll(filepath.Dir(program), 0o755); err != nil {
		return "", err
	}
	if err := readSources(); err != nil {
		return "", err
	}
	// The tests of several packages may ask at once.
	lock := flock.New(program + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("make", "build")
	cmd.Dir = specimens.Checkout
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return program, nil
})

// readSources keeps go test from using a cached pass after the command has changed. It goes by the files that a test looks at.
func readSources() error {
	return filepath.WalkDir(specimens.Checkout, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", "bin", "dist"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && slices.Contains([]string{".go", ".yaml", ".json", ".mod", ".html", ".css", ".js"}, filepath.Ext(path)) {
			_, err = os.Stat(path)
		}
		return err
	})
}

// Program is the path of kubeskew, built from this checkout.
func Program(t testing.TB) string {
	t.Helper()
	program, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// Specimen gives the arguments that run a specimen's profile on one of its builds, with one fault.
func Specimen(t testing.TB, profile, build, fault string) []string {
	t.Helper()
	return []string{specimens.Profile(profile), "--set", "binary=" + SpecimenProgram(t, build), "--set", "fault=" + fault}
}

// Narrowed is a specimen with fewer kinds, such as "Pod, Job", for a shorter run.
func Narrowed(t testing.TB, specimen []string, kinds string) []string {
	t.Helper()
	text, err := os.ReadFile(specimen[0])
	narrowed := filepath.Join(t.TempDir(), "profile.yaml")
	if err = errors.Join(err, os.WriteFile(narrowed, regexp.MustCompile(`(?m)^kinds: .*`).ReplaceAll(text, []byte("kinds: ["+kinds+"]")), 0o644)); err != nil {
		t.Fatal(err)
	}
	return append([]string{narrowed}, specimen[1:]...)
}

// SpecimenProgram is the path of a specimen's build.
func SpecimenProgram(t testing.TB, build string) string {
	t.Helper()
	program, err := specimens.Build(context.Background(), build)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// An Outcome is how a command ended.
type Outcome struct {
	Exit int
	// Output has standard output and standard error.
	Output string
	// Dir and Report are those of a run. Report is nil if it saved none.
	Dir    string
	Report *result.Report
}

// A Process is a command that has started.
type Process struct {
	*exec.Cmd
	Dir    string
	output lockedBuffer
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

// Output is what the command has printed so far.
func (p *Process) Output() string {
	p.output.Lock()
	defer p.output.Unlock()
	return p.output.text.String()
}

// DefaultWatch is the argument for a test of the level, or of a late write.
var DefaultWatch = "--watch=" + result.DefaultWatch.String()

// Start starts kubeskew with more environment variables.
// A run gets --watch 0s, --verbose and a temporary --out, unless it has its own.
func Start(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	if args[0] == "run" || args[0] == "compare-builds" {
		// Of two values, the later one counts.
		args = slices.Concat(args[:1], []string{"--watch=0s", "--verbose"}, args[1:])
	}
	p := &Process{}
	if at := slices.Index(args, "--out"); at >= 0 {
		p.Dir = args[at+1]
	} else if slices.Contains([]string{"run", "compare-builds", "rejudge"}, args[0]) {
		p.Dir = t.TempDir()
		args = slices.Concat(args, []string{"--out", p.Dir})
	}
	p.Cmd = exec.CommandContext(t.Context(), Program(t), args...)
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), env...), &p.output, &p.output
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// Finish waits for the command. Its output is shown if the test fails.
func (p *Process) Finish(t testing.TB) *Outcome {
	t.Helper()
	var exit *exec.ExitError
	if err := p.Wait(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	outcome := &Outcome{Exit: p.ProcessState.ExitCode(), Output: p.Output(), Dir: p.Dir}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s\n%s", strings.Join(p.Args, " "), outcome.Output)
		}
	})
	if _, err := os.Stat(filepath.Join(p.Dir, result.FileName)); p.Dir != "" && err == nil {
		if outcome.Report, err = result.Read(p.Dir); err != nil {
			t.Fatal(err)
		}
	}
	return outcome
}

// Command runs kubeskew to its end.
func Command(t testing.TB, args ...string) *Outcome {
	t.Helper()
	return Start(t, nil, args...).Finish(t)
}

// Run is kubeskew run, with the arguments of Specimen and more.
func Run(t testing.TB, profile []string, args ...string) *Outcome {
	t.Helper()
	return Command(t, slices.Concat([]string{"run"}, profile, args)...)
}
