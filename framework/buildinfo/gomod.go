package buildinfo

import (
	"fmt"
	"go/version"
	"os"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// maxGoModSize is the go command's own limit.
const maxGoModSize = 16 << 20

// OfGoMod reads a go.mod file.
func OfGoMod(path string) (Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, err
	}
	defer file.Close()
	text, err := yamlfile.ReadAll(path, transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxGoModSize)
	if err != nil {
		return Info{}, err
	}
	// ParseLax would skip the replace directives.
	mod, err := modfile.Parse(path, text, nil)
	if err != nil {
		return Info{}, err
	}
	if mod.Module == nil {
		return Info{}, fmt.Errorf("%s: no module line", path)
	}
	info := Info{
		Module: mod.Module.Mod.Path,
		// Before Go 1.17 the file leaves out most indirect dependencies.
		Complete: mod.Go != nil && version.Compare("go"+mod.Go.Version, "go1.17") >= 0,
	}
	for _, required := range mod.Require {
		if imported := required.Mod.Path; imported == apiModule || imported == controllerRuntimeModule {
			info.use(imported, replaced(required.Mod, mod.Replace))
		}
	}
	// An old file may pin a library that it needs only indirectly.
	if unlisted := (module.Version{Path: apiModule}); !info.Complete && !info.UsesAPI() {
		if pinned := replaced(unlisted, mod.Replace); pinned != unlisted {
			info.use(apiModule, pinned)
		}
	}
	return info, nil
}

// replaced applies the directive for this very version, or else the one for every version.
func replaced(required module.Version, directives []*modfile.Replace) module.Version {
	used := required
	for _, directive := range directives {
		if directive.Old == required {
			return directive.New
		}
		if directive.Old.Path == required.Path && directive.Old.Version == "" {
			used = directive.New
		}
	}
	return used
}
