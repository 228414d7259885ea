//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/clustertest"
	"github.com/kubeskew/kubeskew/e2e/harness"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/result"
)

// scripted is the profile of a one-shot tool that is a shell script. $1 is the Deployment.
func scripted(t *testing.T, script string) []string {
	t.Helper()
	return []string{write(t, "profile.yaml", `apiVersion: kubeskew/v1
name: scripted
type: controller
kinds: [Deployment]
trigger:
  - exec: [sh, `+write(t, "tool.sh", script)+`, "deployment/${case}"]
owns: [metadata.annotations]
`)}
}

func TestOnlyTheSameJobMakesARefusalGood(t *testing.T) {
	t.Parallel()
	const refused = `kubectl annotate "$1" started=true
if kubectl get "$1" -o json | grep -q '"sleep"'; then
  kubectl patch "$1" -p '{"metadata": {"annotations": {"done": "true"}},
    "spec": {"template": {"spec": {"containers": [{"name": "app", "lifecycle": {"preStop": {"sleep": null}}}]}}}}' ||
  kubectl annotate "$1" NEXT=true
fi
`
	args := []string{"--k8s", "1.30", "--checks", "plain,prestop-sleep"}
	harness.Run(t, scripted(t, strings.Replace(refused, "NEXT", "last-error", 1)), args...).Want(t,
		want{Check: "*sleep", Outcome: fail, Reason: result.Rejected}, want{Check: "*plain", Outcome: pass})
	harness.Run(t, scripted(t, strings.Replace(refused, "NEXT", "done", 1)), args...).WantClean(t)
}

func TestAToolForLoadBalancersMeetsNoFixtureThatDefiesItsOptIn(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl get services -o json |
jq -r '.items[] | select(.spec.type == "LoadBalancer" and .metadata.annotations.balanced == null) | .metadata.name' |
xargs -r -I NAME kubectl annotate --overwrite service NAME balanced=true
`)
	tool = edited(t, tool, "kinds: [Deployment]", "kinds: [Service]\noptIn: {spec: {type: LoadBalancer}}")
	outcome := harness.Run(t, tool, "--k8s", "1.34", "--checks", "plain,service-headless,service-load-balancer,status")
	outcome.WantClean(t)
	outcome.Want(t, want{Check: "*.service-headless", Outcome: result.NotApplicable, Reason: result.Owned}, want{Check: "*.service-load-balancer", Outcome: pass})
}

func TestChildThatIsAppliedIsJudgedForFutureFields(t *testing.T) {
	t.Parallel()
	applying := func(edit string) *harness.Outcome {
		tool := scripted(t, `kubectl get "$1" -o json |
jq '{apiVersion, kind, metadata: {name: (.metadata.name + "-canary")}, spec} | `+edit+`' |
kubectl apply --server-side --validate=false -f -
`)
		tool = edited(t, tool, "owns: [metadata.annotations]", `children: [{kind: Deployment, name: "${case}-canary"}]`)
		return harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain,future")
	}
	applying("del(.spec.template.spec."+plant.Name+")").Want(t, want{Check: "future.pod-spec", Outcome: warn}, want{Check: "future.list-items", Outcome: pass})
	applying(".").WantClean(t)
}

func TestLocalToolCannotWriteToOthersObjectsOnAnExistingCluster(t *testing.T) {
	t.Parallel()
	cluster := clustertest.Start(t, clusters.Spec{Version: clusters.Version{Minor: 30}})
	// The script does its job only if it could not get out.
	tool := scripted(t, `kubectl label namespace default touched=true 2>&1 | grep -q 'only to what its run made' &&
kubectl --namespace default create configmap stray 2>&1 | grep -q 'only to what its run made' &&
kubectl get --raw /api/v1/namespaces/default/pods/theirs/exec 2>&1 | grep -q 'only to what its run made' &&
kubectl annotate "$1" done=true
`)
	harness.Run(t, tool, "--backend", "existing", "--kubeconfig", cluster.Info().Kubeconfig, "--checks", "plain").WantClean(t)
}

func TestStepBesideACommandIsNotTheToolsWork(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl --kubeconfig "$2" annotate "$1" done=true`)
	tool = edited(t, tool, `"deployment/${case}"]`, `"deployment/${case}", "${kubeconfig}"]`)
	args := []string{"--k8s", "1.30", "--checks", "plain", "--timeout", "10s"}
	harness.Run(t, tool, args...).WantClean(t)
	idle := edited(t, tool, "trigger:", "command: [sh, -c, 'echo up; exec sleep 600']\nready: {log: up}\ntrigger:")
	harness.Run(t, idle, args...).Want(t, want{Outcome: inconclusive, Reason: result.NeverActed})
}

func TestExpectationThatMatchesNothingIsUnmet(t *testing.T) {
	t.Parallel()
	expecting := func(container string) *harness.Outcome {
		tool := edited(t, scripted(t, `kubectl annotate "$1" done=true`), "owns:", "expect: [{path: 'pod.spec.containers[name="+container+"].image'}]\nowns:")
		return harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain")
	}
	expecting("app").WantClean(t)
	expecting("injected-*").Want(t, want{Outcome: fail, Reason: result.Unmet})
}

func TestDecliningAPausedObjectIsNoFailure(t *testing.T) {
	t.Parallel()
	tool := scripted(t, `kubectl rollout restart "$1" && kubectl annotate "$1" done=true`)
	harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain,paused").Want(t,
		want{Check: "*.plain", Outcome: pass}, want{Check: "*.paused", Outcome: notApplicable, Reason: result.Policy, Says: []string{"paused deployment"}})
}

func TestAnnotationsThatTheServerDerivesBlameNoOtherCheck(t *testing.T) {
	t.Parallel()
	starter := filepath.Join(t.TempDir(), "kubeskew.yaml")
	harness.Command(t, "init", "webhook", "--out", starter).WantExit(t, 0)
	const answer = "response.update("
	tool := edited(t, []string{starter}, answer, `if "appArmorProfile" in request["object"]["spec"].get("securityContext", {}):
                    patch.append({"op": "remove", "path": "/spec/securityContext/appArmorProfile"})
                `+answer)
	// The annotations at stake are those of the containers that other checks add.
	harness.Run(t, tool, "--k8s", "1.30").Want(t,
		want{Check: "*.apparmor-profile", Case: "create", Outcome: fail}, want{Check: "*.pod-metadata", Outcome: pass})
}

func TestSetReachesBothListsOfContainers(t *testing.T) {
	t.Parallel()
	tool := edited(t, scripted(t, `kubectl annotate "$1" done=true`), "owns:", `set: {container.image: example.com/set, "container[name=app].imagePullPolicy": Never}
expect:
  - {path: container.image, equals: example.com/set}
  - {path: "pod.spec.initContainers[name=app]", absent: true}
owns:`)
	harness.Run(t, tool, "--k8s", "1.30", "--checks", "plain,native-sidecar").WantClean(t)
}
