package tool

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/tools"
	"github.com/kubeskew/kubeskew/framework/profile"
)

// Resolve returns the absolute path of the profile's program, and builds it
// first if it is a pinned Go tool. It returns "" if there is no command, or
// if its name is known only during the run, like that of a script in ${workDir}.
func Resolve(ctx context.Context, p *profile.Loaded, cacheDir string, progress func(string)) (program string, err error) {
	if len(p.Command) == 0 {
		return "", nil
	}
	if name, unknown := profile.Expand(p.Command[0], p.Variables()); unknown == nil {
		return find(ctx, p, name, cacheDir, progress)
	}
	return "", nil
}

func find(ctx context.Context, p *profile.Loaded, name, cacheDir string, progress func(string)) (string, error) {
	if pinned, isPinned := strings.CutPrefix(name, profile.GoToolPrefix); isPinned {
		goMod, goSum, err := tools.Module(pinned)
		if err != nil {
			return "", err
		}
		program, err := pin{pinned, goMod, goSum}.program(ctx, cacheDir, progress)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		return program, nil
	}
	if strings.Contains(name, "/") {
		var err error
		if name, err = filepath.Abs(p.Path(name)); err != nil {
			return "", err
		}
	}
	return exec.LookPath(name)
}
