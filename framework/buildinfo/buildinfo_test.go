package buildinfo

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOfBinary(t *testing.T) {
	info, err := OfBinary(os.Args[0])
	if err != nil || info.Module != "github.com/kubeskew/kubeskew" || info.UsesAPI() {
		t.Errorf("the test binary: %+v, %v", info, err)
	}
	for _, text := range []string{"", "#!/bin/sh\n", "\x7fELF" + strings.Repeat("UPX!", 100)} {
		if _, err := OfBinary(write(t, "tool", text)); !errors.Is(err, ErrNotGo) {
			t.Errorf("%.12q: %v", text, err)
		}
	}
	if _, err := OfBinary(filepath.Join(t.TempDir(), "none")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestBuildRecords(t *testing.T) {
	const head = "path\texample.com/tool\nmod\texample.com/tool\t(devel)\t\n"
	for name, c := range map[string]struct {
		record string
		want   Info
	}{
		"plain":     {"dep\tk8s.io/api\tv0.28.4\t\ndep\tsigs.k8s.io/controller-runtime\tv0.16.3\t\n", Info{API: "v0.28.4", ControllerRuntime: "v0.16.3"}},
		"held back": {"dep\tk8s.io/api\tv0.32.0\n=>\tk8s.io/api\tv0.22.6\t\n", Info{API: "v0.22.6"}},
		"folder":    {"dep\tk8s.io/api\tv0.32.0\n=>\t./api\t(devel)\t\n", Info{APIReplacement: "./api"}},
		"workspace": {"dep\tk8s.io/api\t(devel)\t\n", Info{APIReplacement: "a workspace folder"}},
	} {
		build, err := debug.ParseBuildInfo(head + c.record)
		if err != nil {
			t.Fatal(err)
		}
		c.want.Module, c.want.Complete = "example.com/tool", true
		if got := ofBuild(build); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	if ofBuild(&debug.BuildInfo{}).Complete {
		t.Error("a build that lists no modules counts as complete")
	}
}

func TestOfGoMod(t *testing.T) {
	const head = "module m\ngo 1.21\nrequire (\n\tk8s.io/api v0.30.1\n)\n"
	for name, c := range map[string]struct {
		text string
		want Info
	}{
		"plain":               {head, Info{API: "v0.30.1", Complete: true}},
		"saved on Windows":    {"\ufeff" + strings.ReplaceAll(head, "\n", "\r\n"), Info{API: "v0.30.1", Complete: true}},
		"replaced":            {head + "replace k8s.io/api => k8s.io/api v0.22.6\n", Info{API: "v0.22.6", Complete: true}},
		"another version":     {head + "replace k8s.io/api v0.29.0 => k8s.io/api v0.22.6\n", Info{API: "v0.30.1", Complete: true}},
		"this version wins":   {head + "replace k8s.io/api v0.30.1 => k8s.io/api v0.25.0\nreplace k8s.io/api => k8s.io/api v0.22.6\n", Info{API: "v0.25.0", Complete: true}},
		"fork":                {head + "replace k8s.io/api => example.com/api v0.27.1\n", Info{API: "v0.27.1", APIReplacement: "example.com/api", Complete: true}},
		"folder":              {head + "replace k8s.io/api => ../api\n", Info{APIReplacement: "../api", Complete: true}},
		"old and silent":      {"module m\ngo 1.13\nrequire sigs.k8s.io/controller-runtime v0.6.0\n", Info{ControllerRuntime: "v0.6.0"}},
		"old with only a pin": {"module m\ngo 1.13\nreplace k8s.io/api => k8s.io/api v0.18.2\n", Info{API: "v0.18.2"}},
	} {
		c.want.Module = "m"
		if got, err := OfGoMod(write(t, "go.mod", c.text)); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
	if _, err := OfGoMod(write(t, "go.mod", "module m\nrequire k8s.io/api\n")); err == nil || !strings.Contains(err.Error(), "go.mod:2") {
		t.Errorf("a broken file: %v", err)
	}
}

func TestAPIMinor(t *testing.T) {
	const unknown = -1
	for version, want := range map[string]int{
		"v0.28.4": 28, "v0.30.0-rc.1": 30, "v0.30.0-alpha.2": 29, "v1.30.3-fork1": 30, "v1.30.0-k3s1": 30,
		"v0.28.1-0.20230901000000-0123456789ab": 28,
		"v0.0.0-20190620084959-7cf5895f2711":    16,
		"v0.0.0-20230620084959-7cf5895f2711":    unknown,
		"v0.0.0":                                unknown, "v0.1.0": unknown, "": unknown,
	} {
		got, known := APIMinor(version)
		if !known {
			got = unknown
		}
		if got != want {
			t.Errorf("%q: got %d, want %d", version, got, want)
		}
	}
}

func TestABinaryWithABrokenSectionTable(t *testing.T) {
	binary, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	copy(binary, "\x7fELF"+strings.Repeat("\xff", 60))
	if info, err := OfBinary(write(t, "tool", string(binary))); err != nil || info.Module != "github.com/kubeskew/kubeskew" {
		t.Errorf("%+v, %v", info, err)
	}
}

func TestKubernetesOwnProgramsGoByTheirStamp(t *testing.T) {
	for _, c := range []struct{ path, stamps, want string }{
		{"k8s.io/kubernetes/cmd/kubectl", "\x00v1.30.3\x00v1.30.3\x00v1.29.0 in a message", "v0.30.3"},
		{"k8s.io/kubernetes/cmd/kubectl", "\x00v1.31.0-alpha.1\x00", "v0.31.0-alpha.1"},
		{"k8s.io/kubernetes/cmd/kubectl", "\x00v1.30.3\x00v1.31.0\x00", ""},
		{"example.com/tool", "\x00v1.30.3\x00", ""},
	} {
		// The padding puts each byte of the list's mark at the end of a window in turn.
		for padding := 256<<10 - 24; padding < 256<<10; padding++ {
			binary := strings.Repeat(".", padding) + listStart + "path\t" + c.path + "\ndep\tk8s.io/api\tv0.0.0\n=>\t./staging\t(devel)\t\n" + listEnd + c.stamps
			if info, err := Read(strings.NewReader(binary)); err != nil || info.API != c.want {
				t.Fatalf("%q after %d bytes: %+v, %v", c.stamps, padding, info, err)
			}
		}
	}
}
