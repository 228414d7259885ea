// Package profile reads the file that describes a tool.
package profile

// Type is how a tool meets objects.
type Type string

// The types of tool.
const (
	Controller Type = "controller"
	Webhook    Type = "webhook"
	Filter     Type = "filter"
	Operator   Type = "operator"
	Deployer   Type = "deployer"
)

// Types lists the types of tool.
func Types() []string {
	return []string{string(Controller), string(Webhook), string(Filter), string(Operator), string(Deployer)}
}

// APIVersion is the version of the profile format.
const APIVersion = "kubeskew/v1"

// The values of Expectation.For.
const (
	ForOptedIn  = "opted-in"
	ForOptedOut = "opted-out"
	ForAll      = "all"
)

// Object is an untyped manifest, or a part of one, with the value types of
// unstructured.Unstructured.
type Object = map[string]any

// Profile describes a tool. Its strings may hold variables until it is expanded.
// Paths are in the syntax of package fieldpath.
type Profile struct {
	APIVersion string            `yaml:"apiVersion"`
	Name       string            `yaml:"name"`
	Type       Type              `yaml:"type"`
	K8s        Claim             `yaml:"k8s"`
	Watch      string            `yaml:"watch"`
	Vars       map[string]string `yaml:"vars"`

	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	// Artifacts name the real files under test, where Command is a wrapper.
	Artifacts  []string          `yaml:"artifacts"`
	Files      map[string]string `yaml:"files"`
	Ready      *Ready            `yaml:"ready"`
	Stubs      map[string][]Stub `yaml:"stubs"`
	FixedPorts []int             `yaml:"fixedPorts"`
	InCluster  bool              `yaml:"inCluster"`
	Setup      []Source          `yaml:"setup"`
	// Samples are objects of any kind, each of which is a check.
	Samples []Source       `yaml:"samples"`
	Install *Install       `yaml:"install"`
	Webhook *WebhookConfig `yaml:"webhook"`
	// Controllers asks for Kubernetes' own controllers and a simulated node, so that rollouts finish.
	Controllers bool `yaml:"controllers"`

	Scenario `yaml:",inline"`
	Variants []Variant `yaml:"variants"`
}

// Scenario is how to make the tool act on one fixture, and what it may then do.
type Scenario struct {
	Kinds []string `yaml:"kinds"`
	// OptIn and OptOut are merged into fixtures. Their key "pod" stands for the pod or pod template.
	OptIn  Object `yaml:"optIn"`
	OptOut Object `yaml:"optOut"`
	// Set opts in by path.
	Set       map[string]any `yaml:"set"`
	Resource  Object         `yaml:"resource"`
	Given     []Step         `yaml:"given"`
	Trigger   []Step         `yaml:"trigger"`
	Owns      []string       `yaml:"owns"`
	ActedWhen []Condition    `yaml:"actedWhen"`
	Children  []Child        `yaml:"children"`
	Expect    []Expectation  `yaml:"expect"`

	Unsupported []Unsupported `yaml:"unsupported"`
	// MainContainer is another name for the fixtures' first container.
	MainContainer string `yaml:"mainContainer"`
	// Operations are those that an operator's resource is tried on.
	Operations []string `yaml:"operations"`
}

// Variant is another code path of the same tool, laid over the profile's own scenario.
type Variant struct {
	Name string `yaml:"name"`
	// With a Command or Env of its own, it gets a process of its own.
	Command  []string          `yaml:"command"`
	Env      map[string]string `yaml:"env"`
	Scenario `yaml:",inline"`
}

// Condition is a statement about the values at a path. With no test, the path must exist.
type Condition struct {
	Path    string `yaml:"path"`
	Equals  any    `yaml:"equals"`
	Matches string `yaml:"matches"`
	Absent  bool   `yaml:"absent"`
}

// Expectation is a condition that must hold once the tool has acted.
type Expectation struct {
	Condition `yaml:",inline"`
	// For is opted-in (the default), opted-out or all.
	For string `yaml:"for"`
	// IfPresent tests only the matches that there are.
	IfPresent bool `yaml:"ifPresent"`
}

// Child is an object that the tool makes from a fixture.
type Child struct {
	Kind string `yaml:"kind"`
	// Name is a glob. Without one, the child is found by its owner reference.
	Name string `yaml:"name"`
	// Of limits the child to fixtures of these kinds.
	Of []string `yaml:"of"`
	// Owns is like the scenario's Owns, but for this child alone.
	Owns []string `yaml:"owns"`
	// Takes are the parts of the fixture that it must have, where that is not the whole pod or spec.
	Takes []string `yaml:"takes"`
}

// Unsupported declines one check, or the checks of a field.
type Unsupported struct {
	Check  string   `yaml:"check"`
	Field  string   `yaml:"field"`
	Kinds  []string `yaml:"kinds"`
	Reason string   `yaml:"reason"`
}

// Step has exactly one of its fields set.
type Step struct {
	Apply   Object    `yaml:"apply"`
	Patch   *Patch    `yaml:"patch"`
	WaitFor *WaitFor  `yaml:"waitFor"`
	Exec    []string  `yaml:"exec"`
	HTTP    *HTTPStep `yaml:"http"`
}

// Target names an object. Left empty, it is the fixture.
type Target struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Name       string `yaml:"name"`
	// Namespace defaults to that of the fixtures.
	Namespace string `yaml:"namespace"`
}

// Patch changes an object, or its status.
type Patch struct {
	Target `yaml:",inline"`
	Status bool `yaml:"status"`
	// Merge is a strategic merge patch for a built-in kind and a JSON merge patch for others.
	Merge Object `yaml:"merge"`
}

// WaitFor waits until an object exists and meets a condition.
type WaitFor struct {
	Target    `yaml:",inline"`
	Condition `yaml:",inline"`
}

// HTTPStep calls the tool.
type HTTPStep struct {
	Method  string            `yaml:"method"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
	Body    string            `yaml:"body"`
}

// Ready tells when a tool has started.
type Ready struct {
	URL string `yaml:"url"`
	Log string `yaml:"log"`
}

// Stub is one canned answer. The stubs under a name are served on ${port.NAME}.
type Stub struct {
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Status  int               `yaml:"status"`
	Headers map[string]string `yaml:"headers"`
	Body    string            `yaml:"body"`
}

// Source is a file, folder, kustomization or chart, or one inline object.
// A bare string is its Path.
type Source struct {
	Path   string `yaml:"path"`
	Values Object `yaml:"values"`
	Object Object `yaml:"object"`
	// Expand fills in the variables in the text of the file at Path.
	Expand bool `yaml:"expand"`
}

// SetShorthand reads a Source that is written as a bare string.
func (s *Source) SetShorthand(path string) { s.Path = path }

// Install runs the tool inside the cluster.
type Install struct {
	From    []Source  `yaml:"from"`
	Images  []string  `yaml:"images"`
	WaitFor []WaitFor `yaml:"waitFor"`
}

// WebhookConfig describes a webhook for kubeskew to register, or, without a
// Path, only where the tool serves those in its setup.
type WebhookConfig struct {
	Path           string   `yaml:"path"`
	Operations     []string `yaml:"operations"`
	Validating     bool     `yaml:"validating"`
	ReviewVersions []string `yaml:"reviewVersions"`
	// Port is the tool's fixed TLS port, where it does not take ${port}.
	Port int `yaml:"port"`
}

// Admits lists the operations that the webhook is called for. A profile without one has the default.
func (w *WebhookConfig) Admits() []string {
	if w == nil || len(w.Operations) == 0 {
		return []string{"CREATE", "UPDATE"}
	}
	return w.Operations
}
