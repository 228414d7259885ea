package access

import (
	"strings"
	"testing"

	"github.com/kubeskew/kubeskew/framework/manifest"
)

const (
	rbacV1  = "apiVersion: rbac.authorization.k8s.io/v1, "
	account = "{kind: ServiceAccount, name: tool, namespace: ops}"
	backend = "---\n{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: ops}, spec: {selector: {app: tool}}}\n"
)

func clusterRole(name, rest string) string {
	return "---\n{" + rbacV1 + "kind: ClusterRole, metadata: {name: " + name + ", labels: {part: " + name + "}}, " + rest + "}\n"
}

func bound(role, subject string) string {
	return "---\n{" + rbacV1 + "kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: " + role + "}, subjects: [" + subject + "]}\n"
}

func rules(verbs, group, resource string) string {
	return "rules: [{verbs: [" + verbs + "], apiGroups: ['" + group + "'], resources: ['" + resource + "']}]"
}

func may(verbs, group, resource string) string {
	return clusterRole("tool", rules(verbs, group, resource)) + bound("tool", account)
}

func hook(operation, resource string) string {
	return "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{name: h, clientConfig: {service: {name: hook, namespace: ops}}, " +
		"rules: [{operations: [" + operation + "], apiGroups: ['*'], resources: ['" + resource + "']}]}]}\n"
}

func indexOf(t *testing.T, text string, live bool) *Index {
	objects, err := manifest.Decode("m", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	index := NewIndex(live)
	for _, object := range objects {
		index.Add(object)
	}
	return index
}

var tool = Pod{Namespace: "ops", Account: "tool", Labels: map[string]string{"app": "tool"}}

func TestClasses(t *testing.T) {
	reads, writer := may("get, list, watch", "*", "*"), clusterRole("writer", rules("update", "apps", "deployments"))
	aggregate := func(of string) string {
		return clusterRole("all", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "+of+"}}]}") + bound("all", account)
	}
	for name, c := range map[string]struct {
		manifests     string
		inFiles, live Class
	}{
		"update":                   {may("update, patch", "apps", "deployments"), Whole, Whole},
		"create":                   {may("create", "", "pods"), Whole, Whole},
		"any verb":                 {may("'*'", "*", "*"), Whole, Whole},
		"a built-in role":          {bound("edit", account), Whole, Whole},
		"through a group":          {reads + writer + bound("writer", "{kind: Group, name: 'system:serviceaccounts:ops'}"), Whole, Whole},
		"as a user":                {writer + bound("writer", "{kind: User, name: 'system:serviceaccount:ops:tool'}"), Whole, Whole},
		"by aggregation":           {writer + aggregate("writer"), Whole, Whole},
		"patch":                    {may("patch, delete", "apps", "deployments"), Patch, Patch},
		"reads":                    {reads, None, None},
		"only a status":            {may("update", "", "services/status"), None, None},
		"another group":            {may("update", "serving.knative.dev", "services"), None, None},
		"another namespace's":      {reads + writer + bound("writer", "{kind: ServiceAccount, name: tool, namespace: shop}"), None, None},
		"a webhook":                {reads + backend + hook("CREATE", "pods"), Admission, Admission},
		"a webhook and no RBAC":    {backend + hook("'*'", "*/*"), Admission, Admission},
		"a webhook on other kinds": {reads + backend + hook("CREATE", "ingresses"), None, None},
		"a webhook on DELETE":      {reads + backend + hook("DELETE", "pods"), None, None},
		"a webhook's lost Service": {reads + hook("CREATE", "pods"), Unknown, None},
		"no binding":               {writer, Unknown, None},
		"a missing role":           {may("patch", "apps", "deployments") + bound("gone", account), Unknown, Patch},
		"an open aggregate":        {aggregate("other"), Unknown, None},
		"impersonation":            {may("impersonate", "", "serviceaccounts"), Unknown, Unknown},
		"registers webhooks":       {may("create", "admissionregistration.k8s.io", "mutatingwebhookconfigurations"), Unknown, None},
		"any token":                {may("create", "", "serviceaccounts/token"), Unknown, Unknown},
		"a subject to fill in":     {reads + writer + bound("writer", "{kind: ServiceAccount, name: '${SA}'}"), Unknown, None},
		"a malformed role":         {reads + clusterRole("bad", "rules: text"), Unknown, Unknown},
	} {
		for live, want := range map[bool]Class{false: c.inFiles, true: c.live} {
			if got := indexOf(t, c.manifests, live).Of(tool); got.Class() != want {
				t.Errorf("%s, live %v: want %s, got %+v", name, live, want, got)
			}
		}
	}
}

func TestARoleBindingReachesOnlyItsNamespace(t *testing.T) {
	text := strings.Replace(may("update", "apps", "deployments"), "ClusterRoleBinding", "RoleBinding, metadata: {namespace: shop}", 1)
	got := indexOf(t, text, false).Of(tool)
	if !got.Reaches("Deployment", "shop", "a") || !got.Reaches("Deployment", "", "a") || got.Reaches("Deployment", "bank", "a") || got.Reaches("Job", "shop", "a") {
		t.Errorf("%+v", got)
	}
}

func TestARuleWithNamesReachesOnlyThose(t *testing.T) {
	got := indexOf(t, strings.Replace(may("update", "apps", "deployments"), "verbs:", "resourceNames: [own], verbs:", 1), false).Of(tool)
	if !got.Reaches("Deployment", "ops", "own") || got.Reaches("Deployment", "ops", "other") {
		t.Errorf("%+v", got)
	}
}

func TestAWebhookThatNoPodServes(t *testing.T) {
	index := indexOf(t, backend+hook("CREATE", "pods"), true)
	if index.Of(Pod{Namespace: "ops", Account: "other"}); index.Unserved()["h"].Class() != Admission {
		t.Errorf("%+v", index.Unserved())
	}
	if index.Of(tool); len(index.Unserved()) > 0 {
		t.Errorf("%+v", index.Unserved())
	}
}
