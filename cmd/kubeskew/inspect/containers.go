package inspect

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/images"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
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
func containersIn(spec any) (found []container) {
	fieldpath.Walk(fieldpath.Match{Path: fieldpath.Fields("spec"), Value: spec}, fieldpath.NoKeys, func(place fieldpath.Match) bool {
		if name := place.Path[len(place.Path)-1].Name; name != "containers" && name != "initContainers" {
			return true
		}
		for _, fields := range itemsOf(place.Value) {
			if image, _ := fields["image"].(string); image != "" {
				found = append(found, newContainer(image, fields))
			}
		}
		return false
	})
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
