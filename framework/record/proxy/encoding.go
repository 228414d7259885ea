package proxy

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/framework/record"
)

var protobufCodec = func() *protobuf.Serializer {
	kinds := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(kinds))
	utilruntime.Must(apiextensions.AddToScheme(kinds))
	return protobuf.NewSerializer(kinds, kinds)
}()

func mediaType(header http.Header) string {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media
}

// BodyAsJSON is a request's body in JSON, or nil if it cannot be read.
func BodyAsJSON(header http.Header, body []byte) []byte { return asJSON(mediaType(header), body) }

// asJSON gives nil for a body that it cannot read. Protobuf has no field
// names, so it goes through our own structs, and loses what they lack.
func asJSON(media string, body []byte) []byte {
	var converted []byte
	switch {
	case media == runtime.ContentTypeProtobuf:
		if object, kind, err := protobufCodec.Decode(body, nil, nil); err == nil {
			object.GetObjectKind().SetGroupVersionKind(*kind)
			converted, _ = json.Marshal(object)
		}
	case json.Valid(body):
		converted = body
	case strings.HasSuffix(media, "yaml"):
		converted, _ = yaml.YAMLToJSON(body)
	}
	return converted
}

// storedMeta reads the metadata of a write's answer, whatever its kind.
func storedMeta(media string, body []byte) record.Meta {
	if media != runtime.ContentTypeProtobuf {
		return record.MetaOf(asJSON(media, body))
	}
	// Every object has its metadata as field 1, and other fields are skipped.
	var envelope runtime.Unknown
	var partial metav1.PartialObjectMetadata
	if _, _, err := protobufCodec.Decode(body, nil, &envelope); err != nil || partial.Unmarshal(envelope.Raw) != nil {
		return record.Meta{}
	}
	return record.Meta{Name: partial.Name, ResourceVersion: partial.ResourceVersion}
}

// statusOf makes a Status of any answer to a failed request, plain text included.
func statusOf(code int, media string, body []byte) *metav1.Status {
	var status metav1.Status
	if json.Unmarshal(asJSON(media, body), &status) == nil && status.Kind == "Status" {
		return &status
	}
	const maxText = 1 << 10
	return failure(code, string(bytes.TrimSpace(body[:min(len(body), maxText)])))
}

var reasons = map[int]metav1.StatusReason{
	http.StatusUnauthorized:          metav1.StatusReasonUnauthorized,
	http.StatusForbidden:             metav1.StatusReasonForbidden,
	http.StatusNotFound:              metav1.StatusReasonNotFound,
	http.StatusRequestEntityTooLarge: metav1.StatusReasonRequestEntityTooLarge,
	http.StatusTooManyRequests:       metav1.StatusReasonTooManyRequests,
}

func failure(code int, message string) *metav1.Status {
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Code:     int32(code),
		Reason:   reasons[code],
		Message:  message,
	}
}

func writeStatus(w http.ResponseWriter, status *metav1.Status) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}
