package record

import (
	"regexp"

	"github.com/kubeskew/kubeskew/framework/record/complaint"
)

// quotesStderr splits the error of a program that ran and failed: its name and how it ended, then what it printed.
var quotesStderr = regexp.MustCompile(`(?s)^(.*?(?:exit status \d+|signal: [a-z ]+): |[^:]*: [^:]*: )(.+)`)

// RemoveLogs takes out all that the tool printed, except the phrases on which a verdict can rest.
// It returns the texts that it took out.
func (r *Recording) RemoveLogs() (removed []string) {
	reduce := func(log string) string {
		if log != "" {
			removed = append(removed, log)
		}
		return complaint.Phrases(log)
	}
	reduceError := func(failure *Failure) {
		if !failure.Exited && !failure.TimedOut {
			return
		}
		if parts := quotesStderr.FindStringSubmatch(failure.Error); parts != nil {
			failure.Error = parts[1] + reduce(parts[2])
		}
	}
	for _, event := range r.Events {
		switch {
		case event.Tool != nil:
			event.Tool.Log = reduce(event.Tool.Log)
		case event.Complaint != nil:
			event.Complaint.Line = reduce(event.Complaint.Line)
		case event.Step != nil:
			reduceError(&event.Step.Failure)
		case event.Output != nil:
			reduceError(&event.Output.Failure)
		}
	}
	return removed
}
