// Package crd finds the parts of pods, Services and claims that a
// CustomResourceDefinition embeds, and the fields that its schema lacks in them.
package crd

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Version is one served version of a custom resource.
type Version struct {
	schema.GroupVersionKind
	Plural string
	// Stored says that the server keeps objects in this version.
	Stored        bool
	ClusterScoped bool
	Schema        Schema

	// keepsAll is the switch of v1beta1 that turns pruning off. A dump of an old cluster may have it.
	keepsAll bool
}

// Is says whether an object is a CustomResourceDefinition.
func Is(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
}

// Versions lists those that a CustomResourceDefinition serves. A kustomize patch of one has none.
func Versions(object *unstructured.Unstructured) ([]Version, error) {
	spec := Schema(object.Object).child("spec")
	kind := spec.child("names").text("kind")
	if kind == "" {
		return nil, nil
	}
	if version := object.GroupVersionKind().Version; version != "v1" {
		return nil, fmt.Errorf("it is %s, which no server takes from 1.22 on", object.GetAPIVersion())
	}
	var versions []Version
	items, _ := spec["versions"].([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		entry := Schema(fields)
		if entry["served"] != true {
			continue
		}
		version := Version{
			GroupVersionKind: schema.GroupVersionKind{Group: spec.text("group"), Version: entry.text("name"), Kind: kind},
			Plural:           spec.child("names").text("plural"),
			Stored:           entry["storage"] == true,
			ClusterScoped:    spec["scope"] == "Cluster",
			Schema:           entry.child("schema").child("openAPIV3Schema"),
			keepsAll:         spec["preserveUnknownFields"] == true,
		}
		if version.Schema == nil && !version.keepsAll {
			return nil, fmt.Errorf("its version %q has no schema.openAPIV3Schema", version.Version)
		}
		versions = append(versions, version)
	}
	return versions, nil
}
