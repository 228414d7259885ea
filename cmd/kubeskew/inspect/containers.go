package inspect

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/images"
)

// A container is what a manifest says of how an image is started.
type container struct {
	Name, Image string
	images.Container
}

// containersOf also finds the image that a custom resource names for its main container, as a Prometheus does.
func containersOf(object *unstructured.Unstructured) []container {
	found := containersIn(object.Object["spec"])
	if image, _, _ := unstructured.NestedString(object.Object, "spec", "image"); imageLike.MatchString(image) {
		found = append(found, container{Name: "spec.image", Image: image})
	}
	return found
}

// containersIn finds container lists at any depth, so in custom resources too.
func containersIn(value any) (found []container) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, containersIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key != "containers" && key != "initContainers" {
				found = append(found, containersIn(value[key])...)
				continue
			}
			for _, fields := range itemsOf(value[key]) {
				if image, _ := fields["image"].(string); image != "" {
					found = append(found, newContainer(image, fields))
				}
			}
		}
	}
	return found
}

func newContainer(image string, fields map[string]any) container {
	c := container{Image: image}
	c.Name, _ = fields["name"].(string)
	c.WorkingDir, _ = fields["workingDir"].(string)
	c.Command, c.Args = words(fields["command"]), words(fields["args"])
	for _, variable := range itemsOf(fields["env"]) {
		if variable["name"] == "PATH" {
			c.Path, _ = variable["value"].(string)
		}
	}
	return c
}

func itemsOf(list any) (objects []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			objects = append(objects, fields)
		}
	}
	return objects
}

// words also takes a number that was left unquoted, and a lone word for a list.
func words(value any) (texts []string) {
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}
