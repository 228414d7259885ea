package report

import "github.com/kubeskew/kubeskew/framework/result"

// A cause is what the results of one finding share.
type cause struct {
	status status
	// class is the reason, mapped through classes.
	class             result.Reason
	mechanism, remedy string
	// suite and check keep findings apart where no mechanism shows that they are the same fault.
	suite, check string
	whose        result.Party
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
	c.mechanism = r.Mechanism
	if r.Diagnosis != nil {
		c.remedy = r.Diagnosis.Remedy
	}
	if !c.explained() {
		if c.suite = result.SuiteOf(r.Check); c.suite != result.PreserveSuite && c.suite != result.FutureSuite {
			c.check = r.Check
		}
	} else if class, has := classes[r.Reason]; has {
		c.class = class
	}
	return c
}

func (c cause) explained() bool { return c.mechanism != "" && c.mechanism != "unknown" }
