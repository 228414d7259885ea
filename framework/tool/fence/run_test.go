//go:build e2e

package fence_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/existing"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
	"github.com/kubeskew/kubeskew/framework/tool/fence"
)

// A run has a namespace that is named after its ID. The cluster's owner goes past the fence.
type run struct {
	*WithT
	t                       *testing.T
	id, kubeconfig          string
	fence                   *fence.Fence
	owner, program, profile caller
}

func newRun(t *testing.T, info clusters.Info, config *rest.Config, id string) *run {
	g := recordtest.Gomega(t)
	f, err := fence.New(config, fence.Run{ID: id, Namespace: id, MayCreate: func(schema.GroupVersionKind) bool { return false }})
	g.Expect(err).NotTo(HaveOccurred())
	with := func(config *rest.Config) caller { return caller{t, kubernetes.NewForConfigOrDie(config)} }
	as := func(author fence.Author) caller {
		fenced, err := f.Around(config, author)
		g.Expect(err).NotTo(HaveOccurred())
		return with(fenced)
	}
	r := &run{g, t, id, info.Kubeconfig, f, with(config), as(fence.Program), as(fence.Profile)}
	r.profile.must(post, namespaces, "metadata: {name: "+id+"}")
	return r
}

// clean does what the command does for this run.
func (r *run) clean() error {
	holdings, unlisted, err := existing.Holdings(r.t.Context(), existing.Target{Kubeconfig: r.kubeconfig})
	r.Expect(unlisted).To(BeEmpty())
	for _, holding := range holdings {
		if holding.Owner == r.id {
			err = errors.Join(err, holding.Remove(r.t.Context()))
		}
	}
	return err
}

func (r *run) wantGone(path string) {
	r.t.Helper()
	r.Eventually(func() error { _, err := r.owner.do(get, path, ""); return err }).Should(notFound)
}

type caller struct {
	t      *testing.T
	client kubernetes.Interface
}

// do sends YAML, or a patch if its content type is given in place of a method.
func (c caller) do(method, path, body string) (string, error) {
	contentType := "application/yaml"
	if strings.Contains(method, "/") {
		method, contentType = http.MethodPatch, method
	}
	request := c.client.CoreV1().RESTClient().Verb(method).AbsPath(path).SetHeader("Content-Type", contentType).SetHeader("Accept", "application/json")
	if contentType == apply {
		request.Param("fieldManager", "tool")
	}
	result := request.Body([]byte(strings.ReplaceAll(body, "\t", " "))).Do(c.t.Context())
	if err := result.Error(); err != nil {
		return "", err
	}
	answer, err := result.Raw()
	return string(answer), err
}

func (c caller) must(method, path, body string) string {
	c.t.Helper()
	answer, err := c.do(method, path, body)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	return answer
}
