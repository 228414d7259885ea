package main

import (
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// leftOut says why no check sets a field. A pattern is a glob over "Kind path", and the first match wins.
var leftOut = []struct{ pattern, reason string }{
	{"pod.spec.ephemeralContainers*", "servers refuse it in every template and new Pod; only a subresource adds it"},
	{"pod.spec.*.readinessProbe.terminationGracePeriodSeconds", "servers refuse it in a readiness probe"},
	{"pod.spec.*.vsphereVolume.storagePolicyName", "a pod that has it crashes kube-controller-manager"},
	{"pod.spec.resources.claims*", "servers refuse it at the level of the pod"},
	{"pod.spec.*.volumeClaimTemplate.metadata.*", "servers allow only labels and annotations there"},
	{"*spec.resources.claims*", "a volume claim had it by accident, from sharing its type with containers; it means nothing"},
	{"StatefulSet spec.volumeClaimTemplates[*].status*", "the status of a template, which means nothing"},
	{"StatefulSet spec.volumeClaimTemplates[*].metadata.*", "system metadata of a template, which means nothing"},
	{"CronJob spec.jobTemplate.metadata.*", "system metadata of a template, which means nothing"},
	{"*Job *.selector*", "the server manages a Job's selector"},
	{"*Job *.manualSelector", "the server manages a Job's selector"},
	{"Service *odePort", "two fixtures with one node port would clash"},
	{"Pod status.ephemeralContainerStatuses*", "no fixture can have an ephemeral container"},
	{"Pod status.resources.claims*", "servers refuse claims at the level of the pod, so no kubelet reports any"},
	{"* spec.podCIDR*", "a range outside the cluster's keeps kube-controller-manager from starting, and network plug-ins route to it"},
	{"* spec.configSource*", "dynamic kubelet configuration was withdrawn, and servers drop it as they ship"},
	{"* spec.metrics[*].*.target.*", "it means nothing for this type of metric"},
	{"* status.currentMetrics[*].containerResource.current.value", "it means nothing for this type of metric"},
	{"* spec.defaultBackend.service.port.name", "it excludes the port's number, and a path's backend has it"},
}

func whyLeftOut(field catalogue.Field) string {
	for _, rule := range leftOut {
		if fieldpath.Glob(rule.pattern, fieldKey{field.Kind, field.Path}.String()) {
			return rule.reason
		}
	}
	if field.InStatus() && field.Libraries == (catalogue.Libraries{}) {
		return "every library knows it, and the status of a healthy object need not have it"
	}
	return ""
}
