package result

import "time"

// SchemaVersion is the version of the format that this build writes.
const SchemaVersion = 1

// Report is report.json.
type Report struct {
	SchemaVersion int `json:"schemaVersion"`
	// Verdict is pass, fail or inconclusive.
	Verdict Outcome   `json:"verdict"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Rules are those of the kubeskew that ran.
	Rules   Rules   `json:"rules,omitempty"`
	Suite   Suite   `json:"suite"`
	Tool    Tool    `json:"tool"`
	Profile Profile `json:"profile"`
	Options Options `json:"options"`
	// Inputs are the files of the run, beyond the tool's artifacts: samples, --fixtures, and what the command names.
	Inputs []Artifact `json:"inputs,omitempty"`
	// Baseline has the entries of the baseline that the run was given.
	Baseline []Accepted `json:"baseline,omitempty"`
	Checks   []Check    `json:"checks"`
	Clusters []Cluster  `json:"clusters"`
	Results  []Result   `json:"results"`
	// Folder is where the report lies, if known. The terminal names evidence by it.
	Folder string `json:"-"`
	// SignedUnder is set for the report of a certificate, whose levels stay what they were under those rules.
	SignedUnder Rules `json:"-"`
}

// Suite identifies the kubeskew that ran. Digests are "sha256:" and hex.
type Suite struct {
	Version          string `json:"version"`
	Digest           string `json:"digest"`
	CatalogueVersion string `json:"catalogueVersion"`
	CatalogueDigest  string `json:"catalogueDigest"`
}

// Tool identifies what was tested.
type Tool struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Version is the main module's version, where the binary tells it.
	Version string `json:"version,omitempty"`
	// Library is the k8s.io/api that the tool was built with, where the binary tells it.
	Library           string     `json:"library,omitempty"`
	ControllerRuntime string     `json:"controllerRuntime,omitempty"`
	Artifacts         []Artifact `json:"artifacts,omitempty"`
}

// Artifact is one thing that makes up the tool.
type Artifact struct {
	// Kind is binary, wrapper, file, image, manifests or values; among the inputs, also samples.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Digest is empty for an image that is not pinned.
	Digest string `json:"digest,omitempty"`
	// Covers says what the digest does and does not vouch for, where that is not plain.
	Covers string `json:"covers,omitempty"`
	// VendorsWord says that the profile names the file, and that it is not the program that kubeskew started.
	VendorsWord bool `json:"vendorsWord,omitempty"`
}

// Profile identifies the profile, and lists what it left out.
type Profile struct {
	// Source is the file or built-in name, as given.
	Source string `json:"source"`
	// File is its copy in the report's folder, and Digest that of the copy.
	File   string `json:"file"`
	Digest string `json:"digest"`
	// K8s are the minors that the profile claims, if it has a claim.
	K8s []string `json:"k8s,omitempty"`
	// Kinds were tested, and KindsLeftOut not.
	Kinds        []string `json:"kinds"`
	KindsLeftOut []string `json:"kindsLeftOut,omitempty"`
	// KindsOutsideRules are those for which the webhook's own rules never call it.
	KindsOutsideRules []string `json:"kindsOutsideRules,omitempty"`
	// Operations of a webhook were tried. OperationsLeftOut were not, and the webhook may be called for them.
	Operations        []string      `json:"operations,omitempty"`
	OperationsLeftOut []string      `json:"operationsLeftOut,omitempty"`
	Owns              []string      `json:"owns,omitempty"`
	Unsupported       []Unsupported `json:"unsupported,omitempty"`
}

// Unsupported is a field or check that the tool declines on purpose.
type Unsupported struct {
	What   string `json:"what"`
	Reason string `json:"reason"`
}

// Options are the flags that bear on the results.
type Options struct {
	Strict bool `json:"strict,omitempty"`
	// Checks is the filter, if there was one.
	Checks string `json:"checks,omitempty"`
	// Kinds are those of --kinds, if that left out some of the profile's.
	Kinds   []string `json:"kinds,omitempty"`
	Timeout string   `json:"timeout"`
	Settle  string   `json:"settle"`
	// Watch is from the flag, the profile or the default. It is empty before rules 3.
	Watch string `json:"watch,omitempty"`
	// FixturesLeftOut are the files and objects of --fixtures that were not tested, each with its reason.
	FixturesLeftOut []string `json:"fixturesLeftOut,omitempty"`
	// Command reruns the run once --k8s, --checks, --kinds, --watch, --backend and --gates are added.
	Command []string `json:"command"`
}

// Check describes one check. A report lists all that the profile calls for,
// those that a filter left out too.
type Check struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Headline checks always have a row in the matrix.
	Headline bool `json:"headline,omitempty"`
	// RequiredFrom is the first minor, such as 1.30, on which conformance needs
	// a pass: the first that has the field by default. Empty means never.
	RequiredFrom string `json:"requiredFrom,omitempty"`
	// RequiredUntil is the last such minor, for a field that servers dropped.
	RequiredUntil string `json:"requiredUntil,omitempty"`
	// Fields are those that a check of the catalogue is about, as a profile writes them.
	Fields []string `json:"fields,omitempty"`
	// NewField says that some library lacks them, or the value that the check gives them.
	NewField bool `json:"newField,omitempty"`
	// Instances is the number of results that an unfiltered run gives on each cluster.
	Instances int `json:"instances"`
}

// Cluster describes one cluster that was asked for, even if it never started.
type Cluster struct {
	K8s           string   `json:"k8s"`
	Backend       string   `json:"backend"`
	Gates         string   `json:"gates"`
	ServerVersion string   `json:"serverVersion,omitempty"`
	Source        string   `json:"source,omitempty"`
	Digest        string   `json:"digest,omitempty"`
	FeatureGates  []string `json:"featureGates,omitempty"`
	Seconds       float64  `json:"seconds"`
	// Asked is the patch release that --k8s named, if it named one.
	Asked string `json:"asked,omitempty"`
	// Error says why the cluster's run did not finish. It makes the verdict inconclusive at best.
	Error string `json:"error,omitempty"`
	// Dir holds its logs and evidence, relative to the report's folder.
	Dir string `json:"dir,omitempty"`
	// Installed says that the tool ran inside the cluster, and was judged from the audit log.
	Installed bool `json:"installed,omitempty"`
	// WatchApplies is false for a tool that runs once, and for a webhook that never calls the API server.
	WatchApplies bool `json:"watchApplies,omitempty"`
	// Situations are those that were staged.
	Situations []Tried `json:"situations,omitempty"`
	// SituationsNotApplicable cannot arise for this tool, so that nothing is missing if they were not staged.
	SituationsNotApplicable []Situation `json:"situationsNotApplicable,omitempty"`
	// UntriedUpdates are kinds that the tool updated whole while the object never held a new field.
	UntriedUpdates []string `json:"untriedUpdates,omitempty"`
	// unlistedSituations were tried too, by a run that did not note whether the tool wrote.
	unlistedSituations []Situation
	// UntriedContainers are an operator's own, for which it made no child when a fixture's container had that name.
	UntriedContainers []string `json:"untriedContainers,omitempty"`
	// ReadInVain lists which of Pod and ReplicaSet the tool read, although there was none for want of the profile key controllers.
	ReadInVain []string `json:"readInVain,omitempty"`
	// Unexercised tells what the tool's own RBAC or webhook rules allow that no fixture drew out.
	Unexercised []string `json:"unexercised,omitempty"`
	// UncheckedFields are in the schema of a server that is newer than the catalogue, and have no check yet.
	UncheckedFields []string `json:"uncheckedFields,omitempty"`
	// Notes tell of what the tool added outside owns, and the like. After its first line, a note may have lines to paste.
	Notes []string `json:"notes,omitempty"`
	// ToolLog and LastRequests show what a tool did when it did not do its job.
	ToolLog      string   `json:"toolLog,omitempty"`
	LastRequests []string `json:"lastRequests,omitempty"`
	// Shard is set in a merged report.
	Shard *Shard `json:"shard,omitempty"`
}

// Shard keeps what may differ between the runs that a merged report joins.
type Shard struct {
	SuiteDigest string     `json:"suiteDigest"`
	Command     []string   `json:"command"`
	Artifacts   []Artifact `json:"artifacts,omitempty"`
}
