package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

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
	verify(exitPass, "--conformant", "1.29")
	g.Expect(verify(exitFail, "--conformant", "1.29-1.30")).To(ContainSubstring("1.30 is not-conformant"))
	g.Expect(verify(exitFail, "--binary", savedPublicKey)).To(ContainSubstring("is not the build that was tested"))
	verify(exitFail, "--image", rt.Digest("a"))
	verify(exitUsage, "--binary", "")
	verify(exitUsage, "--image", "widget:latest")
}

func TestCertifySignsWithTheKeyGiven(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	write := func(name string, content []byte) string {
		g.Expect(os.WriteFile(filepath.Join(dir, name), content, 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}
	keyFile := func(blockType string, marshal func(any) ([]byte, error), key any) string {
		der, err := marshal(key)
		g.Expect(err).NotTo(HaveOccurred())
		return write(blockType, pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der}))
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	private, public := keyFile("PRIVATE KEY", x509.MarshalPKCS8PrivateKey, key), keyFile("PUBLIC KEY", x509.MarshalPKIXPublicKey, key.Public())
	vendor := write("vendor.yaml", []byte("{vendor: Other, product: Gadget, version: 2, url: 'https://example.org', contact: a@example.org}"))
	out := filepath.Join(dir, "certificate")

	expectExit(t, exitUsage, "certify", savedCertificate, "--vendor", vendor, "--key", public, "--out", out)
	expectExit(t, exitPass, "certify", savedCertificate, "--vendor", vendor, "--key", private, "--out", out)
	g.Expect(expectExit(t, exitPass, "verify", out, "--key", public)).To(ContainSubstring("Gadget 2"))
	g.Expect(expectExit(t, exitFail, "verify", out, "--key", savedPublicKey)).To(ContainSubstring("another key"))
}
