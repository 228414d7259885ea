// Package clusters defines where a tool is tested: one interface, which the
// back ends in the folders below implement.
package clusters

import (
	"context"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // for a kubeconfig with that auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A Backend provides clusters. Its methods are safe for concurrent use.
type Backend interface {
	// Prepare does the slow work for a spec, such as a download or a compile, and returns
	// at once when there is none left. It reads only Version, Gates and Controllers.
	Prepare(ctx context.Context, spec Spec, progress Progress) error
	// Start returns a ready cluster, or undoes what it began.
	Start(ctx context.Context, spec Spec, progress Progress) (Cluster, error)
}

// A NodeBackend runs whole nodes, which take far more than an API server alone.
type NodeBackend interface {
	Backend
	// NodeMachine describes the machine on which the nodes run.
	NodeMachine(ctx context.Context) (Machine, error)
}

// Machine is the size of a real or virtual machine.
type Machine struct {
	Cores       int
	MemoryBytes uint64
}

// Progress receives one line for each long step.
type Progress func(message string)

// Spec asks for one cluster.
type Spec struct {
	Version Version
	// Gates are the feature gates to turn on, by name.
	Gates []string
	// Controllers asks for Kubernetes' own controllers of workloads. A whole cluster has them in any case.
	Controllers bool
	// Audit asks for an audit log with the bodies of writes.
	Audit bool
	// Images are local images that the nodes must have.
	Images []string
	// CallsBack asks that the API server can reach loopback ports of this machine.
	CallsBack bool
	// LogDir receives the cluster's logs. It exists.
	LogDir string
}

// A Cluster is running until Stop.
type Cluster interface {
	Info() Info
	// Lost yields the cause if the cluster dies before Stop.
	Lost() <-chan error
	// CollectLogs saves to Spec.LogDir what is not there already.
	CollectLogs(ctx context.Context) error
	Stop(ctx context.Context) error
}

// Info is all that a worker process needs to know of a cluster.
type Info struct {
	// Kubeconfig is a private file whose current context is the cluster.
	Kubeconfig string
	// ServerVersion is the version that the server reports, such as v1.30.3.
	ServerVersion string
	// Source and Digest identify the binary or node image.
	Source, Digest string
	// Gates are the feature gates that were turned on.
	Gates []string
	// AuditLog is the path of the audit log, if there is one.
	AuditLog string
	// CallbackHost is the name by which the API server reaches a loopback
	// port of this machine. It is empty if it cannot.
	CallbackHost string
	// HasControllers says that the cluster may run Kubernetes' own controllers, which write each object's status.
	HasControllers bool
	// HasNodes says that the cluster has a scheduler, and real nodes on which it runs Pods.
	HasNodes bool
	// Shared says that the cluster is someone else's: it outlives the run,
	// its gates are unknown, and only what the run made may be touched.
	Shared bool
}

// UserAgent marks kubeskew's own requests.
const UserAgent = "kubeskew"

// ProfileFieldManager is that of a profile's objects. Fixtures have another, so that applying a few
// fields of a fixture keeps the rest.
const ProfileFieldManager = "kubeskew-profile"

// RESTConfig reads the cluster's kubeconfig, and no other.
func (i Info) RESTConfig() (*rest.Config, error) {
	file, err := clientcmd.LoadFromFile(i.Kubeconfig)
	if err != nil {
		return nil, err
	}
	config, err := ClientConfig(file)
	if err != nil {
		return nil, err
	}
	config.UserAgent = UserAgent
	return config, nil
}

// ClientConfig is for the current context of a kubeconfig. It has no rate limit, and prints no warnings.
func ClientConfig(file *clientcmdapi.Config) (*rest.Config, error) {
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler, config.AuthConfigPersister = -1, rest.NoWarnings{}, unsaved{}
	return config, nil
}

// unsaved keeps a refreshed OIDC token in memory. client-go would write it to the user's default kubeconfig.
type unsaved struct{}

func (unsaved) Persist(map[string]string) error { return nil }

// RunLabel marks every object that a run makes outside its namespaces, and
// the namespaces themselves. Its value is the run's ID.
const RunLabel = "kubeskew.io/run"
