package report

import "github.com/kubeskew/kubeskew/framework/result"

// A cause is what the results of one finding share.
type cause struct {
	status status
	// class is the reason, mapped through classes.
	class             result.Reason
	mechanism, remedy string
	// future says that the damage is to the field that stands for those of a later Kubernetes.
	future bool
	// check keeps findings apart where neither a field nor a mechanism shows that they are the same fault.
	check string
	whose result.Party
}

// classes groups the reasons that one fault can cause: the same write may lose one field,
// and be refused for lack of another.
var classes = map[result.Reason]result.Reason{
	result.Lost: result.Lost, result.Changed: result.Lost, result.Rejected: result.Lost, result.Dropped: result.Lost,
	result.Blocked: result.Blocked, result.Crashed: result.Blocked,
}

func causeOf(r *result.Result) cause {
	c := cause{status: statusOf(r), class: r.Reason, whose: r.Whose}
	if !r.Damaged() {
		return c
	}
	c.mechanism, c.future = r.Mechanism, result.SuiteOf(r.Check) == result.FutureSuite
	if r.Diagnosis != nil {
		c.remedy = r.Diagnosis.Remedy
	}
	if class, has := classes[r.Reason]; has && c.explained() {
		c.class = class
	}
	if !c.explained() && !c.future && !result.IsOfTodaysFields(r.Check) {
		c.check = r.Check
	}
	return c
}

// isSameFault says that two causes differ at most in their status, or in that c has no remedy.
func (c cause) isSameFault(other cause) bool {
	c.status = other.status
	if c.explained() && c.remedy == "" {
		c.remedy = other.remedy
	}
	return c == other
}

func (c cause) explained() bool { return c.mechanism != "" && c.mechanism != "unknown" }
