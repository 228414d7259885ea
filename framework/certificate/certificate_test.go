package certificate

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/digest"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/report"
	"github.com/kubeskew/kubeskew/framework/result"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

var acme = Vendor{"Acme", "Widget", "1.30", "https://example.com", "widget@example.com"}

// An office has a saved report, the tool that it is about, and a pair of keys.
type office struct {
	*WithT
	t               *testing.T
	dir             string
	private, public Key
}

func newOffice(t *testing.T, r *result.Report) *office {
	o := &office{WithT: NewWithT(t), t: t, dir: t.TempDir()}
	r.Profile.Digest = o.write("out/profile.yaml", "name: widget\n")
	r.Tool.Artifacts[0].Digest = o.write("widget", "the program")
	o.write("out/stale-1.22/tool.log", "from an earlier run\n")
	for _, cluster := range r.Clusters {
		o.write("out/"+cluster.Dir+"/tool.log", "started\n")
		o.write("out/"+cluster.Dir+"/evidence/prestop-sleep.yaml", "kind: Pod\n")
	}
	o.Expect(report.Save(o.path("out"), r)).To(Succeed())
	o.private, o.public = o.keys(newEd25519())
	return o
}

func newEd25519() crypto.Signer {
	_, key, _ := ed25519.GenerateKey(nil)
	return key
}

func (o *office) path(name string) string { return filepath.Join(o.dir, name) }

func (o *office) write(name, content string) (sum string) {
	o.Expect(os.MkdirAll(filepath.Dir(o.path(name)), 0o755)).To(Succeed())
	o.Expect(os.WriteFile(o.path(name), []byte(content), 0o644)).To(Succeed())
	return digest.OfBytes([]byte(content))
}

func (o *office) read(name string) string { return string(must(os.ReadFile(o.path(name)))) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pemOf(blockType string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}))
}

func (o *office) keys(key crypto.Signer) (private, public Key) {
	o.write("key.pem", pemOf("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))))
	o.write("key.pub", pemOf("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public()))))
	return must(ReadPrivateKey(o.path("key.pem"))), must(ReadPublicKey(o.path("key.pub")))
}

func (o *office) issue() error {
	return Certificate{Vendor: acme, Issued: time.Unix(1e9, 0).UTC(), Report: must(result.Read(o.path("out")))}.Issue(o.t.Context(), o.path("cert"), o.private)
}

func (o *office) verify() (Certificate, error) {
	return Verify(o.t.Context(), o.path("cert"), o.public)
}

// resign is a vendor who edits the statement, and signs it with the right key.
func (o *office) resign(edit func(*statement)) {
	s := must(open(o.t.Context(), o.path("cert/"+EnvelopeFile), o.public))
	edit(&s)
	o.Expect(sign(o.t.Context(), o.path("cert"), o.private, s)).To(Succeed())
}

func failsOn130() *result.Report {
	return rt.Report(rt.Small("1.29", "1.30"), rt.Damage(rt.Sleep, result.Lost))
}

func TestEachKindOfKeySignsAndVerifies(t *testing.T) {
	for _, key := range []crypto.Signer{newEd25519(), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(rsa.GenerateKey(rand.Reader, 2048))} {
		o := newOffice(t, failsOn130())
		o.private, o.public = o.keys(key)
		o.Expect(o.issue()).To(Succeed())
		c, err := o.verify()
		o.Expect(err).NotTo(HaveOccurred())
		o.Expect(c.Vendor).To(Equal(acme))
		o.Expect(o.read("cert/README.md")).To(And(
			MatchRegexp(`v1.29.3 +conformant +9 +0 +0 +API server only`),
			MatchRegexp(`v1.30.3 +not conformant`),
			ContainSubstring("only the vendor can repeat it"),
		))
		o.Expect(o.path("cert/profile.yaml")).To(BeARegularFile())
		o.Expect(o.path("cert/stale-1.22")).NotTo(BeAnExistingFile())
		o.Expect(o.path("cert/apiserver-1.30/tool.log")).NotTo(BeAnExistingFile())
	}
}

func TestVerifyNamesWhatWasTamperedWith(t *testing.T) {
	for want, tamper := range map[string]func(*office){
		`"report.json" was changed`:          func(o *office) { o.write("cert/report.json", o.read("cert/report.json")+" ") },
		`"README.md" was changed`:            func(o *office) { o.write("cert/README.md", "conformant") },
		`"junit.xml" is missing`:             func(o *office) { o.Expect(os.Remove(o.path("cert/junit.xml"))).To(Succeed()) },
		`"apiserver-1.30/.hidden" was added`: func(o *office) { o.write("cert/apiserver-1.30/.hidden", "") },
		"is a symbolic link":                 func(o *office) { o.Expect(os.Symlink("README.md", o.path("cert/link"))).To(Succeed()) },
		"no such file":                       func(o *office) { o.Expect(os.Remove(o.path("cert/" + EnvelopeFile))).To(Succeed()) },
		"not a DSSE envelope":                func(o *office) { o.write("cert/"+EnvelopeFile, "<html>") },
		"made with another key":              func(o *office) { _, o.public = o.keys(newEd25519()) },
		"the signature does not match": func(o *office) {
			start := base64.StdEncoding.EncodeToString([]byte(`{"_type":`))
			o.write("cert/"+EnvelopeFile, strings.Replace(o.read("cert/"+EnvelopeFile), start, "ICAg"+start, 1))
		},
		`says "conformant" on "1.30", but the results give "not-conformant"`: func(o *office) {
			o.resign(func(s *statement) { s.Predicate.Versions[1].Level = result.Conformant })
		},
		"required checks are not those":  func(o *office) { o.resign(func(s *statement) { s.Predicate.Versions[0].RequiredChecks = nil }) },
		"the statement's tool":           func(o *office) { o.resign(func(s *statement) { s.Subject[0].Digest["sha256"] = "00" }) },
		"the run was made under rules 3": func(o *office) { o.resign(func(s *statement) { s.Predicate.LevelRules = 0 }) },
		"has rules 1 and levelRules 3":   func(o *office) { o.resign(func(s *statement) { s.Predicate.Rules = 0 }) },
		"issued under rules 4":           func(o *office) { o.resign(func(s *statement) { s.Predicate.LevelRules = 4 }) },
		"not a statement of type":        func(o *office) { o.resign(func(s *statement) { s.PredicateType = "https://example.com" }) },
	} {
		o := newOffice(t, failsOn130())
		o.Expect(o.issue()).To(Succeed())
		tamper(o)
		_, err := o.verify()
		o.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestIssueRefusesAndLeavesNothing(t *testing.T) {
	const evidence = "out/apiserver-1.30/evidence/"
	token := "Authorization: Bearer " + strings.Repeat("x7", 20)
	for want, spoil := range map[string]func(*office){
		"key.pem:1 has a secret":          func(o *office) { o.write(evidence+"key.pem", o.read("key.pem")) },
		"a.yaml:3 has a secret":           func(o *office) { o.write(evidence+"a.yaml", "a\nb\n"+token) },
		"long.txt:1 has a secret":         func(o *office) { o.write(evidence+"long.txt", strings.Repeat(".", 128<<10-20)+token) },
		"is a symbolic link":              func(o *office) { o.Expect(os.Symlink(o.path("key.pem"), o.path(evidence+"k"))).To(Succeed()) },
		"is not the profile that ran":     func(o *office) { o.write("out/profile.yaml", "name: other\n") },
		"prestop-sleep.yaml\" is missing": func(o *office) { o.Expect(os.RemoveAll(o.path("out/apiserver-1.30"))).To(Succeed()) },
		"no digest of the tool":           func(o *office) { o.Expect(report.Save(o.path("out"), rt.FromImage(failsOn130(), ""))).To(Succeed()) },
	} {
		o := newOffice(t, failsOn130())
		spoil(o)
		o.Expect(o.issue()).To(MatchError(ContainSubstring(want)))
		o.Expect(filepath.Glob(o.path("*cert*"))).To(BeEmpty())
	}

	o := newOffice(t, failsOn130())
	o.write("cert/precious", "kept")
	o.Expect(o.issue()).To(MatchError(ContainSubstring("new or empty folder")))
}

func TestHostileTextAndAHugeLogAreCertified(t *testing.T) {
	o := newOffice(t, rt.HostileReport())
	o.write("out/apiserver-1.30/tool.log", strings.Repeat(strings.Repeat("\x00\xff noise", 1<<17)+rt.Hostile, 100))
	o.Expect(o.issue()).To(Succeed())
	c, err := o.verify()
	o.Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{o.read("cert/README.md"), c.Summary(c.Report.Conformance())} {
		o.Expect(text).To(And(ContainSubstring("<img"), Equal(display.Printable(text)), Not(MatchRegexp(`(?m)^\s*::`))))
	}
}

func TestABuildGetsOnlyItsOwnLevels(t *testing.T) {
	local := failsOn130()
	o := newOffice(t, local)
	image := rt.FromImage(rt.Report(rt.Small("1.30")), rt.Digest("a"))
	image.Profile = local.Profile
	merged, _, err := result.Merge([]*result.Report{local, image})
	o.Expect(err).NotTo(HaveOccurred())
	o.Expect(report.Save(o.path("out"), merged)).To(Succeed())
	o.Expect(o.issue()).To(Succeed())
	c := must(o.verify())

	levels := must(c.LevelsOf(*must(Binary(o.path("widget")))))
	o.Expect(c.Meets(Demand{Conformant: []string{"1.29"}}, levels)).To(Succeed())
	o.Expect(c.Meets(Demand{Conformant: []string{"1.30", "1.31"}}, levels)).To(MatchError(HaveSuffix("1.30 is not-conformant, 1.31 was not tested")))

	levels = must(c.LevelsOf(*must(Image("example.com/widget@" + rt.Digest("a")))))
	o.Expect(c.Meets(Demand{Conformant: []string{"1.30"}}, levels)).To(Succeed())
	o.Expect(c.Meets(Demand{Conformant: []string{"1.29"}}, levels)).NotTo(Succeed())

	for _, other := range []*Build{must(Binary(o.path("key.pub"))), must(Image(rt.Digest("b"))), must(Image(local.Tool.Artifacts[0].Digest))} {
		_, err = c.LevelsOf(*other)
		o.Expect(err).To(MatchError(ContainSubstring("is not the build that was tested")))
	}
	_, err = Image("example.com/widget:v1")
	o.Expect(err).To(MatchError(ContainSubstring("a tag can be moved")))
}

func TestAWrapperDoesNotStandForTheBinaryThatItStarts(t *testing.T) {
	g := NewWithT(t)
	c := Certificate{Report: failsOn130()}
	shell := result.Artifact{Kind: "wrapper", Name: "sh", Digest: rt.Digest("c")}
	c.Report.Tool.Artifacts = append(c.Report.Tool.Artifacts, shell)
	g.Expect(c.LevelsOf(Build{digest: shell.Digest})).Error().To(HaveOccurred())
	g.Expect(c.BindsOnlyAWrapper(c.Report.Conformance())).To(BeFalse())

	c.Report.Tool.Artifacts = []result.Artifact{shell}
	g.Expect(c.BindsOnlyAWrapper(must(c.LevelsOf(Build{digest: shell.Digest})))).To(BeTrue())
}

func TestKeyFiles(t *testing.T) {
	o := newOffice(t, failsOn130())
	sec1 := pemOf("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)))))
	for _, c := range []struct{ text, want string }{
		{pemOf("EC PARAMETERS", []byte{1}) + sec1, ""},
		{"\uFEFF" + strings.ReplaceAll(o.read("key.pem"), "\n", "\r\n"), ""},
		{o.read("key.pub"), "holds no private key"},
		{pemOf("ENCRYPTED PRIVATE KEY", []byte{1}), "is encrypted"},
		{pemOf("OPENSSH PRIVATE KEY", []byte{1}), "as openssl writes it"},
	} {
		o.write("k", c.text)
		if _, err := ReadPrivateKey(o.path("k")); c.want == "" {
			o.Expect(err).NotTo(HaveOccurred())
		} else {
			o.Expect(err).To(MatchError(ContainSubstring(c.want)))
		}
	}
}

func TestVendorFiles(t *testing.T) {
	o := &office{WithT: NewWithT(t), dir: t.TempDir()}
	const clean = "vendor: Acme\nproduct: Widget\nversion: 1.30\nurl: https://example.com\ncontact: widget@example.com\n"
	o.write("v.yaml", "\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n"))
	o.Expect(ReadVendor(o.path("v.yaml"))).To(Equal(acme))
	for want, text := range map[string]string{
		"v.yaml:2: unknown key":       strings.Replace(clean, "product", "prodcut", 1),
		"version has no value":        strings.Replace(clean, "version: 1.30\n", "", 1),
		"v.yaml:4: url must be a web": strings.Replace(clean, "https://", "javascript:", 1),
	} {
		o.write("v.yaml", text)
		_, err := ReadVendor(o.path("v.yaml"))
		o.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAPasswordInTheProfileOfAnEarlierReportIsRefused(t *testing.T) {
	r := failsOn130()
	o := newOffice(t, r)
	// The value is made up as the test runs, since a word in the program itself counts as public.
	r.Profile.Digest = o.write("out/profile.yaml", "name: widget\nenv: {OPENAI_KEY: "+strings.Repeat("zq", 6)+"}\n")
	o.Expect(report.Save(o.path("out"), r)).To(Succeed())
	o.Expect(o.issue()).To(MatchError(ContainSubstring("profile.yaml:2 has a secret")))
}
