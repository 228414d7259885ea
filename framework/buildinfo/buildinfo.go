// Package buildinfo reads which Kubernetes libraries a Go program is built on,
// from its binary or its go.mod file.
package buildinfo

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"golang.org/x/mod/module"
)

const (
	apiModule               = "k8s.io/api"
	controllerRuntimeModule = "sigs.k8s.io/controller-runtime"
)

// ErrNotGo means that a file has no Go build information: it is written in
// another language, or packed.
var ErrNotGo = errors.New("not a Go binary, or a packed one")

// Info names a program and its libraries, after replace directives. A version
// is empty if the library is not used, or is replaced by a folder.
type Info struct {
	Module, Version        string
	API, ControllerRuntime string
	// APIReplacement is the fork or folder that stands in for k8s.io/api.
	APIReplacement string
	// Complete says that every module of the program is listed, so that a
	// library which is not named is not used.
	Complete bool
}

// OfBinary reads the binary at a path.
func OfBinary(path string) (Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, err
	}
	defer file.Close()
	info, err := Read(file)
	if err != nil {
		return Info{}, fmt.Errorf("%s: %w", path, err)
	}
	return info, nil
}

// Read reads a binary for any platform. Its only error is ErrNotGo.
func Read(binary io.ReaderAt) (Info, error) {
	build, err := buildinfo.Read(binary)
	if err != nil {
		build = findList(binary)
	}
	if build == nil {
		return Info{}, ErrNotGo
	}
	info := ofBuild(build)
	if info.API == "" {
		if api := stampedAPI(binary, build); api != "" {
			info.API, info.APIReplacement = api, ""
		}
	}
	return info, nil
}

func ofBuild(build *debug.BuildInfo) Info {
	info := Info{
		Module:  build.Main.Path,
		Version: released(build.Main.Version),
		// A GOPATH build lists no modules, whatever it links.
		Complete: build.Main.Path != "" || len(build.Deps) > 0,
	}
	for _, dependency := range slices.Concat(build.Deps, []*debug.Module{&build.Main}) {
		used := dependency
		if dependency.Replace != nil {
			used = dependency.Replace
		}
		info.use(dependency.Path, module.Version{Path: used.Path, Version: released(used.Version)})
	}
	return info
}

// released drops the placeholder that Go records for a module built from a folder.
func released(version string) string {
	if version == "(devel)" {
		return ""
	}
	return version
}

// use records that imports of a module are served by used.
func (i *Info) use(imported string, used module.Version) {
	switch imported {
	case apiModule:
		i.API = used.Version
		if used.Path != apiModule {
			i.APIReplacement = used.Path
		} else if used.Version == "" {
			i.APIReplacement = "a workspace folder"
		}
	case controllerRuntimeModule:
		i.ControllerRuntime = used.Version
	}
}
