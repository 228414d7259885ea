package existing

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubeskew/kubeskew/clusters"
)

// Target names a cluster. $KUBECONFIG and ~/.kube/config are never used as a fallback.
type Target struct {
	Kubeconfig string
	// Context defaults to the current context of that file.
	Context string
}

// RESTConfig is how to reach the target.
func (t Target) RESTConfig() (*rest.Config, error) {
	_, config, err := t.load()
	return config, err
}

// load returns the target's context alone, with the files that it refers to folded in.
func (t Target) load() (*clientcmdapi.Config, *rest.Config, error) {
	if t.Kubeconfig == "" {
		return nil, nil, errors.New("no kubeconfig is named")
	}
	file, err := clientcmd.LoadFromFile(t.Kubeconfig)
	if err == nil {
		err = t.narrow(file)
	}
	var config *rest.Config
	if err == nil {
		config, err = clusters.ClientConfig(file)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("kubeconfig %s: %w", t.Kubeconfig, err)
	}
	return file, config, nil
}

func (t Target) narrow(file *clientcmdapi.Config) error {
	if t.Context != "" {
		file.CurrentContext = t.Context
	}
	if len(file.Contexts) == 0 {
		return errors.New("it has no contexts")
	}
	if file.Contexts[file.CurrentContext] == nil {
		problem := fmt.Sprintf("it has no context %q", file.CurrentContext)
		if file.CurrentContext == "" {
			problem = "it has no current context"
		}
		return fmt.Errorf("%s: choose one of %s with --context", problem, strings.Join(slices.Sorted(maps.Keys(file.Contexts)), ", "))
	}
	if err := clientcmdapi.MinifyConfig(file); err != nil {
		return err
	}
	// client-go would fall back on localhost:8080.
	if cluster := file.Clusters[file.Contexts[file.CurrentContext].Cluster]; cluster == nil || cluster.Server == "" {
		return fmt.Errorf("its context %q has no server", file.CurrentContext)
	}
	if err := clientcmd.ResolveLocalPaths(file); err != nil {
		return err
	}
	return clientcmdapi.FlattenConfig(file)
}

func isLoopback(server string) bool {
	address, err := url.Parse(server)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(address.Hostname())
	return address.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}
