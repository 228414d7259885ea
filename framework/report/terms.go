package report

// labelMeanings explain, in the page, the labels that are kubeskew's own words.
var labelMeanings = map[string]string{
	"claimed":     "The versions that the profile says the tool supports.",
	"never seen":  "Code that no test object reached.",
	"situations":  "Points in an object's life at which the tool met it.",
	"watch":       "How long the tool had for a late write, such as one from a requeue.",
	"owns":        "What the profile lets the tool change. A change there is its job, not damage.",
	"unsupported": "What the profile says the tool declines on purpose. It is not tested.",
	"variants":    "Other ways of running the tool that the profile lists.",
	"cases":       "Whether the object was created or updated, and whether it had opted out of the tool.",
	"example":     "The one result from which the details below come.",
	"catalogue":   "The list of fields and checks that this kubeskew has.",
}

// mechanismMeanings say what a tool does when it breaks in each way.
var mechanismMeanings = map[string]string{
	"typed-put":            "The tool sends the whole object back without the field, most often because it decoded it into old structs.",
	"status-put":           "The tool sends a whole status back from old structs.",
	"patch-schema":         "The tool works out an upgrade's patch from its own structs, and fails on a field that they lack.",
	"webhook-typed-diff":   "The webhook compares the raw object with its typed copy, so its patch removes what the copy lacks.",
	"list-replace":         "The tool replaces a whole list with one that it built from old structs.",
	"misplaced":            "The tool inserts a container by rewriting those after it, so a new field ends up on the wrong one.",
	"copy-to-child":        "The tool builds another object from a typed copy of this one.",
	"stale-copy":           "The tool puts back, or leaves in a copy, a value that the owner has changed or removed.",
	"stuck-finalizer":      "The tool never removes its finalizer from an object with new fields.",
	"setup-refused":        "The tool needs a CRD or another manifest that this version refuses.",
	"crd-schema":           "The schema of the tool's CRD prunes or refuses the field.",
	"strict-decode":        "The tool refuses a field that it does not know, or crashes on it.",
	"new-field-old-server": "The tool writes a field that this server lacks, or has turned off.",
	"removed-api":          "The tool asks for an API version that is gone, or will be.",
	"write-loop":           "The tool repeats a write that the server does not keep, or never stops changing pods.",
	"surprise-rollout":     "The tool hashes a typed template, so a newer library changes the hash.",
	"meaning-ignored":      "The tool keeps the field, but does not act on it as the profile expects.",
	"unknown":              "The recorded requests do not show how the tool did this.",
}

// Meaning explains the fact's label or its value, if either needs it.
func (f fact) Meaning() string {
	if f.Label == "mechanism" {
		return mechanismMeanings[f.Lines[0]]
	}
	return labelMeanings[f.Label]
}

// IsCommand says that the page offers to copy the fact.
func (f fact) IsCommand() bool { return f.Label == "rerun" }
