package draft

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/framework/display"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/tool/hooks"
)

// A choice is one way to test the tool.
type choice struct {
	toolType profile.Type
	why      string
	// write adds the keys after the type.
	write func()
}

// choose returns the first way of testing the tool that fits the repository.
func (d *drafter) choose(wanted profile.Type) (*choice, error) {
	ways := []func() *choice{
		d.webhookOfWorkloads,
		func() *choice { return d.operator(slot{part: mainContainer}.worth()) },
		func() *choice { return d.webhook(true) },
		func() *choice { return d.operator(1) },
		d.maker,
		d.controller,
		func() *choice { return d.webhook(false) },
		d.sampledWebhook,
		d.sampledController,
	}
	for _, way := range ways {
		if found := way(); found != nil && (wanted == "" || wanted == found.toolType) {
			return found, nil
		}
	}
	switch wanted {
	case "":
		return nil, errors.New("found no CRD, webhook or role to draft from; name the type, as in `kubeskew init controller`")
	case profile.Operator:
		return nil, errors.New("found no CRD that embeds a part of a pod, a Service or a claim; `kubeskew init operator` writes a profile without --from")
	case profile.Webhook:
		return nil, errors.New("found no webhook configuration for a kind that can be tested; `kubeskew init webhook` writes a profile without --from")
	case profile.Controller:
		return &choice{wanted, "", func() { d.writeController(nil) }}, nil
	}
	return &choice{wanted, "", d.writeCommand}, nil
}

// operator drafts an operator, if some resource has slots whose worth is least or more.
func (d *drafter) operator(least int) *choice {
	candidates := slices.DeleteFunc(slices.Clone(d.resources), func(r resource) bool { return worthOf(r.slots()) < least })
	chosen, found := best(candidates, func(r resource) []int {
		slots := r.slots()
		return append(r.likeness(d.name), worthOf(slots), -len(slots[0].at))
	})
	if !found || d.isHarmless && chosen.slots()[0].part != "fixture.spec" {
		return nil
	}
	embedded := "parts of a pod"
	if first := chosen.slots()[0]; first.part == "fixture.spec" {
		embedded = "the spec of a " + first.kind
	}
	return &choice{profile.Operator, "its " + chosen.Kind + " embeds " + embedded, func() {
		var others []string
		for _, other := range candidates {
			if other.Kind != chosen.Kind {
				others = append(others, other.Kind)
			}
		}
		d.writeOperator(chosen, others)
	}}
}

func (d *drafter) writeOperator(r resource, others []string) {
	p, definition := d.start(profile.Operator, r.definition)
	if applied := d.resource(definition); len(applied.slots()) > 0 {
		r = applied
	}
	slots := r.slots()
	if slots[0].part == "fixture.spec" {
		d.guess("kinds", []string{slots[0].kind}, "that is what the resource embeds")
	}
	if slices.ContainsFunc(slots, func(s slot) bool { return strings.HasPrefix(s.part, mainContainer+".") }) {
		d.comment("Add mainContainer, with the name of the container that gets these parts.")
	}
	why := "the parts that it embeds, and what its schema requires"
	if len(others) > 0 {
		why += "; also try " + strings.Join(display.FirstOf(others, 3), ", ")
	}
	d.guess("resource", r.with(slots), why)
	if rest := r.partsBeside(slots); len(rest) > 0 {
		d.comment("It has more parts, for variants of their own: " + strings.Join(display.FirstOf(rest, 6), ", ") + ".")
	}

	// Pods come last, since an operator of any workload may have to make or delete one.
	made := d.mayWrite("create")
	child, _ := best([]string{"StatefulSet", "Deployment", "DaemonSet", "ReplicaSet", "CronJob", "Job", "Pod"}, func(kind string) []int {
		return []int{
			one(kind == slots[0].kind && (slices.Contains(made, kind) || len(made) == 0)),
			one(slices.Contains(p.ownedBy[r.Kind], kind)), one(p.owned[kind]), one(slices.Contains(made, kind)),
			one(kind == "Deployment" && len(made)+len(p.owned) == 0),
		}
	})
	if why = "no role says what it makes"; len(made) > 0 {
		why = "its roles may create " + strings.Join(made, ", ")
	}
	if slots[0].part == "fixture.spec" {
		child, why = slots[0].kind, "the same"
	}
	d.guess("children", []any{map[string]string{"kind": child}}, why)
	d.needsControllers()
}

func (d *drafter) needsControllers() {
	d.guess("controllers", true, "an operator may go on only once its pods are ready")
}

// webhookOfWorkloads is for a tool that mutates its users' Deployments, Jobs and the like. If one of its resources
// embeds a pod, that is then made from the workload, and not the workload from it. An operator mutates only Pods.
func (d *drafter) webhookOfWorkloads() *choice {
	mutating := slices.DeleteFunc(webhooksIn(d.objects(hooks.IsConfiguration)), func(w webhookEntry) bool { return !w.mutates() })
	if !slices.ContainsFunc(kindsNamedBy(mutating...), func(kind string) bool { return kind != "Pod" && isWorkloadKind(kind) }) {
		return nil
	}
	return d.webhook(true)
}

func (d *drafter) webhook(mutating bool) *choice {
	hook, found := best(webhooksIn(d.objects(hooks.IsConfiguration)), func(w webhookEntry) []int {
		if w.mutates() != mutating || len(kindsAdmittedBy(w)) == 0 {
			return nil
		}
		kind, _ := fixtures.KindNamed(kindsAdmittedBy(w)[0])
		return []int{one(kind.HasPod)}
	})
	if !found {
		return nil
	}
	// A tool often has one webhook for each kind.
	all := webhooksIn([]object{hook.configuration})
	kinds := kindsNamedBy(all...)
	called := slices.DeleteFunc(all, func(w webhookEntry) bool {
		return !slices.ContainsFunc(kindsAdmittedBy(w), func(kind string) bool { return slices.Contains(kinds, kind) })
	})
	return &choice{profile.Webhook, "it has a " + hook.configuration.GetKind() + " for " + kinds[0], func() {
		p := d.startWebhook(called)
		d.guess("kinds", kinds, "from the webhook's rules")
		d.optIn(p, labelsFor("objectSelector", called...), mutating)
	}}
}

// startWebhook is for webhooks of one configuration.
func (d *drafter) startWebhook(called []webhookEntry, more ...any) program {
	if labels := labelsFor("namespaceSelector", called...); len(labels) > 0 {
		more = append(more, profile.Object{"object": profile.Object{
			"apiVersion": "v1", "kind": "Namespace", "metadata": profile.Object{"name": "${namespace}", "labels": labels},
		}})
	}
	p, _ := d.start(profile.Webhook, called[0].configuration, more...)
	return p
}

// optIn takes the labels of a selector or, for a tool that changes objects, an annotation from its source.
func (d *drafter) optIn(p program, labels profile.Object, changes bool) {
	key, hasKey := p.optInKey()
	switch {
	case len(labels) > 0:
		d.guess("optIn", profile.Object{"metadata": profile.Object{"labels": labels}}, "from the webhook's objectSelector")
	case hasKey && changes:
		d.guess("optIn", profile.Object{"metadata": profile.Object{"annotations": profile.Object{key: "true"}}}, "its source has this key")
	case changes:
		d.comment("If it acts only on objects with some label or annotation, put that under optIn.")
	}
}

// maker is for an operator whose resource embeds no part of a pod. New fields reach its child only when others add them,
// and are at risk only when it then updates the child. So the resource must have a size to change.
func (d *drafter) maker() *choice {
	owned := d.code.program(d.name, false).owned
	children := slices.DeleteFunc(d.mayWrite("create"), func(kind string) bool { return !owned[kind] || !isWorkloadKind(kind) })
	r, samples, found := d.sampled(func(r resource) bool {
		target, _ := r.target()
		return target == nil && r.scalingStep() != nil
	})
	if !found || len(children) == 0 {
		return nil
	}
	return &choice{profile.Controller, "its " + r.Kind + " embeds no part of a pod, but it makes a " + children[0], func() {
		d.start(profile.Controller, r.definition)
		d.writeSamples(r, samples)
		d.guess("trigger", []any{r.scalingStep()}, "it must update its child, or nothing is tested; this needs kubectl")
		d.guess("children", []any{profile.Object{"kind": children[0], "takes": []any{}}}, "its controller owns this kind")
		d.needsControllers()
	}}
}

func (d *drafter) controller() *choice {
	kinds := d.mayWrite("update", "patch")
	if len(kinds) == 0 {
		kinds = d.mayWriteTo("status", "update", "patch")
	}
	if len(kinds) == 0 {
		return nil
	}
	return &choice{profile.Controller, "its roles may update " + kinds[0], func() { d.writeController(kinds) }}
}

func (d *drafter) writeController(kinds []string) {
	r, hasResource := best(d.resources, func(r resource) []int {
		target, _ := r.target()
		return append([]int{len(target)}, r.likeness(d.name)...)
	})
	p, definition := d.start(profile.Controller, r.definition)
	if hasResource {
		r = d.resource(definition)
	}
	target, named := r.target()
	if both := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !slices.Contains(named, kind) }); len(both) > 0 {
		kinds = both
	}
	if len(kinds) > 0 {
		d.guess("kinds", kinds, "its roles may update these")
	}
	if target == nil {
		d.comment("If creating a fixture does not make it act, add steps under given and trigger.")
		d.optIn(p, nil, true)
		return
	}
	d.guess("trigger", []any{profile.Object{"apply": r.with(target)}}, "a "+r.Kind+" names the workload to act on")
	d.comment("If it makes copies of the workload, list them under children.")
}

// sampled picks a resource of which the repository has a file of samples.
func (d *drafter) sampled(wanted func(resource) bool) (resource, source, bool) {
	samplesOf := func(r resource) (source, bool) {
		return best(d.sources, func(s source) []int {
			if s.form != file || len(s.objects) == 0 || slices.ContainsFunc(s.objects, func(o object) bool { return o.GroupVersionKind() != r.GroupVersionKind }) {
				return nil
			}
			return []int{one(strings.Contains(s.path, "sample")), -len(s.path)}
		})
	}
	r, found := best(d.resources, func(r resource) []int {
		if _, has := samplesOf(r); !has || !wanted(r) {
			return nil
		}
		return r.likeness(d.name)
	})
	samples, _ := samplesOf(r)
	return r, samples, found
}

func (d *drafter) writeSamples(r resource, samples source) {
	kind := r.Kind
	if _, isTaken := fixtures.KindNamed(kind); isTaken {
		kind = r.GroupKind().String()
	}
	d.guess("kinds", []string{kind}, "it acts on this resource")
	d.guess("samples", []string{d.relative(samples.path)}, "objects of that kind")
}

func (d *drafter) sampledWebhook() *choice {
	all := webhooksIn(d.objects(hooks.IsConfiguration))
	hookFor := func(r resource) (webhookEntry, bool) {
		return best(all, func(w webhookEntry) []int {
			if !w.admits(r) {
				return nil
			}
			return []int{one(w.mutates())}
		})
	}
	r, samples, found := d.sampled(func(r resource) bool { _, has := hookFor(r); return has })
	if !found {
		return nil
	}
	hook, _ := hookFor(r)
	return &choice{profile.Webhook, "it has a " + hook.configuration.GetKind() + " for " + r.Kind, func() {
		var more []any
		hooksFrom, _ := d.sourceOf(hook.configuration, true)
		if !slices.ContainsFunc(hooksFrom.objects, func(o object) bool { return o.GetName() == r.definition.GetName() }) {
			crdFrom, _ := d.sourceOf(r.definition, false)
			more = append(more, d.relative(crdFrom.path))
		}
		p := d.startWebhook([]webhookEntry{hook}, more...)
		d.writeSamples(r, samples)
		d.optIn(p, labelsFor("objectSelector", hook), hook.mutates())
	}}
}

func (d *drafter) sampledController() *choice {
	r, samples, found := d.sampled(func(resource) bool { return true })
	if !found {
		return nil
	}
	return &choice{profile.Controller, "it defines " + r.Kind + ", which embeds no part of a pod", func() {
		d.start(profile.Controller, r.definition)
		d.writeSamples(r, samples)
	}}
}

// writeCommand is for a tool that is given manifests, of which a repository tells little.
func (d *drafter) writeCommand() {
	d.binary(d.code.program(d.name, false))
	d.guess("command", []string{"${binary}", "${input}"}, "add the arguments that make it read the manifests in ${input}")
}
