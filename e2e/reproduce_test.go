//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/e2e/harness"
)

// vendorsFiles lean on all that a certificate must carry: a wrapper, a file that it reads, a chart that
// uses the namespace, a kustomization with a base elsewhere, a secret, and a workload of the vendor's own.
var vendorsFiles = map[string]string{
	"ci/profile.yaml": `apiVersion: kubeskew/v1
name: acme
type: controller
vars: {root: "", password: ""}
command: [./start.sh, "${root}/out/acme", "--fault-file=${root}/conf/fault.txt", "${namespace}"]
artifacts: ["${root}/out/acme"]
env: {DB_PASSWORD: "${password}"}
ready: {log: specimen ready}
kinds: [Deployment]
setup: [{path: ../chart, values: {price: "$$5"}}, overlay]
optIn: {metadata: {annotations: {specimen.kubeskew.io/reload: "${case}"}}}
given:
  - waitFor: {apiVersion: v1, kind: ConfigMap, name: "for-${namespace}", path: data.price, equals: "$$5"}
  - waitFor: {apiVersion: v1, kind: Secret, name: login, path: data.token}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: start}}
trigger:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${case}"}, data: {value: "try-${attempt}"}}
owns:
  - metadata.finalizers
  - pod.spec.containers[*].env[name=SPECIMEN_*]
  - metadata.annotations["specimen.kubeskew.io/mark"]
`,
	"ci/start.sh":                   "#!/bin/sh\necho \"starting $1\"\nexec \"$1\" controller --fault=\"$(cat \"${2#*=}\")\" --namespace=\"$3\"\n",
	"conf/fault.txt":                "put\n",
	"chart/Chart.yaml":              "{apiVersion: v2, name: acme, version: 1.0.0}",
	"chart/templates/config.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'for-{{ .Release.Namespace }}'}, data: {price: '{{ .Values.price }}', password: 'not-secret$chart'}}",
	"ci/overlay/kustomization.yaml": "resources: [../../base/secret.yaml]",
	"base/secret.yaml":              "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: not-secret-token}}",
	"web.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}`,
	"vendor.yaml": "{vendor: Acme, product: Widget, version: 1, url: 'https://example.org', contact: a@example.org}",
}

// shell runs a script in a folder, with kubeskew on PATH.
func shell(t *testing.T, dir string, exit int, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(harness.Program(t))+":"+os.Getenv("PATH"))
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit {
		t.Fatalf("%s\nwant exit %d, got %v:\n%s", script, exit, cmd.ProcessState, output)
	}
	return string(output)
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		NewWithT(t).Expect([]error{os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)}).To(HaveEach(Succeed()))
	}
	return dir
}

func TestACustomerRepeatsACertifiedRun(t *testing.T) {
	t.Parallel()
	g, vendor, customer := NewWithT(t), writeFiles(t, vendorsFiles), t.TempDir()
	shell(t, vendor, 0, "mkdir out; cp "+harness.SpecimenProgram(t, "v0.28")+" out/acme; openssl genpkey -algorithm ed25519 -out key.pem; openssl pkey -in key.pem -pubout -out key.pub")
	shell(t, vendor, 1, `kubeskew run ci/profile.yaml --k8s 1.30 --set root="$PWD" --set password=hush-hush-password --fixtures web.yaml --checks 'plain,apparmor-profile,own.*' --out report`)
	const certify = "kubeskew certify report --vendor vendor.yaml --key key.pem --out "
	// What is packed is what the run used, whatever has become of the files since.
	shell(t, vendor, 0, "echo patch > conf/fault.txt; rm -r chart; "+certify+customer+"/certificate; cp out/acme key.pub "+customer)
	g.Expect(os.RemoveAll(vendor)).To(Succeed())

	certificate := filepath.Join(customer, "certificate")
	wantNoText(t, certificate, "hush-hush")
	shell(t, certificate, 0, "touch .DS_Store inputs/.DS_Store; chmod -R a-x+X .; kubeskew verify . --key ../key.pub --binary ../acme")

	command := regexp.MustCompile(`(?m)^kubeskew reproduce .*`).FindString(shell(t, certificate, 0, "cat README.md"))
	g.Expect(shell(t, certificate, 2, command)).To(And(
		ContainSubstring("signature was not checked"), ContainSubstring("command: ./start.sh"),
		ContainSubstring("helm template: ../chart"), ContainSubstring("run git: overlay"), ContainSubstring("nothing was run"),
	))
	g.Expect(shell(t, certificate, 0, command+" --run-vendor-code")).To(And(
		ContainSubstring("FAIL acme failed 1 check"), ContainSubstring("SAME The results and the inputs"), ContainSubstring("3 the same, 0 different"), ContainSubstring("not checked"),
	))

	const again = "kubeskew reproduce certificate --run-vendor-code --key key.pub --binary "
	g.Expect(shell(t, customer, 1, again+harness.SpecimenProgram(t, "v0.34"))).To(And(
		ContainSubstring("DIFFERENT The results"), ContainSubstring("was fail lost and is pass"), ContainSubstring("your acme is not the build that was tested"),
	))
	g.Expect(shell(t, customer, 2, "kubeskew reproduce certificate")).To(ContainSubstring("give --binary once for each"))
	g.Expect(shell(t, customer, 1, "echo >> certificate/inputs/ci/start.sh; "+again+"acme")).To(ContainSubstring(`"inputs/ci/start.sh" was changed`))
}

func TestACustomerRepeatsTheRunOfAScript(t *testing.T) {
	t.Parallel()
	g, dir := NewWithT(t), writeFiles(t, map[string]string{
		"vendor/widget":       "#!/bin/sh\nsed 's/^metadata:$/&\\n  annotations: {seen: by-widget}/'\n",
		"vendor/profile.yaml": "{apiVersion: kubeskew/v1, name: widget, type: filter, kinds: [Service], command: [./widget], owns: [metadata.annotations]}",
		"vendor/vendor.yaml":  vendorsFiles["vendor.yaml"],
		"broken":              "#!/bin/sh\nexit 1\n",
	})
	shell(t, dir, 0, `cd vendor; openssl genpkey -algorithm ed25519 -out key.pem; cp widget ..
		kubeskew run profile.yaml --k8s 1.30 --checks plain
		kubeskew certify kubeskew-report --vendor vendor.yaml --key key.pem --out ../certificate; cd ..; rm -r vendor`)

	const again, packed = "kubeskew reproduce certificate --run-vendor-code", "the certificate's own copy of widget ran"
	g.Expect(shell(t, dir, 0, again)).To(And(ContainSubstring("SAME"), ContainSubstring(packed)))
	g.Expect(shell(t, dir, 0, again+" --binary widget")).To(And(ContainSubstring("SAME"), Not(ContainSubstring(packed))))
	g.Expect(shell(t, dir, 1, again+" --binary broken")).To(And(ContainSubstring("was pass"), ContainSubstring("your widget is not the build that was tested")))
}

func TestAVendorsScriptRunsOnlyWithConsentAndSeesNothingOfTheCustomers(t *testing.T) {
	t.Parallel()
	seen := filepath.Join(t.TempDir(), "seen")
	g, dir := NewWithT(t), writeFiles(t, map[string]string{
		"widget":           "#!/bin/sh\n{ env; ls -A \"$HOME\"; } > " + seen + "\nsed 's/^metadata:$/&\\n  annotations: {seen: by-widget}/'\n",
		"profile.yaml":     "{apiVersion: kubeskew/v1, name: widget, type: filter, kinds: [Service], command: [./widget], owns: [metadata.annotations]}",
		"vendor.yaml":      vendorsFiles["vendor.yaml"],
		"home/.ssh/config": "",
	})
	shell(t, dir, 0, signingKey+`kubeskew run profile.yaml --k8s 1.30 --checks plain
		kubeskew certify kubeskew-report --vendor vendor.yaml --key key.pem --out certificate; rm `+seen)

	cache, err := binaries.CacheDir()
	g.Expect(err).NotTo(HaveOccurred())
	reproduce := "KUBESKEW_CACHE=" + cache + " HOME=$PWD/home CUSTOMERS_OWN=1 kubeskew reproduce certificate --key key.pub --out again"
	g.Expect(shell(t, dir, 2, reproduce)).To(And(ContainSubstring("signature is valid"), ContainSubstring("command: ./widget")))
	g.Expect(seen).NotTo(BeAnExistingFile())
	shell(t, dir, 0, reproduce+" --run-vendor-code")
	g.Expect(os.ReadFile(seen)).To(And(ContainSubstring("PATH="), Not(MatchRegexp(`CUSTOMERS_OWN|\.ssh`))))
}

func TestACertificateOfRules2IsRepeatedAndJudgedAgain(t *testing.T) {
	t.Parallel()
	saved, err := filepath.Abs("../framework/certificate/testdata/v2")
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(shell(t, dir, 0, "kubeskew reproduce "+saved+" --key "+saved+".pub --run-vendor-code")).To(ContainSubstring("SAME"))
	shell(t, dir, 0, "kubeskew rejudge "+saved+" --out rejudged")
	wantSameVerdicts(t, saved, filepath.Join(dir, "rejudged"))
}
