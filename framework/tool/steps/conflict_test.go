package steps_test

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubeskew/kubeskew/framework/tool/steps"
)

func TestAWriteOutlastsABurstOfStatusUpdates(t *testing.T) {
	conflicts := 12
	err := steps.RetryOnConflict(func() error {
		if conflicts--; conflicts < 0 {
			return nil
		}
		return apierrors.NewConflict(schema.GroupResource{Resource: "rollouts"}, "web", errors.New("the object has been modified"))
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
}
