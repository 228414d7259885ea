// Package result is the content of report.json, from which every other report derives.
package result

// Outcome is the answer to one check.
type Outcome string

// The outcomes.
const (
	Pass          Outcome = "pass"
	Fail          Outcome = "fail"
	Warn          Outcome = "warn"
	NotApplicable Outcome = "not-applicable"
	Inconclusive  Outcome = "inconclusive"
)

// Reason says why a check did not pass.
type Reason string

// Reasons for a failure or a warning.
const (
	Lost       Reason = "lost"       // a value is gone
	Changed    Reason = "changed"    // a value differs
	Rejected   Reason = "rejected"   // the server refused the tool's write
	Blocked    Reason = "blocked"    // the tool refused or errored
	Crashed    Reason = "crashed"    // the tool exited
	Dropped    Reason = "dropped"    // a filter lost a document, or the server a field that the tool set
	Duplicated Reason = "duplicated" // a filter wrote a document twice
	Unparsable Reason = "unparsable" // a filter wrote something that is no manifest
	Unmet      Reason = "unmet"      // a profile's expect does not hold
	Removed    Reason = "removed"    // the tool uses an API version that is gone, or will be
	Looping    Reason = "looping"    // the tool never stops writing
	Unasked    Reason = "unasked"    // the tool did its job on an object that did not opt in, or deleted it
	RolledOut  Reason = "rolled-out" // a new build changed a pod template unasked
)

// Reasons for not-applicable.
const (
	ServerLacksField Reason = "server-lacks-field"
	Excluded         Reason = "excluded"       // the profile excludes it explicitly
	Owned            Reason = "owned"          // the profile owns the field, or overwrites it
	NotSelected      Reason = "not-selected"   // the webhook's own rules leave the object out
	NoProxy          Reason = "no-proxy"       // the check needs the proxy, and the tool runs in the cluster
	NotTaken         Reason = "not-taken"      // the operator's resource has no place for the field
	StatusManaged    Reason = "status-managed" // the cluster's own controllers write the status
	LeftAlone        Reason = "left-alone"     // the tool does not act on objects that have a status
	Policy           Reason = "policy"         // the tool denies or skips such an object on purpose
)

// Reasons for inconclusive.
const (
	NoCluster   Reason = "no-cluster"
	NeverActed  Reason = "never-acted"
	NotStored   Reason = "not-stored"
	NoControl   Reason = "no-control" // the same action failed on the plain fixture
	Disturbed   Reason = "disturbed"  // someone else changed the fixture
	Interrupted Reason = "interrupted"
	Missing     Reason = "missing" // the shard with this version was not merged
	Harness     Reason = "harness"
)

// Identity tells results apart, for merging, comparing and baselines.
type Identity struct {
	Check   string `json:"check"`
	K8s     string `json:"k8s"`
	Kind    string `json:"kind,omitempty"`
	Variant string `json:"variant,omitempty"`
	// Case is empty, or create, update, opt-out, opt-out-create or opt-out-update.
	Case    string `json:"case,omitempty"`
	Backend string `json:"backend"`
	Gates   string `json:"gates"`
}

// Result is one check on one object.
type Result struct {
	Identity
	ServerVersion string  `json:"serverVersion"`
	Outcome       Outcome `json:"outcome"`
	Reason        Reason  `json:"reason,omitempty"`
	// Situation is where a failure or a warning was seen.
	Situation Situation `json:"situation,omitempty"`
	// Whose and NextStep say whose doing an inconclusive result is, and what to do about it.
	Whose    Party  `json:"whose,omitempty"`
	NextStep string `json:"nextStep,omitempty"`
	// Mechanism is how the tool breaks, or "unknown". Failures and warnings have one.
	Mechanism string   `json:"mechanism,omitempty"`
	Paths     []string `json:"paths,omitempty"`
	// Message may have several lines. It holds the server's own words, and is untrusted text.
	Message string `json:"message,omitempty"`
	// Gated says that this server stores the field only with a feature gate.
	Gated bool `json:"gated,omitempty"`
	// Known says that the baseline lists this failure.
	Known     bool       `json:"known,omitempty"`
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
	// Provisional is the failure that this becomes if the tool ran well on another version.
	Provisional *Provisional `json:"provisional,omitempty"`
}

// Provisional is how a tool failed to start.
type Provisional struct {
	Reason    Reason `json:"reason"`
	Mechanism string `json:"mechanism"`
	Remedy    string `json:"remedy,omitempty"`
}

// Diagnosis explains a failure or a warning.
type Diagnosis struct {
	// Diff has a few lines, each starting with - or +.
	Diff []string `json:"diff,omitempty"`
	// Request is one line, such as "PUT /apis/apps/v1/namespaces/n/deployments/d (protobuf): 422".
	Request string `json:"request,omitempty"`
	// RequestFile has the request's body. Paths are relative to the report's folder.
	RequestFile string `json:"requestFile,omitempty"`
	// Manifest is a file that reproduces the finding with kubectl.
	Manifest string `json:"manifest,omitempty"`
	// NeedsLibrary is the first k8s.io/api that knows the field, such as v0.29.
	NeedsLibrary string `json:"needsLibrary,omitempty"`
	Remedy       string `json:"remedy,omitempty"`
	// Timeline is what the recording shows of the damage, in order.
	Timeline []Moment `json:"timeline,omitempty"`
}

// A Moment is one step of a timeline.
type Moment struct {
	// Step is stored, read, sent or left.
	Step string `json:"step"`
	Text string `json:"text"`
}

// Weigh turns a failure into a warning if the field needs a feature gate. Under --strict, every warning is a failure.
func Weigh(outcome Outcome, gated, strict bool) Outcome {
	if outcome == Fail && gated {
		outcome = Warn
	}
	if outcome == Warn && strict {
		outcome = Fail
	}
	return outcome
}
