package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/plan"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

const (
	program     = "\x7fELF\x00"
	profileHead = "apiVersion: kubeskew/v1\nname: widget\ntype: controller\nkinds: [Deployment]\nowns: [metadata.annotations]\n"
)

// A vendor has a folder with a program, out/widget, and the profile ci/profile.yaml. $DIR in a file is that folder.
type vendor struct {
	*WithT
	t           *testing.T
	dir, report string
}

func newVendor(t *testing.T, profileLines string, files map[string]string) vendor {
	v := vendor{NewWithT(t), t, t.TempDir(), t.TempDir()}
	files["ci/profile.yaml"], files["out/widget"] = profileHead+profileLines, program
	for name, text := range files {
		v.Expect(writeFile(filepath.Join(v.dir, name), []byte(strings.ReplaceAll(text, "$DIR", v.dir)))).To(Succeed())
	}
	return v
}

func (v vendor) save(set map[string]string, sources map[string][]string) {
	loaded, err := profile.Load(filepath.Join(v.dir, "ci/profile.yaml"), set)
	v.Expect(err).NotTo(HaveOccurred())
	binary := result.Artifact{Kind: "binary", Name: "widget", Digest: digest.OfBytes([]byte(program))}
	inputs := Inputs{Build: &plan.Build{Profile: loaded}, Artifacts: []result.Artifact{binary}, Sources: sources, Secrets: &secret.Set{}}
	v.Expect(inputs.Save(v.report)).To(Succeed())
}

// unpack is the customer, who has nothing of the vendor's but the report's inputs and the program.
func (v vendor) unpack() (*Unpacked, *profile.Loaded) {
	binary := filepath.Join(v.t.TempDir(), "mine")
	v.Expect(errors.Join(writeFile(binary, []byte(program)), os.RemoveAll(v.dir))).To(Succeed())
	u, err := Unpack(v.report, false, v.t.TempDir(), []string{binary})
	v.Expect(err).NotTo(HaveOccurred())
	loaded, err := profile.Load(u.Path(u.Profile), u.Settings())
	v.Expect(err).NotTo(HaveOccurred())
	return u, loaded
}

func TestEachSortOfPathLeadsToTheSameBytesForTheCustomer(t *testing.T) {
	const text = "\uFEFFmode = fast\r\n"
	v := newVendor(t, `vars: {root: "", file: ""}
command: [$DIR/out/widget, ./a.conf, ../shared/b.conf, "${root}/c.conf", "${file}", $DIR/etc/e.conf]
`, map[string]string{"ci/a.conf": text + "a", "shared/b.conf": text + "b", "set/c.conf": text + "c", "other/d.conf": text + "d", "etc/e.conf": text + "e"})
	v.save(map[string]string{"root": v.dir + "/set", "file": v.dir + "/other/d.conf"}, nil)

	u, loaded := v.unpack()
	var contents []string
	for _, argument := range loaded.Arguments() {
		content, err := os.ReadFile(loaded.Path(argument))
		v.Expect(err).NotTo(HaveOccurred())
		contents = append(contents, string(content))
	}
	v.Expect(contents).To(Equal([]string{program, text + "a", text + "b", text + "c", text + "d", text + "e"}))
	v.Expect(u.OtherBuilds).To(BeEmpty())
	v.Expect(u.Foreign(loaded, false)).To(BeEmpty())
}

func TestAllButTheCustomersProgramNeedsConsent(t *testing.T) {
	const own = "command: [../out/widget]\n"
	for lines, want := range map[string]string{
		"command: [sh, -c, ../out/widget]":                     "command: sh -c",
		own + "trigger: [{exec: [kubectl, get, pods]}]":        "exec step: kubectl get pods",
		own + "variants: [{name: b, given: [{exec: [id]}]}]":   "exec step: id",
		own + "env: {LD_PRELOAD: ./a.so, MODE: fast}":          "environment: LD_PRELOAD",
		own + "trigger: [{http: {url: 'http://127.0.0.1:9'}}]": "request: http://127.0.0.1:9",
		own + "setup: [chart.tgz]":                             "helm template: chart.tgz",
		own + "setup: ['${workDir}/made']":                     "manifests that may be a chart",
	} {
		v := newVendor(t, lines+"\nready: {url: 'http://127.0.0.1:${port}/healthz'}\n", map[string]string{})
		v.save(nil, nil)
		u, loaded := v.unpack()
		v.Expect(u.Foreign(loaded, false)).To(ConsistOf(HavePrefix(want)), lines)
	}
}

func TestASecretInAChartsArchiveIsRefused(t *testing.T) {
	const values = "replicas: 1\nadminPassword: hunter2-x9\n"
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	headerErr := archive.WriteHeader(&tar.Header{Name: "chart/values.yaml", Size: int64(len(values))})
	_, writeErr := archive.Write([]byte(values))
	NewWithT(t).Expect(errors.Join(headerErr, writeErr, archive.Close(), zipped.Close())).To(Succeed())

	v := newVendor(t, "command: [../out/widget]\n", map[string]string{"ci/chart.tgz": packed.String()})
	v.save(nil, map[string][]string{"chart.tgz": {filepath.Join(v.dir, "ci/chart.tgz")}})
	v.Expect(filepath.Join(v.report, "inputs/ci/chart.tgz")).NotTo(BeAnExistingFile())
	v.Expect(Pack(&result.Report{Folder: v.report}, nil)).Error().To(MatchError(ContainSubstring("chart.tgz:2 has a secret")))
}

func TestAnIndexMayNotNameTheCustomersFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(Index{Fixtures: []string{"../../mine.yaml"}}.write(filepath.Join(dir, "inputs"))).To(Succeed())
	g.Expect(Unpack(dir, false, t.TempDir(), nil)).Error().To(MatchError(ContainSubstring("lies outside")))
}

func TestWhichLineOfAFileIsRefused(t *testing.T) {
	inUTF16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: b\r\npassword: hunter2-x9\r\n")
	for text, line := range map[string]int{
		inUTF16:                                   2,
		"a: b\npassword: \"hunter2\\x2dx9\"\n":    2,
		"token: hunter2-x9 # not-secret\n":        0,
		"{token: not-secret, pass: hunter2-x9}\n": 1,
	} {
		v := newVendor(t, "command: [../out/widget, ./a.yaml]\n", map[string]string{"ci/a.yaml": text})
		v.save(nil, nil)
		if _, err := Pack(&result.Report{Folder: v.report}, nil); line > 0 {
			v.Expect(err).To(MatchError(ContainSubstring(fmt.Sprintf("a.yaml:%d has a secret", line))), text)
		} else {
			v.Expect(os.ReadFile(filepath.Join(v.report, "inputs/ci/a.yaml"))).To(BeEquivalentTo(text))
		}
	}
}
