package inspect

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/kubeskew/kubeskew/clusters"
)

func TestWhatAnImageStarts(t *testing.T) {
	const (
		gone      = "cant-tell /app/tool is not a program in the image"
		notShown  = "; the image also holds /app/tool (k8s.io/api v0.28.4), which nothing shows to be run"
		noneNamed = "cant-tell /start is a script that names no Go binary with k8s.io/api" + notShown
	)
	old, current, app := oldTool(), newTool(), starts("/app/tool")
	base := layer{"app/tool", old, "bin/sh", packed}
	script := func(text string) []layer { return []layer{base, {"start", "#!/bin/sh\n" + text}} }
	registry := startRegistry(t)
	for title, c := range map[string]struct {
		config v1.Config
		layers []layer
		want   string
	}{
		"directly":          {app, []layer{base}, "/app/tool v0.28.4"},
		"by Cmd and PATH":   {v1.Config{Cmd: []string{"tool"}, Env: []string{"PATH=/bin:/app"}}, []layer{base}, "/app/tool v0.28.4"},
		"by WorkingDir":     {v1.Config{Cmd: []string{"./tool"}, WorkingDir: "/app"}, []layer{base}, "/app/tool v0.28.4"},
		"through links":     {starts("/sbin/t"), []layer{base, {"sbin", "-> usr/sbin", "usr/sbin/t", "-> ../../current", "current", "-> /app/tool"}}, "/app/tool v0.28.4"},
		"a link upwards":    {starts("/t"), []layer{base, {"t", "-> ../../../app/tool"}}, "/app/tool v0.28.4"},
		"a link to our own": {starts("/t"), []layer{{"t", "-> " + must(filepath.Abs(os.Args[0]))}}, "cant-tell /t is not a program in the image"},
		"a loop of links":   {starts("/a"), []layer{{"a", "-> b", "b", "-> a"}}, "cant-tell /a is not a program in the image"},
		"a hard link":       {starts("/t"), []layer{{"./app/tool", old, "t", "=> ./app/tool"}, {".wh.app", ""}}, "/t v0.28.4"},

		"replaced":           {app, []layer{base, {"app/", "/", "app/tool", current}}, "/app/tool v0.35.3"},
		"replaced by text":   {app, []layer{base, {"app/tool", "text"}}, gone},
		"deleted":            {app, []layer{base, {"app/.wh.tool", ""}}, gone},
		"its folder deleted": {app, []layer{base, {".wh.app", ""}}, gone},
		"an opaque folder":   {app, []layer{base, {"app/.wh..wh..opq", ""}}, gone},
		"put back":           {app, []layer{base, {"app/tool", current, "app/.wh..wh..opq", ""}}, "/app/tool v0.35.3"},
		"its folder again":   {app, []layer{base, {"app/", "/"}}, "/app/tool v0.28.4"},
		"deleted from PATH":  {starts("tool"), []layer{{"usr/local/bin/tool", current, "bin/tool", old}, {"usr/local/bin/.wh.tool", ""}}, "/bin/tool v0.28.4"},

		"a script":            {starts("/start"), script(`exec "/app/tool" "$@"`), "/app/tool v0.28.4 by /start"},
		"a script's script":   {starts("/start"), append(script(". /env.sh; /start"), layer{"env.sh", "TOOL=/app/tool\r\n"}), "/app/tool v0.28.4 by /env.sh"},
		"a script's argument": {v1.Config{Entrypoint: []string{"/start"}, Cmd: []string{"/app/tool"}}, script(`exec "$@"`), "/app/tool v0.28.4 by the arguments of /start"},
		"a script with two":   {starts("/start"), append(script("helper && /app/tool"), layer{"bin/helper", current}), "/app/tool v0.28.4 by /start | /bin/helper v0.35.3 by /start"},
		"only in a comment":   {starts("/start"), script("# was /app/tool\npython3 main.py"), noneNamed},
		"behind a variable":   {starts("/start"), script(`"$ROOT"/app/tool ${ROOT:-/x}/app/tool $(pwd)/app/tool`), noneNamed},
		"a shell":             {starts("sh", "-c", "sleep 1;/app/tool"), []layer{base}, "/app/tool v0.28.4 by the arguments of /bin/sh"},
		"a Go launcher":       {starts("/run", "/app/tool"), []layer{base, {"run", launcher()}}, "/app/tool v0.28.4 by the arguments of /run"},
		"launching a shell":   {starts("/run", "sh"), []layer{base, {"run", launcher()}}, "cant-tell /run does not use k8s.io/api, but its arguments name another program" + notShown},

		"no library":     {starts("/run"), []layer{{"run", launcher()}}, "/run no-library"},
		"packed":         {starts("/bin/sh"), []layer{base}, "cant-tell /bin/sh is not a Go binary, or a packed one" + notShown},
		"no entry point": {v1.Config{}, []layer{base}, "cant-tell the image has no entry point" + notShown},
	} {
		if got := summary(run(t, Options{Targets: []string{registry.push(newImage("amd64", c.config, c.layers...))}})); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", title, got, c.want)
		}
	}
}

func TestPlatforms(t *testing.T) {
	targets := []string{startRegistry(t).push(newIndex())}
	for asked, want := range map[*v1.Platform]string{
		nil:                                  "/tool v0.28.4",
		{OS: "linux", Architecture: "arm64"}: "/tool v0.35.3",
		{OS: "linux", Architecture: "s390x"}: "unreadable no image for linux/s390x; there is [linux/arm64, linux/amd64]",
	} {
		if got := summary(run(t, Options{Targets: targets, Platform: asked})); got != want {
			t.Errorf("%v: got %s, want %s", asked, got, want)
		}
	}
}

func TestAnUnreadableImageHidesNoOther(t *testing.T) {
	registry := startRegistry(t)
	targets := []string{registry.host + "/missing:1", registry.push(toolImage("amd64", oldTool()))}
	if report := run(t, Options{Targets: targets}); report.Complete() || !strings.HasPrefix(summary(report), "/tool v0.28.4 | unreadable") {
		t.Errorf("with one missing: %s", summary(report))
	}
	useDockerConfig(t, "{}")
	if got := summary(run(t, Options{Targets: targets[1:]})); !strings.Contains(got, "401") {
		t.Errorf("without credentials: %s", got)
	}
}

func TestManifests(t *testing.T) {
	reference := startRegistry(t).push(newImage("amd64", v1.Config{Entrypoint: []string{"/run"}, Cmd: []string{"/new"}},
		layer{"run", launcher(), "old", oldTool(), "new", newTool()}))
	manifests := strings.ReplaceAll(`
---
# Source: chart/templates/empty.yaml
---
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: nightly, namespace: ops}
    spec: {jobTemplate: {spec: {template: {spec: {
      initContainers: [{name: command, image: "IMAGE", command: [/old], args: [8080]}],
      containers: [{name: as-built, image: "IMAGE"}, {name: no-cmd, image: "IMAGE", command: [/run]}]}}}}}
---
apiVersion: example.com/v1
kind: Custom
metadata: {name: thing, labels: {app.kubernetes.io/part-of: nightly}}
spec: {pod: {containers: [{name: again, image: "IMAGE", command: [old], env: [{name: PATH, value: /}]}]}}
`, "IMAGE", reference)
	report := run(t, Options{Targets: []string{"-"}, Stdin: strings.NewReader(manifests)})
	if got, want := summary(report), "/old v0.28.4 | /new v0.35.3 by the arguments of /run | /run no-library"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if got := strings.Join(report.Tools[0].Containers, "; "); got != "CronJob ops/nightly, container command; Custom thing, container again" {
		t.Errorf("the old tool's containers: %s", got)
	}
}

// packFolder names its entries as "tar -C folder ." does.
func packFolder(folder, archive string) {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	check(fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		check(err)
		header := must(tar.FileInfoHeader(must(entry.Info()), ""))
		header.Name = "./" + path
		check(writer.WriteHeader(header))
		if !entry.IsDir() {
			must(writer.Write(must(os.ReadFile(filepath.Join(folder, path)))))
		}
		return nil
	}))
	check(writer.Close())
	check(os.WriteFile(archive, packed.Bytes(), 0o600))
}

func TestArchives(t *testing.T) {
	dir := t.TempDir()
	one, two, oci, ociTar := filepath.Join(dir, "one"), filepath.Join(dir, "two.tar"), filepath.Join(dir, "oci"), filepath.Join(dir, "oci.tar")
	oldTag, newTag := must(name.NewTag("example.com/old:1")), must(name.NewTag("example.com/new:1"))
	check(tarball.WriteToFile(one, oldTag, toolImage("amd64", oldTool())))
	check(tarball.MultiWriteToFile(two, map[name.Tag]v1.Image{oldTag: toolImage("amd64", oldTool()), newTag: toolImage("amd64", newTool())}))
	check(must(layout.Write(oci, empty.Index)).AppendIndex(newIndex()))
	packFolder(oci, ociTar)
	var zipped bytes.Buffer
	zipper := must(gzip.NewWriterLevel(&zipped, gzip.BestSpeed))
	must(zipper.Write(must(os.ReadFile(one))))
	check(zipper.Close())

	for target, want := range map[string]string{
		one: "/tool v0.28.4", writeFile(dir, "one.tgz", zipped.String()): "/tool v0.28.4",
		two: "/tool v0.28.4 | /tool v0.35.3", oci: "/tool v0.28.4", ociTar: "/tool v0.28.4",
	} {
		if got := summary(run(t, Options{Targets: []string{target}})); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
	if got := summary(run(t, Options{Targets: []string{ociTar}, Platform: &v1.Platform{OS: "linux", Architecture: "arm64"}})); got != "/tool v0.35.3" {
		t.Errorf("arm64 in an archive: %s", got)
	}
	whole := must(os.ReadFile(one))
	cut := writeFile(dir, "cut.tar", string(whole[:len(whole)/2]))
	if _, err := Run(t.Context(), Options{Targets: []string{cut}, K8s: clusters.Version{Minor: 33}}); err == nil || !strings.Contains(err.Error(), cut) {
		t.Errorf("half an archive: %v", err)
	}
}

func TestAnArchiveStandsInForTheImageOfTheManifests(t *testing.T) {
	dir := t.TempDir()
	archive := filepath.Join(dir, "image.tar")
	check(tarball.WriteToFile(archive, must(name.NewTag("127.0.0.1:1/tool:latest")), toolImage("amd64", oldTool())))
	pod := writeFile(dir, "pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: b, image: '127.0.0.1:1/tool'}]}}")
	for _, targets := range [][]string{{pod, archive}, {archive, pod}} {
		if report := run(t, Options{Targets: targets}); summary(report) != "/tool v0.28.4" || !slices.Equal(report.Tools[0].Containers, []string{"Pod a, container b"}) {
			t.Errorf("%s: %+v", targets, report.Tools)
		}
	}
}

func TestAFolderWithNothingToReadHidesNoOtherTarget(t *testing.T) {
	dir := t.TempDir()
	writeFile(dir, "patch.yaml", "[{op: add, path: /spec/paused, value: true}]")
	report := run(t, Options{Targets: append(saveImage(t, toolImage("amd64", oldTool())), dir)})
	if summary(report) != "/tool v0.28.4" || len(report.Skipped) != 1 {
		t.Errorf("got %s, and skipped %v", summary(report), report.Skipped)
	}
	if _, err := Run(t.Context(), Options{Targets: []string{dir, dir}, K8s: clusters.Version{Minor: 33}}); err == nil || !strings.Contains(err.Error(), "patch.yaml") {
		t.Errorf("with no other target: %v", err)
	}
}

func saveImage(t *testing.T, image v1.Image) []string {
	path := filepath.Join(t.TempDir(), "image.tar")
	check(tarball.WriteToFile(path, must(name.NewTag("example.com/tool:1")), image))
	return []string{path}
}

func TestNothingIsUnpacked(t *testing.T) {
	scratch := t.TempDir()
	outside := filepath.Join(scratch, "escaped")
	targets := saveImage(t, newImage("amd64", starts(outside), layer{"../../../../../.." + outside, oldTool(), "out", "-> " + scratch, "out/through-link", oldTool()}))
	t.Setenv("TMPDIR", scratch)
	t.Chdir(scratch)
	if got := summary(run(t, Options{Targets: targets})); got != outside+" v0.28.4" {
		t.Errorf("got %s", got)
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("files were written: %v", left)
	}
}

func TestMemoryDoesNotGrowWithTheImage(t *testing.T) {
	allocated := func(padding int) uint64 {
		filler := strings.Repeat("\x00", padding)
		targets := saveImage(t, newImage("amd64", starts("/tool"), layer{"data", filler, "tool", oldTool() + filler}))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if got := summary(run(t, Options{Targets: targets})); got != "/tool v0.28.4" {
			t.Errorf("got %s", got)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(1), allocated(16<<20); large > small+4<<20 {
		t.Errorf("%d bytes for a small image, and %d for one with 32 MiB more", small, large)
	}
}

// TestLayersAgreeWithAModel applies random layers to a flat set of paths too.
func TestLayersAgreeWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	registry := startRegistry(t)
	places := []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/b/a"}
	for range 25 {
		var layers []layer
		programs := map[string]bool{}
		for range 1 + random.IntN(6) {
			place := places[random.IntN(len(places))]
			for other := range programs {
				if strings.HasPrefix(other+"/", place+"/") || strings.HasPrefix(place, other+"/") {
					delete(programs, other)
				}
			}
			folder, file := filepath.Split(place)
			entries := []layer{{place, packed}, {place, packed}, {place, "text"}, {folder + ".wh." + file, ""}, {place + "/.wh..wh..opq", ""}}
			if layers = append(layers, entries[random.IntN(len(entries))]); layers[len(layers)-1][1] == packed {
				programs[place] = true
			}
		}
		reference, manifests := registry.push(newImage("amd64", v1.Config{}, layers...)), ""
		for _, place := range places {
			manifests += fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, spec: {containers: [{image: %q, command: [/%s]}]}}\n", reference, place)
		}
		got := summary(run(t, Options{Targets: []string{"-"}, Stdin: strings.NewReader(manifests)}))
		for _, place := range places {
			if found := strings.Contains(got, " /"+place+" is not a Go binary"); found != programs[place] {
				t.Fatalf("%s after %q: %s", place, layers, got)
			}
		}
	}
}
