package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/profile"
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
		gomega.ContainSubstring("job REDACTED"), gomega.ContainSubstring("@db/shop REDACTED --tls-secret=serving-pair")))
	g.Expect(profile.Load(outcome.Dir, nil)).Error().NotTo(gomega.HaveOccurred())
}
