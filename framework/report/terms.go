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

// Meaning explains the fact's label, if that needs it.
func (f fact) Meaning() string { return labelMeanings[f.Label] }

// IsCommand says that the page offers to copy the fact.
func (f fact) IsCommand() bool { return f.Label == "rerun" }
