//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kubeskew/kubeskew/e2e/harness"
)

// At once means within this much of the processor's time, which a busy machine does not stretch.
const atOnce = 2 * time.Second

func aliasBomb(head string) string {
	text := head + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level < 30; level++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 9))
	}
	return text
}

func TestHostileInput(t *testing.T) {
	const (
		profileHead  = "apiVersion: kubeskew/v1\nname: hostile\ntype: filter\ncommand: [cat]\n"
		manifestHead = "apiVersion: v1\nkind: Pod\nmetadata: {name: hostile}\n"
	)
	dir := t.TempDir()
	file := func(name, text string) string { return writeFile(t, filepath.Join(dir, name), text) }
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	huge := file("huge.json", "{")
	must(t, os.Truncate(huge, 8<<30))
	run := func(args ...string) []string {
		return slices.Concat([]string{"run"}, harness.Specimen(t, "controller", "v0.28", "patch"), args)
	}
	variables := "vars:\n  v0: xxxxxxxxxxxxxxxx\n"
	for level := 1; level < 30; level++ {
		variables += fmt.Sprintf("  v%d: '%s'\n", level, strings.Repeat(fmt.Sprintf("${v%d}", level-1), 9))
	}
	bomb := file("bomb.yaml", aliasBomb(manifestHead))

	cases := map[string][]string{
		"profile/huge":      {"run", huge},
		"profile/endless":   {"run", "/dev/zero"},
		"profile/nested":    {"run", file("nested-profile.yaml", profileHead+"optIn: {a: "+nested(400_000)+"}")},
		"profile/aliases":   {"run", file("bomb-profile.yaml", profileHead+"optIn:\n  "+strings.ReplaceAll(aliasBomb(""), "\n", "\n  "))},
		"profile/variables": {"run", file("variables.yaml", profileHead+"owns: [spec]\nenv: {A: '${v29}'}\n"+variables)},
		"profile/long-path": {"run", file("path.yaml", profileHead+"owns: ['a"+strings.Repeat("[*]", 300_000)+"']")},
		"setup/aliases":     {"run", file("setup.yaml", profileHead+"owns: [spec]\nsetup: [bomb.yaml]")},
		"fixtures/huge":     run("--fixtures", huge),
		"fixtures/nested":   run("--fixtures", file("nested.yaml", manifestHead+"spec: "+nested(4_000_000))),
		"fixtures/aliases":  run("--fixtures", bomb),
		"baseline/huge":     run("--baseline", huge),
		"report/huge":       {"report", huge},
		"report/nested":     {"report", file("nested.json", `{"results": `+nested(4_000_000)+"}")},
	}
	var slowest time.Duration
	var largest int64
	for name, args := range cases {
		t.Run(name, func(t *testing.T) {
			running := harness.StartWatched(t, nil, args...)
			outcome := running.Finish(t)
			outcome.WantExit(t, 2)
			state := running.ProcessState
			took, memory := state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss<<10
			if took > atOnce || memory > mostMemory || len(outcome.Output) > 4<<10 || !strings.Contains(outcome.Output, "/") || strings.Contains(outcome.Output, "goroutine ") {
				t.Errorf("want a short message that names the file, at once; took %s and %d MB", took, memory>>20)
			}
			t.Logf("%.300s", outcome.Output)
			slowest, largest = max(slowest, took), max(largest, memory)
		})
	}
	figure(t, "%d inputs refused, in at most %.2f s of CPU and %d MB", len(cases), slowest.Seconds(), largest>>20)
}
