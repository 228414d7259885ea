package profile

import "slices"

// What follows from a profile's type, before there is a cluster. The rest is in package driver.

// TriesOptOut says that the tool is also shown fixtures that have not opted in. Only
// webhooks and filters are, since they see every object.
func (p *Profile) TriesOptOut(s Scenario) bool {
	return (p.Type == Webhook || p.Type == Filter) && len(s.OptIn)+len(s.Set)+len(s.OptOut) > 0
}

// OperationsOf lists the operations that a webhook or an operator is tried on in a scenario.
// Other tools have one, named "".
func (p *Profile) OperationsOf(s Scenario) []string {
	switch p.Type {
	case Webhook:
		return p.Webhook.Admits()
	case Operator:
		return slices.DeleteFunc([]string{"CREATE", "UPDATE"}, func(one string) bool { return s.Operations != nil && !slices.Contains(s.Operations, one) })
	}
	return []string{""}
}

// AdmissionOperations lists those that a webhook is tried on. It is nil for any other type of tool.
func (p *Profile) AdmissionOperations() []string {
	if p.Type != Webhook {
		return nil
	}
	return p.Webhook.Admits()
}

// TakesParts says that the tool is given parts of a fixture in a resource, and nothing else of it.
func (p *Profile) TakesParts() bool { return p.Type == Operator }

// CanBeShownFutureFields is false for a deployer: it may rightly refuse a manifest with a field that its server lacks.
func (p *Profile) CanBeShownFutureFields() bool { return p.Type != Deployer }

// RunsOnManifests says that the command is run for each input, and exits.
func (p *Profile) RunsOnManifests() bool { return p.Type == Filter || p.Type == Deployer }

// MeetsStatus says that the tool is given the fixture as the cluster has it, and not a manifest or a part.
func (p *Profile) MeetsStatus() bool { return p.Type == Controller || p.Type == Webhook }

// ReadsCluster says that the tool reads objects from a cluster, as all but a filter do.
func (p *Profile) ReadsCluster() bool { return p.Type != Filter }

// MayServeWebhooks says that the API server may have to call the tool's command.
func (p *Profile) MayServeWebhooks() bool {
	return p.Type == Webhook || p.Webhook != nil || len(p.Setup) > 0 && Mentions(*p, "port")
}
