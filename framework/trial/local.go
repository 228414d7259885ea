package trial

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/wait"

	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record/relay"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
)

// startLocal applies the profile's setup, starts its command and registers its webhooks.
func (s *Session) startLocal(ctx context.Context) error {
	r, p := s.rig, s.rig.build.Profile
	manifests, err := s.renderSetup(ctx)
	if err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	through, err := s.routeWebhooks(manifests)
	if err != nil {
		return err
	}
	if err := s.confine(manifests); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	if s.lab.setUp {
		// The tool's first process may have rewritten these, and they match nothing.
		manifests = slices.DeleteFunc(manifests, hooks.IsConfiguration)
	}
	s.lab.setUp = true
	if err := s.lab.applier.Apply(ctx, s.lab.namespace, manifests...); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	if skipped := s.lab.applier.Skipped(); len(skipped) > 0 {
		s.note("setup: skipped what this server has no kind for: %s", strings.Join(skipped, ", "))
	}
	if len(p.Command) == 0 || p.Type == profile.Filter {
		return nil
	}

	starting, cancel := context.WithTimeout(ctx, s.job.Timeout)
	defer cancel()
	err = r.host.Start(starting)
	r.exited = r.host.Exited()
	if err == nil && through != nil {
		err = s.awaitTLS(starting)
	}
	if err != nil && starting.Err() != nil {
		return fmt.Errorf("%w within %s, which --timeout can raise: %w", errToolStart, s.job.Timeout, err)
	} else if err != nil {
		return fmt.Errorf("%w: %w", errToolStart, err)
	}
	for _, configuration := range r.webhooks {
		if err := r.registrar.Register(ctx, configuration, through, s.webhookAddress()); err != nil {
			return err
		}
	}
	if len(r.webhooks) > 0 && !s.tracker.probed.Load() {
		return errors.New("the API server cannot reach this machine's loopback, so it cannot call a local webhook; give the profile an install, or use another back end")
	}
	return nil
}

// renderSetup leaves out the workloads in files, which would run the tool a second
// time. One that the profile itself spells out is there because the tool needs it.
func (s *Session) renderSetup(ctx context.Context) (manifests []*unstructured.Unstructured, err error) {
	for _, source := range s.rig.build.Profile.Setup {
		objects, err := s.render(ctx, []profile.Source{source})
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
func (s *Session) webhookAddress() string {
	p := s.rig.build.Profile
	if p.Webhook != nil && p.Webhook.Port != 0 {
		return fmt.Sprintf("127.0.0.1:%d", p.Webhook.Port)
	}
	if profile.Mentions(p.Profile, "port") {
		return fmt.Sprintf("127.0.0.1:%v", s.rig.host.Vars()["port"])
	}
	return ""
}

// routeWebhooks finds the tool's webhooks, and starts the relay if it has any.
func (s *Session) routeWebhooks(manifests []*unstructured.Unstructured) (*relay.Relay, error) {
	r, p := s.rig, s.rig.build.Profile
	webhooks, err := hooks.Adopt(manifests)
	if err != nil {
		return nil, fmt.Errorf("setup: %w", err)
	}
	if p.Webhook != nil && p.Webhook.Path != "" {
		described, err := profile.Expand(*p.Webhook, r.host.Vars())
		if err != nil {
			return nil, err
		}
		webhooks = []*hooks.Configuration{hooks.Describe(described, s.fixtureResources())}
	}
	converting := hooks.Converting(manifests)
	switch {
	case len(webhooks)+len(converting) == 0:
		return nil, nil
	case s.webhookAddress() == "":
		s.note("setup has webhooks, which were not tested: the profile has neither ${port} nor webhook.port")
		return nil, nil
	case s.job.Cluster.CallbackHost == "":
		return nil, errors.New("this cluster's API server cannot call a webhook on this machine's loopback; give the profile an install, or use another back end")
	}

	through, err := relay.Start(s.job.Cluster.CallbackHost, func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == hooks.ProbeAddress {
			return nil, errors.New("a probe goes no further")
		}
		return r.host.Dial(ctx, network, address)
	}, s.tracker, r.planter)
	if err != nil {
		return nil, err
	}
	r.webhooks, r.recorders = webhooks, append(r.recorders, through)
	for _, crd := range converting {
		if err := hooks.RouteConversion(crd, through, s.webhookAddress()); err != nil {
			return nil, fmt.Errorf("setup: CRD %s: %w", crd.GetName(), err)
		}
	}
	return through, nil
}

func (s *Session) fixtureResources() (resources []schema.GroupVersionResource) {
	for _, family := range s.job.Families() {
		if resource := family.FixtureKind().GVR; !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources
}

func (s *Session) awaitTLS(ctx context.Context) error {
	var last error
	err := wait.For(func(ctx context.Context) (bool, error) {
		if s.rig.dead() {
			return false, fmt.Errorf("it exited: %w", s.rig.host.ExitError())
		}
		var conn net.Conn
		if conn, last = s.rig.host.Dial(ctx, "tcp", s.webhookAddress()); last == nil {
			defer conn.Close()
			// The peer is our own child, and may have made its own certificate.
			last = tls.Client(conn, &tls.Config{InsecureSkipVerify: true}).HandshakeContext(ctx)
		}
		return last == nil, nil
	}, wait.WithContext(ctx), wait.WithImmediate(), wait.WithInterval(20*time.Millisecond), wait.WithTimeout(s.job.Timeout))
	if err != nil {
		return fmt.Errorf("its webhook never answered on %s: %w", s.webhookAddress(), errors.Join(err, last))
	}
	return nil
}

// releaseLeases spares the tool's next process the wait for this one's leadership to lapse.
func (s *Session) releaseLeases(ctx context.Context) (err error) {
	for _, lease := range s.tracker.takeLeases() {
		err = errors.Join(err, client.IgnoreNotFound(s.lab.dynamic.Resource(lease.Resource).Namespace(lease.Namespace).Delete(ctx, lease.Name, metav1.DeleteOptions{})))
	}
	return err
}
