package steps_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/steps"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

func run(ctx context.Context, runner steps.Runner, text string, vars profile.Vars) (steps.Write, error) {
	var step profile.Step
	if err := yamlfile.Decode("step", []byte(text), &step); err != nil {
		return steps.Write{}, err
	}
	step, err := profile.Expand(step, vars)
	if err != nil {
		return steps.Write{}, err
	}
	return runner.Run(ctx, step, profile.Target{APIVersion: "apps/v1", Kind: "Deployment", Name: "case"})
}

func TestHTTPAndExecSteps(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	requests := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if requests <- r.Method + " " + r.Host + " " + string(body); r.URL.Path != "/reload" {
			http.Error(w, "no such hook", http.StatusNotFound)
		}
	}))
	defer server.Close()
	runner := steps.Runner{HTTP: server.Client(), Exec: func(_ context.Context, argv []string) error { return errors.New(argv[1]) }}
	vars := profile.Vars{"url": server.URL}

	g.Expect(run(ctx, runner, "http: {url: '${url}/reload', headers: {host: tool}, body: now}", vars)).To(BeZero())
	g.Expect(<-requests).To(Equal("POST tool now"))
	g.Expect(run(ctx, runner, "http: {url: '${url}/other'}", vars)).Error().To(MatchError(`GET /other: 404 Not Found: "no such hook"`))
	g.Expect(run(ctx, runner, "exec: [program, 1.30]", nil)).Error().To(MatchError("1.30"))
}
