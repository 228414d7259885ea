package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

// The saved certificate is from a real run. Its private key is gone, and it must verify for ever.
const (
	savedCertificate = "../../framework/certificate/testdata/v1"
	savedPublicKey   = savedCertificate + ".pub"
)

func TestSavedCertificateVerifies(t *testing.T) {
	g := NewWithT(t)
	verify := func(exit int, flags ...string) string {
		return expectExit(t, exit, append([]string{"verify", savedCertificate, "--key", savedPublicKey}, flags...)...)
	}
	g.Expect(verify(exitPass)).To(ContainSubstring("conformant on 1.29; not conformant on 1.30"))
	g.Expect(verify(exitPass, "--conformant", "1.29")).To(ContainSubstring("issued under rules 1"))
	g.Expect(verify(exitFail, "--conformant", "1.29", "--rules", "2")).To(ContainSubstring("made under rules 1"))
	verify(exitPass, "--kinds", "Deployment")
	verify(exitFail, "--kinds", "Pod")
	g.Expect(verify(exitFail, "--conformant", "1.29-1.30")).To(ContainSubstring("1.30 is not-conformant"))
	g.Expect(verify(exitFail, "--binary", savedPublicKey)).To(ContainSubstring("is not the build that was tested"))
	verify(exitFail, "--image", rt.Digest("a"))
	verify(exitUsage, "--binary", "")
	verify(exitUsage, "--image", "widget:latest")
}

// A signer is a vendor's files.
type signer struct {
	t                       *testing.T
	vendor, private, public string
}

func writeTemporary(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	NewWithT(t).Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
	return path
}

func newSigner(t *testing.T) signer {
	keyFile := func(blockType string, marshal func(any) ([]byte, error), key any) string {
		der, err := marshal(key)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return writeTemporary(t, pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}))
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	return signer{
		t:       t,
		vendor:  writeTemporary(t, []byte("{vendor: Other, product: Gadget, version: 2, url: 'https://example.org', contact: a@example.org}")),
		private: keyFile("PRIVATE KEY", x509.MarshalPKCS8PrivateKey, key),
		public:  keyFile("PUBLIC KEY", x509.MarshalPKIXPublicKey, key.Public()),
	}
}

// certify signs a report's folder, and gives a way to verify the certificate.
func (s signer) certify(dir string) (verify func(exit int, flags ...string) string) {
	out := filepath.Join(s.t.TempDir(), "certificate")
	expectExit(s.t, exitPass, "certify", dir, "--vendor", s.vendor, "--key", s.private, "--out", out)
	return func(exit int, flags ...string) string {
		s.t.Helper()
		return expectExit(s.t, exit, append([]string{"verify", out, "--key", s.public}, flags...)...)
	}
}

func TestCertifySignsWithTheKeyGiven(t *testing.T) {
	g, s := NewWithT(t), newSigner(t)
	expectExit(t, exitUsage, "certify", savedCertificate, "--vendor", s.vendor, "--key", s.public, "--out", t.TempDir())
	verify := s.certify(savedCertificate)
	g.Expect(verify(exitPass)).To(ContainSubstring("Gadget 2"))
	g.Expect(verify(exitFail, "--key", savedPublicKey)).To(ContainSubstring("another key"))
}

func TestAnOldReportIsNotCertifiedAsConformant(t *testing.T) {
	g, verify := NewWithT(t), newSigner(t).certify(savedCertificate)
	g.Expect(verify(exitPass)).To(And(ContainSubstring("issued under rules 1"), ContainSubstring("partial on 1.29")))
	g.Expect(verify(exitFail, "--conformant", "1.29")).To(ContainSubstring("tried only newly created objects"))
}

func TestACertificateOfRules2Verifies(t *testing.T) {
	const saved = "../../framework/certificate/testdata/v2"
	g := NewWithT(t)
	g.Expect(expectExit(t, exitPass, "verify", saved, "--key", saved+".pub", "--rules", "2")).To(ContainSubstring("issued under rules 2"))
	g.Expect(expectExit(t, exitFail, "verify", saved, "--key", saved+".pub", "--rules", "3")).To(ContainSubstring("made under rules 2"))
	g.Expect(newSigner(t).certify(saved)(exitPass)).To(ContainSubstring("made under rules 2, which tried fewer situations"))
	g.Expect(expectExit(t, exitPass, "report", saved)).To(ContainSubstring("widget"))
}

func TestReproduceDoesNotAdoptABackEnd(t *testing.T) {
	r := rt.FromImage(rt.Report(rt.Small("1.34")), rt.Digest("a"))
	flags := addRunFlags(&cobra.Command{})
	NewWithT(t).Expect(flags.adopt(r)).To(MatchError(ContainSubstring("choose --backend kind")))
}
