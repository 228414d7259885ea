package launch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/e2e-framework/klient/wait"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/relay"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// startLocal applies the profile's setup, starts its command and registers its webhooks.
func (t *Tool) startLocal(ctx context.Context) error {
	n, p := t.Namespace, t.Build.Profile
	manifests, err := t.renderSetup(ctx)
	if err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	through, err := t.routeWebhooks(ctx, manifests)
	if err != nil {
		return err
	}
	if n.setUp {
		// Keep the webhook configurations of the first start: they match nothing, and the tool may have edited them.
		manifests = slices.DeleteFunc(manifests, hooks.IsConfiguration)
	}
	n.setUp = true
	if err := t.apply(ctx, manifests); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	if skipped := n.applier.Skipped(); len(skipped) > 0 {
		t.Recorder.Add(record.Event{Note: "setup: skipped what this server has no kind for: " + strings.Join(skipped, ", ")})
	}
	if t.BeforeStart != nil {
		t.BeforeStart()
	}
	if len(p.Command) == 0 || t.OnDemand {
		return nil
	}

	starting, cancel := context.WithTimeout(ctx, n.Job.Timeout)
	defer cancel()
	err = t.Host.Start(starting)
	// The host stops a tool that does not become ready. That is a hang, and must not be taken for a crash.
	if err == nil || t.Host.ExitError() != nil {
		t.Exited = t.Host.Exited()
	}
	if err == nil && through != nil {
		err = t.awaitTLS(starting)
	}
	if err != nil && starting.Err() != nil {
		return fmt.Errorf("%w within %s, which --timeout can raise: %w", ErrNotStarted, n.Job.Timeout, err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	// The CRD of a sampled kind is there only now.
	if described, err := t.describedWebhook(ctx); err != nil {
		return err
	} else if described != nil && through != nil {
		t.Webhooks = described
	}
	for _, configuration := range t.Webhooks {
		if err := t.registrar.Register(ctx, configuration, through, t.webhookAddress()); err != nil {
			return err
		}
	}
	if len(t.Webhooks) > 0 && !t.probed.Load() {
		return errors.New("the API server cannot reach this machine's loopback, so it cannot call a local webhook; give the profile an install, or use another back end")
	}
	return nil
}

// renderSetup leaves out the workloads in files, which would run the tool a second time. A
// workload written inline in the profile stays, since the tool needs it.
func (t *Tool) renderSetup(ctx context.Context) (manifests []*unstructured.Unstructured, err error) {
	for _, source := range t.Build.Profile.Setup {
		objects, err := t.render(ctx, source)
		if err != nil {
			return nil, err
		}
		if source.Object == nil {
			objects = setup.WithoutWorkloads(objects)
		}
		manifests = append(manifests, objects...)
	}
	return manifests, nil
}

// webhookAddress is where the tool serves TLS, or "" if the profile gives it no port.
func (t *Tool) webhookAddress() string {
	p := t.Build.Profile
	if p.Webhook != nil && p.Webhook.Port != 0 {
		return fmt.Sprintf("127.0.0.1:%d", p.Webhook.Port)
	}
	if profile.Mentions(p.Profile, "port") {
		return fmt.Sprintf("127.0.0.1:%v", t.Host.Vars()["port"])
	}
	return ""
}

// routeWebhooks finds the tool's webhooks, and starts the relay if it has any.
func (t *Tool) routeWebhooks(ctx context.Context, manifests []*unstructured.Unstructured) (*relay.Relay, error) {
	n := t.Namespace
	webhooks, err := hooks.Adopt(manifests)
	if err != nil {
		return nil, fmt.Errorf("setup: %w", err)
	}
	if described, err := t.describedWebhook(ctx); err != nil {
		return nil, err
	} else if described != nil {
		webhooks = described
	}
	converting := hooks.Converting(manifests)
	switch {
	case len(webhooks)+len(converting) == 0:
		return nil, nil
	case t.webhookAddress() == "":
		t.Recorder.Add(record.Event{Note: "setup has webhooks, which were not tested: the profile has neither ${port} nor webhook.port"})
		return nil, nil
	case n.Job.Cluster.CallbackHost == "":
		return nil, errors.New("this cluster's API server cannot call a webhook on this machine's loopback; give the profile an install, or use another back end")
	}

	through, err := relay.Start(n.Job.Cluster.CallbackHost, func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == hooks.ProbeAddress {
			return nil, errors.New("a probe goes no further")
		}
		return t.Host.Dial(ctx, network, address)
	}, t, t.Planter)
	if err != nil {
		return nil, err
	}
	t.Webhooks, t.sources = webhooks, append(t.sources, through)
	t.relayed.Store(len(webhooks) > 0)
	for _, crd := range converting {
		err := hooks.RouteConversion(crd, through, t.webhookAddress())
		if err == nil && n.setUp {
			err = hooks.TakeBackConversion(ctx, n.Client, crd)
		}
		if err != nil {
			return nil, fmt.Errorf("setup: CRD %s: %w", crd.GetName(), err)
		}
	}
	return through, nil
}

// describedWebhook is the configuration for the profile's webhook.path, or nil.
func (t *Tool) describedWebhook(ctx context.Context) ([]*hooks.Configuration, error) {
	written := t.Build.Profile.Webhook
	if written == nil || written.Path == "" {
		return nil, nil
	}
	var resources []schema.GroupVersionResource
	for _, family := range t.Namespace.Job.Families() {
		if kind, err := t.Namespace.Kind(ctx, family.Kind); err == nil && !slices.Contains(resources, kind.GVR) {
			resources = append(resources, kind.GVR)
		}
	}
	described, err := profile.Expand(*written, t.Host.Vars())
	return []*hooks.Configuration{hooks.Describe(described, resources)}, err
}

func (t *Tool) awaitTLS(ctx context.Context) error {
	var last error
	err := wait.For(func(ctx context.Context) (bool, error) {
		if t.Dead() {
			return false, fmt.Errorf("it exited: %w", t.Host.ExitError())
		}
		var conn net.Conn
		if conn, last = t.Host.Dial(ctx, "tcp", t.webhookAddress()); last == nil {
			defer conn.Close()
			// The peer is our own child, and may have made its own certificate.
			last = tls.Client(conn, &tls.Config{InsecureSkipVerify: true}).HandshakeContext(ctx)
		}
		return last == nil, nil
	}, wait.WithContext(ctx), wait.WithImmediate(), wait.WithInterval(20*time.Millisecond), wait.WithTimeout(t.Namespace.Job.Timeout))
	if err != nil {
		return fmt.Errorf("its webhook never answered on %s: %w", t.webhookAddress(), errors.Join(err, last))
	}
	return nil
}
