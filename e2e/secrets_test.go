//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestNoSecretThatAToolIsGivenReachesTheReport(t *testing.T) {
	t.Parallel()
	g := gomega.NewWithT(t)
	// The tool logs all that it is given, and loses a field, so that there is evidence too.
	tool := write(t, "profile.yaml", `apiVersion: kubeskew/v1
name: talkative
type: filter
kinds: [Deployment]
vars: {dbPass: ""}
files:
  config.yaml: |
    password: hunter2-file
  tool.sh: |
    #!/bin/sh
    { echo "job $CI_JOB_TOKEN, arguments $*"; cat "$1"; } >&2
    kubectl label --local -f - -o json done=true | jq 'del(.. | .appArmorProfile?)'
stubs:
  vault: [{body: '{"client_token": "hunter2-stub"}'}]
command:
  - sh
  - ${workDir}/tool.sh
  - ${workDir}/config.yaml
  - --password=hunter2-flag
  - --api-key
  - hunter2-next
  - postgres://admin:hunter2-url@db/shop
  - ${dbPass}
  - --tls-secret=serving-pair
owns: [metadata.labels.done]
`)
	outcome := harness.Start(t, []string{"CI_JOB_TOKEN=hunter2-inherited"},
		"run", tool, "--set", "dbPass=hunter2-set", "--k8s", "1.30", "--checks", "apparmor-profile").Finish(t)
	outcome.Want(t, want{Outcome: fail, Reason: result.Lost})
	wantNoFileWith(t, outcome.Dir, "hunter2")
	g.Expect(outcome.Output).NotTo(gomega.ContainSubstring("hunter2"))
	g.Expect(os.ReadFile(filepath.Join(outcome.Dir, "apiserver-1.30", "tool.log"))).To(gomega.And(
		gomega.ContainSubstring("job REDACTED"), gomega.MatchRegexp(`@db/shop REDACTED-\d+ --tls-secret=serving-pair`)))
	g.Expect(profile.Load(outcome.Dir, nil)).Error().NotTo(gomega.HaveOccurred())
}

const signingKey = "openssl genpkey -algorithm ed25519 -out key.pem; openssl pkey -in key.pem -pubout -out key.pub\n"

func TestNoPlantedSecretReachesACertificate(t *testing.T) {
	t.Parallel()
	g, dir := gomega.NewWithT(t), writeFiles(t, map[string]string{
		"profile.yaml": `apiVersion: kubeskew/v1
name: talkative
type: filter
kinds: [Deployment]
vars: {model: ""}
env: {OPENAI_KEY: "${model}"}
setup: [config.yaml]
command: [./tool.sh, ./db.conf, --password-file=./pw, ./helper.py]
owns: [metadata.labels.done]
`,
		"tool.sh": `#!/bin/sh
{ echo a line of "the log"; echo "$OPENAI_KEY"; cat db.conf pw config.yaml; } >&2
in=$(cat)
case $in in *appArmorProfile*) echo a line of 'the log: strict decoding failed' >&2; exit 1; esac
echo "$in" | kubectl label --local -f - -o json done=true
`,
		"helper.py": "def connect(user, password=None):\n    return login(user, password=password, token=user.token)\n",
		"db.conf":   "[db]\nuser = shop\npassword = planted-in-conf\n",
		"pw":        "planted-in-file\n",
		"config.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  database: shop:planted-in-dsn@tcp(db:3306)/shop
  errors: https://planted0in0url0key@errors.example.test/1
  chat: https://hooks.slack.com/services/T0001/B0002/planted0in0webhook
`,
		"web.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, env: [
    {name: STRIPE_KEY, value: planted-for-stripe}, {name: APP_KEY, value: "base64:planted-for-app"}]}]}}}}`,
		"vendor.yaml": vendorsFiles["vendor.yaml"],
	})
	output := shell(t, dir, 1, signingKey+
		"kubeskew run profile.yaml --set model=planted-in-env --fixtures web.yaml --k8s 1.30 --checks 'plain,apparmor-profile,own.*' --out report")
	g.Expect(output).NotTo(gomega.MatchRegexp("planted.(in|for)"))
	wantNoText(t, filepath.Join(dir, "report"), "planted.(in|for)")
	shell(t, dir, 0, "grep 'a line of the log' report/report.json")

	certify := "kubeskew certify report --vendor vendor.yaml --key key.pem --out certificate"
	refusal := shell(t, dir, 2, certify)
	for _, place := range []string{"db.conf:3", "pw:1", "config.yaml:5", "web.yaml:3"} {
		g.Expect(refusal).To(gomega.ContainSubstring(place + " has a secret"))
		certify += " --withhold " + strings.Split(place, ":")[0]
	}
	g.Expect(refusal).To(gomega.ContainSubstring("--withhold FILE"))
	g.Expect(filepath.Join(dir, "certificate")).NotTo(gomega.BeAnExistingFile())

	shell(t, dir, 0, certify+"; for f in profile.yaml tool.sh helper.py; do cmp $f certificate/inputs/$f; done")
	wantNoText(t, filepath.Join(dir, "certificate"), "planted.(in|for)|a line of the log")
	shell(t, dir, 1, "kubeskew rejudge certificate --out rejudged")
	wantSameVerdicts(t, filepath.Join(dir, "report"), filepath.Join(dir, "rejudged"))
}

func TestOrdinaryWordsInASecretChangeNoResult(t *testing.T) {
	t.Parallel()
	g, dir := gomega.NewWithT(t), writeFiles(t, map[string]string{
		"profile.yaml": `apiVersion: kubeskew/v1
name: marker
type: filter
kinds: [Deployment]
vars: {password: ""}
command: [kubectl, annotate, --local, -f, "-", -o, json, "acme.example/seen=${password}"]
setup:
  - object:
      apiVersion: v1
      kind: Secret
      metadata: {name: words}
      stringData:
        domain: acme.example
        username: filter
        password: controller
        a: Deployment
        b: appArmorProfile
        c: RuntimeDefault
        d: baseline
        e: example.com
owns: ['metadata.annotations["acme.example/seen"]']
expect: [{path: 'metadata.annotations["acme.example/seen"]', equals: "${password}", matches: ^hush-}]
`,
		"vendor.yaml": vendorsFiles["vendor.yaml"],
	})
	shell(t, dir, 0, signingKey+`kubeskew run profile.yaml --set password=hush-hush-1 --k8s 1.30 --checks 'plain,apparmor-profile,behaviour' --out report
		cmp profile.yaml report/profile.yaml
		kubeskew rejudge report --out rejudged
		kubeskew certify report --vendor vendor.yaml --key key.pem --out certificate
		kubeskew rejudge certificate --profile profile.yaml --out mended`)
	wantNoText(t, dir, "hush-hush")
	for _, again := range []string{"rejudged", "mended"} {
		wantSameVerdicts(t, filepath.Join(dir, "report"), filepath.Join(dir, again))
	}
	// The customer's own program is all that runs, so there is nothing to ask.
	g.Expect(shell(t, dir, 0, `kubeskew reproduce certificate --binary "$(command -v kubectl)" --set password=hush-mine`)).To(
		gomega.And(gomega.ContainSubstring("SAME"), gomega.ContainSubstring("the secret in ${password}")))
}

// wantNoText searches every file in a folder, and unpacks recordings to do so.
func wantNoText(t *testing.T, dir, pattern string) {
	t.Helper()
	g := gomega.NewWithT(t)
	g.Expect(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if record.IsFile(path) {
			var recording *record.Recording
			recording, err = record.Load(path)
			text = record.ToJSON(recording)
		}
		g.Expect(regexp.MustCompile(pattern).FindString(string(text))).To(gomega.BeEmpty(), path)
		return err
	})).To(gomega.Succeed())
}

func wantSameVerdicts(t *testing.T, dir, otherDir string) {
	t.Helper()
	g := gomega.NewWithT(t)
	verdicts := func(dir string) (lines []string) {
		report, err := result.Read(dir)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		for _, r := range report.Results {
			lines = append(lines, fmt.Sprint(r.Identity, r.Outcome, r.Reason, r.Mechanism, r.Paths))
		}
		return lines
	}
	g.Expect(verdicts(otherDir)).To(gomega.Equal(verdicts(dir)))
}
