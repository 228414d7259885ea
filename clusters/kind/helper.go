package kind

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindcmd "sigs.k8s.io/kind/pkg/cmd"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/kubeskew/kubeskew/clusters/process"
)

// No call of the kind library takes a context, so each is made in a copy of
// this program, which can be killed. Being in a process group of its own,
// that copy also finishes a deletion through a second Ctrl-C.
const helperArgument = "internal-kind-helper"

type operation string

const (
	createCluster operation = "create"
	deleteCluster operation = "delete"
	listClusters  operation = "list"
	collectLogs   operation = "logs"
	loadArchive   operation = "load"
	pullImage     operation = "pull"
)

// call is one call of the kind library.
type call struct {
	Operation operation
	Engine    string
	Cluster   string
	// Target is the private kubeconfig, the log folder, the archive or the image.
	Target string
	Config *v1alpha4.Cluster
	Rename *renaming
}

// answer is the outcome of a call.
type answer struct {
	Clusters []string
	Error    string
}

// A helper answers its call and exits before main begins. If that were left to main,
// a program that forgot it would start copies of itself without end.
func init() {
	if len(os.Args) != 2 || os.Args[1] != helperArgument {
		return
	}
	var c call
	var a answer
	err := json.NewDecoder(os.Stdin).Decode(&c)
	if err == nil {
		a.Clusters, err = c.perform()
	}
	if err != nil {
		a.Error = err.Error()
		// kind's error text leaves out what the command printed.
		if failed := kindexec.RunErrorForError(err); failed != nil {
			fmt.Fprintf(os.Stderr, "%s\n", failed.Output)
			a.Error = causeIn(string(failed.Output)) + "\n" + a.Error
		}
	}
	if json.NewEncoder(os.Stdout).Encode(a) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// ask makes a call in a helper process, whose chatter goes to log.
func (e engine) ask(ctx context.Context, c call, log io.Writer) (answer, error) {
	c.Engine = e.name
	request, err := json.Marshal(c)
	if err != nil {
		return answer{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return answer{}, err
	}
	var reply bytes.Buffer
	cmd := exec.Command(self, helperArgument)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request), &reply, log
	if err := process.RunSparingDaemons(ctx, cmd); err != nil {
		return answer{}, fmt.Errorf("kind %s: %w", c.Operation, err)
	}
	var a answer
	if err := json.Unmarshal(reply.Bytes(), &a); err != nil {
		return answer{}, fmt.Errorf("kind %s: unreadable answer: %w", c.Operation, err)
	}
	if a.Error != "" {
		return answer{}, fmt.Errorf("kind %s: %s", c.Operation, strings.TrimSpace(a.Error))
	}
	return a, nil
}

func (c call) perform() ([]string, error) {
	runtimes := map[string]cluster.ProviderOption{
		"docker":  cluster.ProviderWithDocker(),
		"podman":  cluster.ProviderWithPodman(),
		"nerdctl": cluster.ProviderWithNerdctl("nerdctl"),
	}
	provider := cluster.NewProvider(cluster.ProviderWithLogger(kindcmd.NewLogger()), runtimes[c.Engine])
	if c.Operation == listClusters {
		return provider.List()
	}
	if c.Target == "" {
		// kind would take that for the user's own kubeconfig.
		return nil, errors.New("the call has no target")
	}
	switch c.Operation {
	case createCluster:
		// Without Retain, a failed creation deletes the node and its logs.
		return nil, provider.Create(c.Cluster, cluster.CreateWithV1Alpha4Config(c.Config),
			cluster.CreateWithKubeconfigPath(c.Target), cluster.CreateWithRetain(true))
	case deleteCluster:
		return nil, provider.Delete(c.Cluster, c.Target)
	case collectLogs:
		return nil, provider.CollectLogs(c.Cluster, c.Target)
	case loadArchive, pullImage:
		return nil, c.provideImage(provider)
	}
	return nil, fmt.Errorf("unknown operation %q", c.Operation)
}

func (c call) provideImage(provider *cluster.Provider) error {
	all, err := provider.ListNodes(c.Cluster)
	if err != nil {
		return err
	}
	node, err := nodeutils.BootstrapControlPlaneNode(all)
	if err != nil {
		return err
	}
	if c.Operation == pullImage {
		return node.Command("crictl", "pull", c.Target).Run()
	}
	archive, err := os.Open(c.Target)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := nodeutils.LoadImageArchive(node, archive); err != nil || c.Rename == nil {
		return err
	}
	return nodeutils.ReTagImage(node, c.Rename.From, c.Rename.To)
}
