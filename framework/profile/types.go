package profile

// What follows from a profile's type, before there is a cluster. The rest is in package driver.

// TriesOptOut says that the tool is also shown fixtures that have not opted in, which takes one that sees every object.
func (p *Profile) TriesOptOut(s Scenario) bool {
	return (p.Type == Webhook || p.Type == Filter) && len(s.OptIn)+len(s.Set)+len(s.OptOut) > 0
}

// Operations lists those that the tool is tried on; a controller or a filter has one, unnamed.
func (p *Profile) Operations() []string {
	switch p.Type {
	case Webhook:
		return p.Webhook.Admits()
	case Operator:
		return []string{"CREATE", "UPDATE"}
	}
	return []string{""}
}

// AdmissionOperations lists those that a webhook is tried on. It is nil for any other type of tool.
func (p *Profile) AdmissionOperations() []string {
	if p.Type != Webhook {
		return nil
	}
	return p.Operations()
}

// TakesOnlyPods says that the tool is given a fixture's pod, and nothing else of it.
func (p *Profile) TakesOnlyPods() bool { return p.Type == Operator }

// MeetsStatus says that the tool is given the fixture as the cluster has it, and not a manifest or a part.
func (p *Profile) MeetsStatus() bool { return p.Type == Controller || p.Type == Webhook }

// ReadsCluster says that the tool is given something that has a status.
func (p *Profile) ReadsCluster() bool { return p.Type != Filter }

// MayServeWebhooks says that the API server may have to call the tool's command.
func (p *Profile) MayServeWebhooks() bool {
	return p.Type == Webhook || p.Webhook != nil || len(p.Setup) > 0 && Mentions(*p, "port")
}
