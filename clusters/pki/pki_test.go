package pki

import (
	"crypto/x509"
	"testing"

	. "github.com/onsi/gomega"
)

func TestCertificatesServeOnlyTheirPurpose(t *testing.T) {
	g := NewWithT(t)
	leaf := func(pair Pair, err error) *x509.Certificate {
		g.Expect(err).NotTo(HaveOccurred())
		certificate, err := pair.TLS()
		g.Expect(err).NotTo(HaveOccurred())
		return certificate.Leaf
	}
	authority, err := NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	roots := x509.NewCertPool()
	g.Expect(roots.AppendCertsFromPEM(authority.CertPEM)).To(BeTrue())
	asClient := x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}

	server := leaf(authority.Server("127.0.0.1", "hook.test.svc"))
	g.Expect(server.PublicKeyAlgorithm).To(Equal(x509.ECDSA))
	for host, valid := range map[string]bool{"127.0.0.1": true, "hook.test.svc": true, "other.test.svc": false} {
		_, err := server.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
		g.Expect(err == nil).To(Equal(valid), host)
	}
	g.Expect(server.Verify(asClient)).Error().To(HaveOccurred())

	client := leaf(authority.Client("ada", "admins"))
	g.Expect(client.Verify(asClient)).NotTo(BeEmpty())
	g.Expect(client.Subject.String()).To(Equal("CN=ada,O=admins"))

	stranger, err := NewAuthority()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(leaf(stranger.Client("ada")).Verify(asClient)).Error().To(HaveOccurred())
}
