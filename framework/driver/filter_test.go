package driver

import (
	"context"
	"fmt"
	"net/url"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

func TestAnAddedDocumentIsJudgedOnlyIfTheServerAnswered(t *testing.T) {
	g := NewWithT(t)
	reset := &url.Error{Op: "Post", Err: syscall.ECONNRESET}
	for _, err := range []error{reset, fmt.Errorf("discovery: %w", reset), context.DeadlineExceeded, apierrors.NewTimeoutError("slow", 1), apierrors.NewTooManyRequests("busy", 1)} {
		g.Expect(isUnanswered(err)).To(BeTrue(), "%v", err)
	}
	for _, err := range []error{nil, &meta.NoKindMatchError{}, apierrors.NewBadRequest("unknown field")} {
		g.Expect(isUnanswered(err)).To(BeFalse(), "%v", err)
	}
}
