package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// A Survey is what could be read of a file, or of a repository's folder.
type Survey struct {
	Objects []Found
	Skipped []Skipped
	// IsFolder says that a fault in one file need not stop the work.
	IsFolder bool
}

// Found is an object and the file that has it.
type Found struct {
	*unstructured.Unstructured
	File string
	// NamespaceReplaced says that a kustomization sets the namespace, so that the one in the file means nothing.
	NamespaceReplaced bool
	// Unused says that it lies in the folder of a rendered kustomization, which does not use it.
	Unused bool
}

// Skipped is a file that was left out, or a part of one.
type Skipped struct {
	File string `json:"file"`
	Why  string `json:"why"`
	// MayGrant says that it seems to hold roles, bindings or webhook configurations.
	MayGrant bool `json:"mayGrant,omitempty"`
}

func (s Skipped) String() string { return s.File + ": " + s.Why }

var (
	grants        = regexp.MustCompile(`\b(Cluster)?Role(Binding)?\b|WebhookConfiguration|/(rules|subjects|roleRef|webhooks)\b|\bserviceAccount(Name)?\b`)
	documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)
)

const aTemplate = "a template; render it first"

// Explore is Read for a folder that was not made for kubeskew. It reads all that it can, and names the rest.
// A file that is named itself must be right.
func Explore(path string) (*Survey, error) { return ExploreAndRender(path, nil) }

// ExploreAndRender is Explore with charts and kustomizations rendered. The files of one that fails are read as they are.
func ExploreAndRender(path string, render Renderer) (*Survey, error) {
	s := &Survey{}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		objects, err := Read(path)
		for _, object := range objects {
			s.Objects = append(s.Objects, Found{Unstructured: object, File: path})
		}
		return s, err
	}
	listed, err := listFolder(path)
	if err != nil {
		return nil, err
	}
	s.IsFolder, s.Skipped = true, listed.unfollowed
	effects := kustomizeEffects(listed.files)
	for _, file := range listed.templates {
		effects[realPath(file)] = effect{unapplied: aTemplate}
	}
	var isRendered map[string]bool
	if render != nil {
		var failures map[string]effect
		isRendered, failures = s.addRendered(listed.files, render)
		maps.Copy(effects, failures)
	}
	for _, file := range slices.Sorted(slices.Values(slices.Concat(listed.files, listed.templates))) {
		if !isRendered[realPath(file)] {
			e := effects[realPath(file)]
			e.unused = liesBesideKustomization(file, isRendered)
			s.addFile(file, e)
		}
	}
	return s, nil
}

func (s *Survey) addFile(file string, e effect) {
	switch text, err := ReadText(file); {
	case err != nil:
		s.Skipped = append(s.Skipped, Skipped{file, causeOf(err, 0), true})
	case e.unapplied != "":
		s.Skipped = append(s.Skipped, Skipped{file, e.unapplied, e.mayGrant || grants.Match(text)})
	default:
		before := len(s.Objects)
		s.addText(file, text)
		for i := before; i < len(s.Objects); i++ {
			s.Objects[i].NamespaceReplaced, s.Objects[i].Unused = e.namespaceReplaced, e.unused
		}
	}
}

// Lacks is the error for a survey in which no object is of use. What was skipped may be why.
func (s *Survey) Lacks(path, what string) error {
	text := fmt.Sprintf("%s: none of its %d objects %s", path, len(s.Objects), what)
	for _, skipped := range s.Skipped {
		text += fmt.Sprintf("\n  skipped %q: %s", skipped.File, skipped.Why)
	}
	return errors.New(text)
}

// ReadText gives a file of manifests in UTF-8.
func ReadText(path string) ([]byte, error) {
	// Opening a named pipe could block for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := yamlfile.ReadAll(path, file, MaxSize)
	if err != nil {
		return nil, err
	}
	return yamlfile.Text(path, data)
}

func (s *Survey) skip(file string, text []byte, why string) {
	s.Skipped = append(s.Skipped, Skipped{file, why, grants.Match(text)})
}

// addText takes a file's documents one by one if it cannot take them all.
func (s *Survey) addText(file string, text []byte) {
	objects, err := decode(file, bytes.NewReader(text), true)
	if err != nil {
		objects = s.salvage(file, text)
	} else if len(objects) == 0 && !isKustomization(file) {
		s.skip(file, nil, "it has no Kubernetes object")
	}
	for _, object := range objects {
		if isPartial(object) {
			s.skip(file, nil, fmt.Sprintf("the %s %q has no container with an image, so it is a patch and no whole workload", object.GetKind(), object.GetName()))
		} else {
			s.Objects = append(s.Objects, Found{Unstructured: object, File: file})
		}
	}
}

func (s *Survey) salvage(file string, text []byte) (objects []*unstructured.Unstructured) {
	var unread []byte
	var why string
	start, linesBefore := 0, 0
	for _, next := range append(documentStart.FindAllIndex(text, -1), []int{len(text)}) {
		document := text[start:next[0]]
		found, err := decode(file, bytes.NewReader(document), true)
		if objects = append(objects, found...); err != nil {
			if unread = append(unread, document...); why == "" {
				why = causeOf(err, linesBefore)
			}
		}
		start, linesBefore = next[0], linesBefore+bytes.Count(document, []byte("\n"))
	}
	if bytes.Contains(unread, []byte("{{")) {
		why = aTemplate
	}
	if len(objects) > 0 {
		why += " (its other documents were read)"
	}
	if unread != nil {
		s.skip(file, unread, why)
	}
	return objects
}

// causeOf leaves out the file's name.
func causeOf(err error, linesBefore int) string {
	switch fault, isOurs := errors.AsType[*yamlfile.Error](err); {
	case !isOurs:
		return err.Error()
	case fault.Line == 0:
		return fault.Message
	default:
		return fmt.Sprintf("line %d: %s", linesBefore+fault.Line, fault.Message)
	}
}

// isPartial recognises a workload with no image, such as a patch.
func isPartial(object *unstructured.Unstructured) bool {
	kind, isWorkload := WorkloadKind(object)
	return isWorkload && len(fieldpath.Find(object.Object, kind.PodSpec().With(fieldpath.MustParse("containers[*].image")...), fieldpath.NoKeys)) == 0
}
