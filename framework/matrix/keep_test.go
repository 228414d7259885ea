package matrix

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/profile"
)

func TestOnlyAToolThatStaysUpIsStartedOnAKeptCluster(t *testing.T) {
	for toolType, want := range map[profile.Type]bool{profile.Controller: true, profile.Filter: false, profile.Deployer: false} {
		var kept Kept
		kept.job.Profile = &profile.Loaded{Profile: profile.Profile{Type: toolType, Command: []string{"tool"}}}
		if kept.NeedsTool() != want {
			t.Errorf("a %s is started again: %t", toolType, !want)
		}
	}
}
