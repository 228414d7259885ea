package relay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/record/plant"
)

// A call is one AdmissionReview and its answer. Versions v1 and v1beta1 have
// the same fields, and their objects stay raw.
type call struct {
	record.Admission
	review admissionv1.AdmissionReview
	// question is the review as the tool gets it.
	question []byte
	planted  bool
}

func newCall(target route, body []byte, planter *plant.Planter) (*call, error) {
	c := &call{question: body}
	if err := json.Unmarshal(body, &c.review); err != nil {
		return nil, err
	}
	request := c.review.Request
	if request == nil {
		return nil, errors.New("the review has no request")
	}
	if planter != nil {
		object, old := planter.IntoJSON(request.Object.Raw), planter.IntoJSON(request.OldObject.Raw)
		if c.planted = !bytes.Equal(object, request.Object.Raw) || !bytes.Equal(old, request.OldObject.Raw); c.planted {
			request.Object.Raw, request.OldObject.Raw = object, old
			var err error
			if c.question, err = json.Marshal(c.review); err != nil {
				return nil, err
			}
		}
	}
	c.Admission = record.Admission{
		Webhook:     target.webhook,
		Validating:  target.validating,
		Operation:   string(request.Operation),
		Resource:    schema.GroupVersionResource(request.Resource),
		Subresource: request.SubResource,
		Namespace:   request.Namespace,
		Name:        request.Name,
		DryRun:      request.DryRun != nil && *request.DryRun,
		Object:      request.Object.Raw,
	}
	if c.Name == "" {
		c.Name = record.MetaOf(c.Object).Name
	}
	return c, nil
}

// take records the tool's answer, and returns the one for the server.
func (c *call) take(given answer) answer {
	review, err := c.verify(given)
	if err != nil {
		c.Error = err.Error()
		return given
	}
	response := review.Response
	if c.Allowed = response.Allowed; !c.Allowed {
		if response.Result != nil {
			c.Message = cmp.Or(response.Result.Message, string(response.Result.Reason))
		}
		return given
	}
	if !c.Validating {
		c.Patch = response.Patch
	}
	if c.planted && len(c.Patch) > 0 {
		response.Patch, review.Request = plant.StripJSONPatch(c.Patch), nil
		given.body, given.err = json.Marshal(review)
	}
	return given
}

// verify refuses the answers that the API server refuses.
func (c *call) verify(given answer) (*admissionv1.AdmissionReview, error) {
	const maxQuoted = 300
	if given.err != nil {
		return nil, given.err
	}
	if given.code < http.StatusOK || given.code > http.StatusPartialContent {
		return nil, fmt.Errorf("the webhook answered %d: %.*s", given.code, maxQuoted, bytes.TrimSpace(given.body))
	}
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(given.body, &review); err != nil {
		return nil, fmt.Errorf("the webhook's answer is no AdmissionReview: %w", err)
	}
	// With v1beta1, the server lets an answer leave out its version, UID and patch type.
	strict := c.review.APIVersion == admissionv1.SchemeGroupVersion.String()
	response := review.Response
	switch {
	case review.APIVersion != c.review.APIVersion && (strict || review.APIVersion != ""):
		return nil, fmt.Errorf("the webhook was asked in %s and answered in %q; check its review versions", c.review.APIVersion, review.APIVersion)
	case review.Kind != c.review.Kind && (strict || review.Kind != ""):
		return nil, fmt.Errorf("the webhook's answer is of kind %q", review.Kind)
	case response == nil:
		return nil, errors.New("the webhook's answer has no response")
	case strict && response.UID != c.review.Request.UID:
		return nil, errors.New("the webhook's answer lacks the request's uid")
	case strict && c.Validating && (len(response.Patch) > 0 || response.PatchType != nil):
		return nil, errors.New("a validating webhook answered with a patch")
	case strict && (len(response.Patch) > 0) != (response.PatchType != nil):
		return nil, errors.New("the webhook's answer must have both patch and patchType, or neither")
	case c.Validating || !response.Allowed || len(response.Patch) == 0:
		return &review, nil
	case strict && *response.PatchType != admissionv1.PatchTypeJSONPatch:
		return nil, fmt.Errorf("the webhook's patch is of type %q", *response.PatchType)
	}
	// Only the shape is checked: servers differ on which operations they take.
	var operations jsonpatch.Patch
	if err := json.Unmarshal(response.Patch, &operations); err != nil {
		return nil, fmt.Errorf("the webhook's patch is no JSON patch: %w", err)
	}
	return &review, nil
}
