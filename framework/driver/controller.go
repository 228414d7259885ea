package driver

import "context"

// A controller finds the fixture in the cluster, by a watch or because a trigger names it.
type controller struct{}

func (controller) wrap(*Fixture) error { return nil }

func (controller) place(*Fixture) error { return nil }

func (controller) present(ctx context.Context, f *Fixture) error {
	if len(f.tool.running.Webhooks) == 0 {
		return f.storeWithoutTool(ctx, forReal)
	}
	return f.createThroughTool(ctx)
}

func (controller) hasHadItsChance(f *Fixture) bool { return f.tool.running.OneShot() }

func (controller) needsNoName() bool { return false }

func (controller) describe(*Fixture, *Recipe) error { return nil }
