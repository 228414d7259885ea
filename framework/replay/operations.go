package replay

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// An Operation is one step of a JSON patch. Its path has [*] for every index.
type Operation struct {
	Op   string
	Path fieldpath.Path
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// Operations reads a JSON patch. One that cannot be read has none.
func Operations(patch []byte) []Operation {
	var steps []struct{ Op, Path string }
	if json.Unmarshal(patch, &steps) != nil {
		return nil
	}
	operations := make([]Operation, len(steps))
	for i, step := range steps {
		operations[i].Op = step.Op
		for _, token := range strings.Split(step.Path, "/")[1:] {
			next := fieldpath.Field(unescapePointer.Replace(token))
			if _, err := strconv.Atoi(token); err == nil || token == "-" {
				next = fieldpath.Step{Kind: fieldpath.AnyStep}
			}
			operations[i].Path = append(operations[i].Path, next)
		}
	}
	return operations
}
