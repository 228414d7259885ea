package images

import (
	"path"
	"strings"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// A node is a folder, a symbolic link or a program. No other file is remembered.
type node struct {
	children map[string]*node
	link     string
	program  *program
}

func newFolder() *node { return &node{children: map[string]*node{}} }

// segments splits a name from a layer, which cannot climb above the root.
func segments(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// at returns the node at a place, following no link, or nil.
func (n *node) at(place []string) *node {
	for _, name := range place {
		if n = n.children[name]; n == nil {
			return nil
		}
	}
	return n
}

// put adds a node, and returns how many nodes that took.
func (n *node) put(place []string, leaf *node) (added int) {
	last := len(place) - 1
	for _, name := range place[:last] {
		if child := n.children[name]; child == nil || child.children == nil {
			n.children[strings.Clone(name)] = newFolder()
			added++
		}
		n = n.children[name]
	}
	n.children[strings.Clone(place[last])] = leaf
	return added + 1
}

// cover removes what a newer entry hides: any link or program on the way to its
// place, and what is at that place unless both are folders.
func (n *node) cover(place []string, isFolder bool) {
	for i, name := range place {
		child := n.children[name]
		if child == nil {
			return
		}
		if child.children == nil || i == len(place)-1 && !isFolder {
			delete(n.children, name)
			return
		}
		n = child
	}
}

// merge lays a layer's nodes over n.
func (n *node) merge(layer *node) {
	for name, upper := range layer.children {
		if lower := n.children[name]; lower != nil && lower.children != nil && upper.children != nil {
			lower.merge(upper)
		} else {
			n.children[name] = upper
		}
	}
}

// resolve follows an absolute path as a process with n for its root would. It
// returns the program there, or nil, and its path without links.
func (n *node) resolve(name string) (*program, string) {
	var place []string
	rest := strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links <= maxLinks; {
		step := rest[0]
		rest = rest[1:]
		switch step {
		case "", ".":
		case "..":
			place = place[:max(len(place)-1, 0)]
		default:
			place = append(place, step)
			if found := n.at(place); found != nil && found.link != "" {
				links++
				rest = append(strings.Split(found.link, "/"), rest...)
				if place = place[:len(place)-1]; path.IsAbs(found.link) {
					place = nil
				}
			}
		}
	}
	if found := n.at(place); found != nil && len(rest) == 0 {
		return found.program, "/" + path.Join(place...)
	}
	return nil, ""
}

// programs visits every program beneath n, in no order.
func (n *node) programs(name string, visit func(name string, found *program)) {
	if n.program != nil {
		visit(name, n.program)
	}
	for childName, child := range n.children {
		child.programs(name+"/"+childName, visit)
	}
}
