package driver

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func (s *Scenario) enrolDebugged(family *family) []*Fixture {
	if s.isPod(family) {
		s.canArise(result.Debugged)
		family.debugged = s.enrol(family, record.Fixture{Situation: result.Debugged}, plain)
	}
	return family.debugged
}

// Debug gives a Pod an ephemeral container that has new fields, and then a second one, as kubectl debug does.
func (s *Scenario) Debug() {
	pods := those(s.gather(func(family *family) []*Fixture { return family.debugged }), (*Fixture).isThere)
	s.do(pods, func(f *Fixture, ctx context.Context) error {
		f.enter(result.Debugged)
		for number := 1; number <= 2; number++ {
			if err := f.addEphemeralContainer(ctx, fmt.Sprint("debugger-", number)); err != nil {
				return err
			}
		}
		return f.editAndTrigger(ctx, nil)
	})
}

func (f *Fixture) addEphemeralContainer(ctx context.Context, name string) error {
	container := fixtures.DebugContainer(name, f.scenario.Server())
	patch := map[string]any{"spec": map[string]any{"ephemeralContainers": []any{container}}}
	return f.step(ctx, record.Stage, func(step *record.Step) error {
		defer f.scenario.takeSlot()()
		step.Asked = record.ToJSON(patch)
		stored, err := f.api().Patch(ctx, f.storedAs, types.StrategicMergePatchType, step.Asked, metav1.PatchOptions{}, "ephemeralcontainers")
		if err == nil {
			f.noteWrite(step, stored)
		}
		return err
	})
}
