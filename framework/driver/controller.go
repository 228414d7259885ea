package driver

import "context"

// A controller finds the fixture in the cluster, by a watch or because a trigger names it.
type controller struct{}

func (controller) wrap(*Fixture) error { return nil }

func (controller) locate(*Fixture) error { return nil }

func (controller) present(ctx context.Context, f *Fixture) error {
	if len(f.scenario.running.tool.Webhooks) == 0 {
		return f.storeWithoutTool(ctx, forReal)
	}
	return f.createThroughTool(ctx)
}

func (controller) answersAtOnce(f *Fixture) bool { return f.scenario.running.tool.OneShot() }

func (controller) describe(*Fixture, *reproducer) error { return nil }
