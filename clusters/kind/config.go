package kind

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/kubeskew/kubeskew/clusters"
)

// One folder is shared with the node and its API server.
const (
	nodeDir    = "/etc/kubeskew"
	policyFile = "audit-policy.yaml"
	auditFile  = "audit.log"
	egressFile = "egress.yaml"
	socketFile = "callback.sock"
)

// 1.23's API server stores gRPC probes as it ships, but its kubelet runs them only with the gate.
const grpcProbePatch = `{"kind": "KubeletConfiguration", "featureGates": {"GRPCContainerProbe": true}}`

// With these gates, the Node authorizer that kubeadm turns on watches an API
// that is not served by default, and the server is not ready until it is.
var apisOfGates = map[string]map[int]string{
	"DynamicResourceAllocation": {
		30: "resource.k8s.io/v1alpha2", 31: "resource.k8s.io/v1alpha3", 32: "resource.k8s.io/v1beta1", 33: "resource.k8s.io/v1beta1",
	},
	"PodCertificateRequest": {34: "certificates.k8s.io/v1alpha1", 35: "certificates.k8s.io/v1beta1", 36: "certificates.k8s.io/v1beta1"},
	// For this gate, an admission plugin watches the API, not the Node authorizer.
	"GenericWorkload": {36: "scheduling.k8s.io/v1alpha2"},
}

// clusterConfig describes a cluster of one node. Gates go to the API server
// alone: kind would hand them to every component, and a scheduler with the
// gate of an API that is not served waits for that API for ever.
func clusterConfig(spec clusters.Spec, image, sharedDir string, tunnel bool, timeout time.Duration) (*v1alpha4.Cluster, error) {
	args := map[string]string{}
	if len(spec.Gates) > 0 {
		args["feature-gates"] = strings.Join(spec.Gates, "=true,") + "=true"
	}
	if spec.Audit {
		args["audit-policy-file"] = nodeDir + "/" + policyFile
		args["audit-log-path"] = nodeDir + "/" + auditFile
		// In megabytes. A rotation would replace our file by one that only root can read.
		args["audit-log-maxsize"] = "1000000"
	}
	if tunnel {
		args["egress-selector-config-file"] = nodeDir + "/" + egressFile
	}

	node := v1alpha4.Node{Role: v1alpha4.ControlPlaneRole, Image: image}
	server := map[string]any{}
	if len(args) > 0 {
		server["extraArgs"] = args
	}
	if spec.Audit || tunnel {
		node.ExtraMounts = []v1alpha4.Mount{{HostPath: sharedDir, ContainerPath: nodeDir}}
		volume := map[string]string{"name": "kubeskew", "hostPath": nodeDir, "mountPath": nodeDir, "pathType": "Directory"}
		server["extraVolumes"] = []any{volume}
	}
	// This is a merge patch for kubeadm's configuration. Since it has no apiVersion, kind
	// turns extraArgs into the list that kubeadm's v1beta4 takes, from 1.36.
	patch, err := json.Marshal(map[string]any{"kind": "ClusterConfiguration", "apiServer": server})
	if err != nil {
		return nil, err
	}
	config := &v1alpha4.Cluster{
		Nodes:                []v1alpha4.Node{node},
		Networking:           v1alpha4.Networking{APIServerAddress: "127.0.0.1"},
		KubeadmConfigPatches: append(patiencePatches(timeout), string(patch)),
		RuntimeConfig:        map[string]string{},
	}
	for _, gate := range spec.Gates {
		if api, ok := apisOfGates[gate][spec.Version.Minor]; ok {
			config.RuntimeConfig[api] = "true"
		}
	}
	if spec.Version.Minor == 23 {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, grpcProbePatch)
	}
	return config, nil
}

// kubeadmShare is kubeadm's part of the timeout. It is shorter than ours, so that kubeadm has time to say why it failed.
func kubeadmShare(timeout time.Duration) time.Duration { return timeout * 3 / 4 }

// patiencePatches replace kubeadm's own timeouts. There is one for each version of its
// configuration, and kind applies the one that fits.
func patiencePatches(timeout time.Duration) []string {
	share := kubeadmShare(timeout)
	return []string{
		fmt.Sprintf(`{"apiVersion": "kubeadm.k8s.io/v1beta3", "kind": "ClusterConfiguration", "apiServer": {"timeoutForControlPlane": %q}}`, share),
		fmt.Sprintf(`{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "InitConfiguration",
			"timeouts": {"controlPlaneComponentHealthCheck": %[1]q, "kubeletHealthCheck": %[1]q, "kubernetesAPICall": %[1]q}}`, share),
	}
}
