package profile

import (
	"embed"
	"fmt"
	"slices"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

//go:embed starters/*.yaml
var starters embed.FS

// Starter gives a commented profile of a type, which runs as it is with a stand-in for the tool.
func Starter(toolType string) ([]byte, error) {
	if !slices.Contains(Types(), toolType) {
		return nil, fmt.Errorf("unknown type %q%s", toolType, yamlfile.Suggest(toolType, Types()))
	}
	return starters.ReadFile("starters/" + toolType + ".yaml")
}
