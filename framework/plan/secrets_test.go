package plan

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestTheCopyOfAProfileHoldsNoSecret(t *testing.T) {
	g := NewWithT(t)
	const text = `apiVersion: kubeskew/v1
name: secretive
type: controller
vars: {apiToken: hidden-default, plain: hidden-by-use}
command: [tool]
env: {DB_PASS: "hidden$$dollar", SECRET_KEY: "hidden-before-${namespace}", SECRET_NAME: visible-name}
stubs:
  vault: [{headers: {X-Vault-Token: hidden-header}}]
optIn:
  metadata:
    annotations: {example.com/secret: visible-reference}
  pod:
    spec: {containers: [{name: app, env: [{name: PASSWORD, value: hidden-in-pod}]}]}
trigger:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "${plain}"}}
  - patch: {apiVersion: v1, kind: Secret, name: s, merge: {stringData: {a: hidden-patch}}}
  - http: {url: "http://127.0.0.1:${port}", headers: {Authorization: "Bearer ${apiToken}"}}
owns: [metadata.annotations]
`
	file := filepath.Join(t.TempDir(), "profile.yaml")
	g.Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	loaded, err := profile.Load(file, map[string]string{"apiToken": "hidden-set", "plain": "hidden-too"})
	g.Expect(err).NotTo(HaveOccurred())
	p := Plan{Build: Build{Profile: loaded}}
	p.FindSecrets()

	redacted := p.Redact(text + "# hidden-set hidden-too hidden$dollar\n")
	g.Expect(redacted).NotTo(ContainSubstring("hidden"))
	g.Expect(redacted).To(And(ContainSubstring("visible-name"), ContainSubstring("visible-reference"), ContainSubstring("Bearer ${apiToken}")))
	g.Expect(os.WriteFile(file, []byte(redacted), 0o600)).To(Succeed())
	g.Expect(profile.Load(file, nil)).Error().NotTo(HaveOccurred())
}
