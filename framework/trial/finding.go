package trial

import (
	"fmt"

	"github.com/kubeskew/kubeskew/framework/result"
)

// A Finding is an answer other than a pass.
type Finding struct {
	Outcome   result.Outcome
	Reason    result.Reason
	Message   string
	Paths     []string
	Mechanism string
	Diagnosis *result.Diagnosis
}

// Error lets a step of an exercise end with a finding.
func (f *Finding) Error() string { return f.Message }

func inconclusive(reason result.Reason, format string, args ...any) *Finding {
	return &Finding{Outcome: result.Inconclusive, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func notApplicable(reason result.Reason, format string, args ...any) *Finding {
	return &Finding{Outcome: result.NotApplicable, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Declined is the finding for a check that the profile lists as unsupported.
func Declined(reason string) *Finding {
	return notApplicable(result.Excluded, "the profile declines this: %s", reason)
}
