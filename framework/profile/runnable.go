package profile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/tools"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// GoToolPrefix starts a command that names a pinned Go tool, which kubeskew builds.
const GoToolPrefix = "go-tool:"

// CheckRunnable says what this machine lacks to run the tool, locally or from its install.
// A built-in profile must be unpacked.
func (l *Loaded) CheckRunnable(inCluster bool) error {
	v := validator{Loaded: l}
	switch {
	case inCluster:
		v.sourcesExist(place{"install", "from"}, l.Install.From)
	case len(l.Command) > 0:
		v.exists(place{"command", "0"}, l.Command[0], l.findProgram)
	case l.Install != nil && !slices.ContainsFunc(l.Scenarios(), Variant.execs):
		v.fault(place{"install"}, "install needs a cluster that runs pods: use --backend kind or --backend existing, or add a command")
	}
	if !inCluster {
		for i, artifact := range l.Artifacts {
			v.exists(place{"artifacts"}.Item(i), artifact, l.findArtifact)
		}
	}
	v.sourcesExist(place{"setup"}, l.Setup)
	v.sourcesExist(place{"samples"}, l.Samples)
	for at, scenario := range l.writtenScenarios() {
		for at, step := range scenario.steps(at) {
			if len(step.Exec) > 0 {
				v.exists(at.Key("exec"), step.Exec[0], l.findProgram)
			}
		}
	}
	return v.err()
}

func (v *validator) sourcesExist(at place, sources []Source) {
	for i, source := range sources {
		if source.Path != "" {
			v.exists(at.Item(i), source.Path, v.findSource)
		}
	}
}

// exists looks for a file by a name that may come from --set.
func (v *validator) exists(at place, text string, find func(name string) error) {
	if v.full() {
		return
	}
	advice := ""
	for variable := range mentioned(text) {
		value, own := v.Vars[variable]
		if own && value == "" {
			v.fault(at, "${%s} has no default; give it with --set %[1]s=PATH", variable)
			return
		}
		if own {
			advice = fmt.Sprintf("; give another with --set %s=PATH", variable)
		}
	}
	// A name that needs a built-in variable is only known during the run.
	if name, err := Expand(text, v.Variables()); err == nil {
		if err := find(name); err != nil {
			v.fault(at, "%v%s", err, advice)
		}
	}
}

func (l *Loaded) findProgram(name string) error {
	if pinned, isPinned := strings.CutPrefix(name, GoToolPrefix); isPinned {
		_, _, err := tools.Module(pinned)
		return err
	}
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err == nil {
			return nil
		}
		if strings.Contains(name, " ") {
			return fmt.Errorf("there is no program %q; write each argument as an item of the list", name)
		}
		if l.findFile(name) == nil {
			return fmt.Errorf("%q is not on PATH; for the file beside the profile, write ./%[1]s", name)
		}
		return fmt.Errorf("%q is not on PATH", name)
	}
	if err := l.findFile(name); err != nil {
		return err
	}
	if _, err := exec.LookPath(l.Path(name)); err != nil {
		return fmt.Errorf("%s is not an executable file", l.Path(name))
	}
	return nil
}

func (l *Loaded) findArtifact(name string) error {
	if l.findProgram(name) == nil {
		return nil
	}
	return l.findFile(name)
}

func (l *Loaded) findSource(name string) error {
	if err := l.findFile(name); err != nil {
		return err
	}
	if l.stat(filepath.Join(name, "Chart.yaml")) == nil || strings.HasSuffix(name, ".tgz") {
		if _, err := exec.LookPath("helm"); err != nil {
			return fmt.Errorf("%s is a chart, and helm is not on PATH", name)
		}
	}
	return nil
}

func (l *Loaded) findFile(name string) error {
	err := l.stat(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	path := l.Path(name)
	siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	for i, sibling := range siblings {
		siblings[i] = filepath.Base(sibling)
	}
	if nearest, found := yamlfile.Nearest(filepath.Base(path), siblings); found {
		return fmt.Errorf("%s does not exist, but %q does", path, nearest)
	}
	return fmt.Errorf("%s does not exist", path)
}

func (l *Loaded) stat(name string) error {
	_, err := os.Stat(l.Path(name))
	return err
}

// Path resolves a path that the profile names against its folder.
func (l *Loaded) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.Dir, name)
}
