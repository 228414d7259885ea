package timeline

import (
	"regexp"
	"slices"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/result"
)

// An operator without a webhook cannot deny an object. It leaves the object alone, and says why in its status.

// validationError is how Kubernetes' validation code names a field, in a server and in a tool that imports it.
var validationError = regexp.MustCompile(`[\w\]]: (Invalid value|Required value|Unsupported value|Duplicate value|Forbidden|Too many|Too long)\b`)

// statedRefusal finds the write that left the status calling the fixture invalid, if the control's status never did.
func (f *fixtureLog) statedRefusal() (sent request, message string) {
	control := f.log.controls[f.Family]
	if control == nil || control == f || slices.ContainsFunc(control.self.requests, callsItInvalid) {
		return sent, ""
	}
	for _, sent := range slices.Backward(f.self.requests) {
		// A patch that leaves the message out leaves it standing.
		replacesStatus := sent.Subresource == "status" && sent.Verb == "update" && sent.Succeeded()
		if f.phaseAt(sent.at) == 0 && (replacesStatus || callsItInvalid(sent)) {
			return sent, validationErrorIn(sent)
		}
	}
	return sent, ""
}

func callsItInvalid(sent request) bool { return validationErrorIn(sent) != "" }

func validationErrorIn(sent request) string {
	if sent.Subresource != "status" || !sent.Succeeded() || !validationError.Match(sent.Body) {
		return ""
	}
	for _, leaf := range fieldpath.Leaves(fieldpath.Match{Value: sent.Body.Object()["status"]}, fieldpath.NoKeys) {
		if text, _ := leaf.Value.(string); validationError.MatchString(text) {
			return text
		}
	}
	return ""
}

// refusalWrite is that refusal as a denial, or nil. It is none if the tool did its job after all, or only repeats the server's words.
func (f *fixtureLog) refusalWrite(fixture *Fixture) *Write {
	wasRejected := slices.ContainsFunc(fixture.Writes, func(write *Write) bool { return write.Rejection != nil })
	if fixture.Acted || fixture.Optional || wasRejected {
		return nil
	}
	sent, message := f.statedRefusal()
	if message == "" {
		return nil
	}
	return &Write{
		Actor: Tool, Channel: StatusMessage, Target: fixture.Self, Position: sent.at, Situation: f.firstSituation(),
		Rejection: &Rejection{Reason: result.Blocked, Denied: true, Message: message},
		changes:   func() []Change { return nil },
	}
}
