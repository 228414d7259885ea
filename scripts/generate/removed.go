package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/fixtures/catalogue"
)

// served is the set of resources that a server has as it ships.
type served map[schema.GroupVersionResource]struct{}

func (s *session) readServed() (served, error) {
	_, lists, err := s.discovery.ServerGroupsAndResources()
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(lists)
	maps.DeleteFunc(resources, func(resource schema.GroupVersionResource, _ struct{}) bool {
		return strings.Contains(resource.Resource, "/") // a subresource
	})
	return resources, err
}

// best gives the most stable apiVersion of a resource, or none.
func (s served) best(wanted schema.GroupResource) (apiVersion string) {
	var best schema.GroupVersion
	for resource := range s {
		if resource.GroupResource() == wanted && version.CompareKubeAwareVersionStrings(resource.Version, cmp.Or(best.Version, "none")) > 0 {
			best = resource.GroupVersion()
		}
	}
	return best.String()
}

// A declaredRemoval is what a library's source says of a beta resource. It is
// all there is to go by for those that went before our oldest server.
type declaredRemoval struct {
	resource schema.GroupVersionResource
	minor    int
	// successorGroup is the group that the resource moved to, or else its own.
	successorGroup string
}

var (
	groupInSource     = regexp.MustCompile(`GroupName = "(.*)"`)
	resourceInSource  = regexp.MustCompile(`(?s)// \+genclient\n(.*?)\ntype (\w+) struct`)
	removedInSource   = regexp.MustCompile(`\*(\w+)\) APILifecycleRemoved\(.*\n\s*return 1, (\d+)`)
	successorInSource = regexp.MustCompile(`\*(\w+)\) APILifecycleReplacement\(.*\n.*Group: "(.*?)"`)
)

// readRemovals reads the packages at root/GROUP/VERSION.
func readRemovals(module fs.FS, root string) (removals []declaredRemoval, err error) {
	files, err := fs.Glob(module, path.Join(root, "*", "v*beta*", "zz_generated.prerelease-lifecycle.go"))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		dir := path.Dir(file)
		lifecycle, lifecycleErr := fs.ReadFile(module, file)
		types, typesErr := fs.ReadFile(module, path.Join(dir, "types.go"))
		register, registerErr := fs.ReadFile(module, path.Join(dir, "register.go"))
		if err := errors.Join(lifecycleErr, typesErr, registerErr); err != nil {
			return nil, err
		}
		group := groupInSource.FindSubmatch(register)
		if group == nil {
			return nil, fmt.Errorf("%s names no group", dir)
		}
		groupVersion := schema.GroupVersion{Group: string(group[1]), Version: path.Base(dir)}
		removals = append(removals, removalsIn(groupVersion, string(types), string(lifecycle))...)
	}
	return removals, nil
}

func removalsIn(groupVersion schema.GroupVersion, types, lifecycle string) (removals []declaredRemoval) {
	byKind := func(pattern *regexp.Regexp) map[string]string {
		found := map[string]string{}
		for _, match := range pattern.FindAllStringSubmatch(lifecycle, -1) {
			found[match[1]] = match[2]
		}
		return found
	}
	removed, successors := byKind(removedInSource), byKind(successorInSource)
	for _, match := range resourceInSource.FindAllStringSubmatch(types, -1) {
		tags, kind := match[1], match[2]
		if minor, err := strconv.Atoi(removed[kind]); err == nil && !strings.Contains(tags, "+genclient:noVerbs") {
			resource, _ := meta.UnsafeGuessKindToResource(groupVersion.WithKind(kind))
			removals = append(removals, declaredRemoval{resource, minor, cmp.Or(successors[kind], groupVersion.Group)})
		}
	}
	return removals
}

// removedAPIs joins what the libraries declare with what the servers did, which wins.
func removedAPIs(measurements []*measurement, libraries []library) (table []catalogue.Removal) {
	removals := map[schema.GroupVersionResource]declaredRemoval{}
	for _, library := range libraries {
		for _, removal := range library.removals {
			removals[removal.resource] = removal
		}
	}
	for _, m := range measurements {
		for resource := range m.served {
			removals[resource] = declaredRemoval{resource, m.version.Minor + 1, cmp.Or(removals[resource].successorGroup, resource.Group)}
		}
	}
	newest := measurements[len(measurements)-1].served
	byName := func(a, b schema.GroupVersionResource) int { return cmp.Compare(a.String(), b.String()) }
	for _, resource := range slices.SortedFunc(maps.Keys(removals), byName) {
		if removal := removals[resource]; removal.minor <= clusters.NewestMinor {
			table = append(table, catalogue.Removal{
				Group: resource.Group, Version: resource.Version, Resource: resource.Resource, Minor: removal.minor,
				Replacement: newest.best(schema.GroupResource{Group: removal.successorGroup, Resource: resource.Resource}),
			})
		}
	}
	return table
}
