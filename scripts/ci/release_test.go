//go:build e2e

package ci

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures/specimens"
)

const (
	tag       = "v1.2.3"
	checksums = "SHA256SUMS"
	// The tests' runner calls itself Linux on X64.
	archive = "kubeskew-" + tag + "-linux-amd64.tar.gz"
	// built is the program that a job's stand-in for make leaves.
	built = "#!/bin/sh\necho built from source\n"
)

// assets are the files of a release, by name.
type assets map[string][]byte

// standIn gives a value of PATH with which the command runs the script.
func standIn(t *testing.T, command, script string) string {
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, command), []byte("#!/bin/bash\n"+script), 0o700)).To(Succeed())
	return dir + ":" + os.Getenv("PATH")
}

// copySource copies what building and packing need, without the history.
func copySource(t *testing.T, dir string) {
	g := NewWithT(t)
	g.Expect(os.MkdirAll(dir, 0o700)).To(Succeed())
	const source = "CHANGELOG.md LICENSE README.md Makefile go.mod go.sum clusters cmd docs fixtures framework scripts suites"
	cp := exec.Command("cp", append(strings.Fields("-R "+source), dir)...)
	cp.Dir = specimens.Checkout
	output, err := cp.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// publish runs the release workflow for this machine's platform, and returns what it handed to gh.
func publish(t *testing.T) assets {
	g, uploaded := NewWithT(t), t.TempDir()
	gh := `[[ "$1 $2 $3" == "release create ` + tag + `" ]] || exit 1
		for argument; do if [[ -f $argument ]]; then cp "$argument" "$UPLOADED"; fi; done`
	j := &job{
		t: t, workspace: t.TempDir(), temp: t.TempDir(),
		values: map[string]string{"github.ref_name": tag, "github.token": "", "contains(github.ref_name, '-')": "false"},
		env:    []string{"PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH, "UPLOADED=" + uploaded, "PATH=" + standIn(t, "gh", gh)},
	}
	copySource(t, j.workspace)
	for _, s := range read(t, ".github/workflows/release.yml").Jobs["release"].Steps {
		if s.Run != "" {
			g.Expect(j.run(s)).To(BeZero())
		}
	}

	files, err := os.ReadDir(uploaded)
	g.Expect(err).NotTo(HaveOccurred())
	release := assets{}
	for _, file := range files {
		release[file.Name()], err = os.ReadFile(filepath.Join(uploaded, file.Name()))
		g.Expect(err).NotTo(HaveOccurred())
	}
	return release
}

// pinnedJob uses acme/skew@ref, on a GitHub where that repository has the release.
func pinnedJob(t *testing.T, ref string, release assets) *job {
	github := http.NewServeMux()
	for name, content := range release {
		// GitHub too redirects to where it stores the file.
		github.Handle("/acme/skew/releases/download/"+tag+"/"+name, http.RedirectHandler("/storage/"+name, http.StatusFound))
		github.HandleFunc("/storage/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
	}
	server := httptest.NewServer(github)
	t.Cleanup(server.Close)

	j := &job{t: t, workspace: t.TempDir(), temp: t.TempDir()}
	j.actionPath = filepath.Join(t.TempDir(), "_actions", "acme", "skew", ref)
	copySource(t, j.actionPath)
	// TestShardsAndTheirMerge covers the real build.
	path := standIn(t, "make", `mkdir -p bin && printf %s "$BUILT" "# make $*" >bin/kubeskew && chmod +x bin/kubeskew`)
	j.env = []string{"GITHUB_SERVER_URL=" + server.URL, "PATH=" + path, "BUILT=" + built}
	return j
}

func (j *job) program() string { return j.values["steps.locate.outputs.program"] }

func (j *job) installedVersion() string {
	output, err := exec.Command(j.program(), "version").Output()
	NewWithT(j.t).Expect(err).NotTo(HaveOccurred())
	return string(output)
}

func TestTheActionInstallsWhatTheWorkflowReleased(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the archive for the tests' runner would not run here")
	}
	release := publish(t)
	NewWithT(t).Expect(release).To(And(HaveLen(2), HaveKey(archive), HaveKey(checksums)))
	with := func(name, content string) assets {
		changed := maps.Clone(release)
		changed[name] = []byte(content)
		return changed
	}

	t.Run("the archive has the licences of the libraries", func(t *testing.T) {
		list := exec.Command("tar", "-tzf", "-")
		list.Stdin = bytes.NewReader(release[archive])
		NewWithT(t).Expect(list.Output()).To(And(ContainSubstring("/licenses/go/LICENSE"), ContainSubstring("/licenses/k8s.io/client-go/LICENSE")))
	})

	t.Run("the archive's manual links to the source of its tag", func(t *testing.T) {
		page := exec.Command("tar", "-xzOf", "-", strings.TrimSuffix(archive, ".tar.gz")+"/docs/architecture.md")
		page.Stdin = bytes.NewReader(release[archive])
		NewWithT(t).Expect(page.Output()).To(And(ContainSubstring("/blob/"+tag+"/suites/scenario.go)"), ContainSubstring("](../CHANGELOG.md)")))
	})

	t.Run("a tag downloads, and then uses the cache", func(t *testing.T) {
		g, j := NewWithT(t), pinnedJob(t, tag, release)
		g.Expect(j.install(nil)).To(BeZero())
		g.Expect(j.installedVersion()).To(HavePrefix("kubeskew version " + tag + "\n"))

		next := pinnedJob(t, tag, with(archive, "not to be fetched"))
		next.temp = j.temp
		g.Expect(next.install(nil)).To(BeZero())
		g.Expect(next.installedVersion()).To(Equal(j.installedVersion()))
	})

	for name, damaged := range map[string]assets{
		"an archive that unpacks but was changed": with(archive, string(release[archive])+"\x00"),
		"a wrong checksum":                        with(checksums, strings.Repeat("0", 64)+"  "+archive+"\n"),
		"the checksum under another name":         with(checksums, fmt.Sprintf("%x  %s.old\n", sha256.Sum256(release[archive]), archive)),
		"an empty list of checksums":              with(checksums, ""),
	} {
		t.Run(name+" stops the job", func(t *testing.T) {
			g, j := NewWithT(t), pinnedJob(t, tag, damaged)
			g.Expect(j.install(nil)).To(Equal(1))
			g.Expect(j.log).To(MatchRegexp(`::error .*does not match`))
			g.Expect(j.program()).NotTo(BeAnExistingFile())
		})
	}

	for name, partial := range map[string]assets{
		"no release":   nil,
		"no checksums": {archive: release[archive]},
		"no archive":   {checksums: release[checksums]},
	} {
		t.Run("a tag with "+name+" builds", func(t *testing.T) {
			g, j := NewWithT(t), pinnedJob(t, tag, partial)
			g.Expect(j.install(nil)).To(BeZero())
			g.Expect(os.ReadFile(j.program())).To(BeEquivalentTo(built + "# make build RELEASE=" + tag))
		})
	}
}

func TestOnlyTheTagOfAReleaseIsDownloaded(t *testing.T) {
	g, keys := NewWithT(t), map[string]string{}
	for ref, want := range map[string]string{
		tag: tag, "v1.2.3-rc.1": "v1.2.3-rc.1",
		"main": "", "v1": "", "fix/" + tag: "", strings.Repeat("1a", 20): "",
	} {
		j := pinnedJob(t, ref, nil)
		g.Expect(j.install(nil)).To(BeZero())
		g.Expect(j.values).To(HaveKeyWithValue("steps.locate.outputs.tag", want), ref)
		keys[ref] = j.values["steps.locate.outputs.key"]
	}
	g.Expect(keys["main"]).To(And(Equal(keys["v1"]), Not(Equal(keys[tag]))))
}

func TestEachRunnerAsksForItsOwnArchive(t *testing.T) {
	for runner, platform := range map[[2]string]string{
		{"Linux", "X64"}: "linux-amd64", {"Linux", "ARM64"}: "linux-arm64",
		{"macOS", "X64"}: "darwin-amd64", {"macOS", "ARM64"}: "darwin-arm64",
	} {
		name := "kubeskew-" + tag + "-" + platform + ".tar.gz"
		g, j := NewWithT(t), pinnedJob(t, tag, assets{checksums: nil, name: nil})
		j.env = append(j.env, "RUNNER_OS="+runner[0], "RUNNER_ARCH="+runner[1])
		// Only an archive that was found can fail its check.
		g.Expect(j.install(nil)).To(Equal(1))
		g.Expect(j.log).To(ContainSubstring(name + " does not match"))
	}
}
