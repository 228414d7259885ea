package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeskew/kubeskew/framework/manifest"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
	"github.com/kubeskew/kubeskew/framework/tool/artifact"
	"github.com/kubeskew/kubeskew/framework/tool/setup"
	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// addProfile rewrites the profile: its variables have the run's values, and its sources are rendered.
// It edits the tree, so that comments stay, and so does a version such as 1.30.
func (p *packer) addProfile(ctx context.Context) error {
	loaded := p.plan.Profile
	document, err := yamlfile.ParseOne(loaded.Source, loaded.Raw)
	if err != nil {
		return err
	}
	root := document.Root()
	p.setVars(root)
	if err := p.renderSources(ctx, valueOf(root, "setup"), "setup", loaded.Setup); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.report.Clusters, func(c result.Cluster) bool { return c.Installed }) || loaded.Install == nil {
		remove(root, "install")
	} else if err := p.renderSources(ctx, valueOf(valueOf(root, "install"), "from"), "install", loaded.Install.From); err != nil {
		return err
	}
	if err := p.addSamples(root); err != nil {
		return err
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(root)
	p.files[ProfileFile] = text.String()
	return err
}

// setVars writes the run's values into vars. A variable that holds an outside path is
// inlined instead, since its uses may add to that path.
func (p *packer) setVars(root *yaml.Node) {
	loaded, vars := p.plan.Profile, valueOf(root, "vars")
	isPath := func(name string) bool {
		value := loaded.Vars[name]
		return filepath.IsAbs(value) || strings.HasPrefix(value, "../") || value == ".."
	}
	for name, value := range loaded.Vars {
		if node := valueOf(vars, name); isPath(name) {
			remove(vars, name)
		} else if node != nil {
			node.SetString(value)
		}
	}
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		if text := loaded.WithOwnVars(node.Value, isPath); text != node.Value {
			node.SetString(text)
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(root)
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; mapping.Content[i].Value == key && value.Alias != nil {
			*value = *value.Alias
			value.Anchor, value.Content = "", slices.Clone(value.Content)
			return value
		} else if mapping.Content[i].Value == key {
			return value
		}
	}
	return nil
}

func remove(mapping *yaml.Node, key string) {
	if value := valueOf(mapping, key); value != nil {
		at := slices.Index(mapping.Content, value)
		mapping.Content = slices.Delete(mapping.Content, at-1, at+1)
	}
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func (p *packer) renderSources(ctx context.Context, list *yaml.Node, key string, sources []profile.Source) error {
	digests, err := artifact.OfSources(ctx, p.plan.Profile, sources)
	if err != nil {
		return err
	}
	for _, a := range digests {
		p.found = append(p.found, a.Digest)
	}
	for i, source := range sources {
		// Nothing to render: an inline object is in the profile already, and so are the files of ${workDir}.
		if source.Path == "" || profile.Mentions(source.Path, "workDir") {
			continue
		}
		if list == nil || i >= len(list.Content) {
			return fmt.Errorf("the profile's %s comes from a merge key; write it out", key)
		}
		name := fmt.Sprintf("%s-%d.yaml", key, i+1)
		written := p.plan.Profile.WithOwnVars(source.Path, func(string) bool { return true })
		byVersion := strings.Contains(written, "${k8s}") || source.Expand || setup.IsChart(p.plan.Profile.Path(written))
		dir := renderedDir
		for _, cluster := range p.report.Clusters {
			if byVersion {
				dir = path.Join(renderedDir, cluster.K8s)
			}
			if file := path.Join(dir, name); p.files[file] == "" {
				if p.files[file], err = p.render(ctx, source, cluster); err != nil {
					return err
				}
			}
		}
		if byVersion {
			dir = path.Join(renderedDir, "${k8s}")
		}
		list.Content[i] = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
			text("path"), text(path.Join(dir, name)), text("expand"), {Kind: yaml.ScalarNode, Value: "true"},
		}}
	}
	return nil
}

// render renders a source with stand-ins for the namespace, folders and ports, and then turns those back into variables.
func (p *packer) render(ctx context.Context, source profile.Source, cluster result.Cluster) (string, error) {
	const namespace, firstPort = "kubeskew-0f0f0f-0f0f0-0f0f", 61871
	vars, back := p.plan.Profile.Variables().With(profile.Vars{"k8s": cluster.K8s}), []string{"$", "$$"}
	standIn := func(name, value string) { vars[name], back = value, append(back, value, "${"+name+"}") }
	standIn("namespace", namespace)
	for _, name := range []string{"workDir", "certDir", "kubeconfig"} {
		standIn(name, "/kubeskew-"+name)
	}
	for i, name := range p.plan.Profile.PortNames() {
		if profile.Mentions(source, name) || source.Expand {
			standIn(name, strconv.Itoa(firstPort+i))
		} else {
			vars[name] = strconv.Itoa(firstPort + i)
		}
	}
	source, err := profile.Expand(source, vars)
	if err != nil {
		return "", err
	}
	version := cmp.Or(cluster.ServerVersion, "v"+cluster.K8s+".0")
	objects, err := setup.Render(ctx, p.plan.Profile.Dir, []profile.Source{source}, setup.Options{Namespace: namespace, ServerVersion: version, Vars: vars})
	if err != nil {
		return "", err
	}
	for _, object := range objects {
		p.plan.Secrets = p.plan.Secrets.With(secret.In(object.Object)...)
		secret.Blank(object.Object)
	}
	rendered, err := manifest.Encode(objects...)
	return strings.NewReplacer(back...).Replace(p.plan.Redact(string(rendered))), err
}

// addSamples takes the profile's samples and the objects of --fixtures from a recording, which has them as they were tested.
func (p *packer) addSamples(root *yaml.Node) error {
	if len(p.plan.Profile.Samples) == 0 && !slices.Contains(p.report.Options.Command, "--fixtures") {
		return nil
	}
	if len(slices.DeleteFunc(slices.Clone(p.report.Inputs), func(a result.Artifact) bool { return a.Kind != "samples" })) > 1 {
		return errors.New("the merged runs had different samples or --fixtures")
	}
	var objects []*unstructured.Unstructured
	for _, header := range headersOf(p.report) {
		for _, own := range header.Own {
			objects = append(objects, &unstructured.Unstructured{Object: own.Object()})
		}
		if objects != nil {
			break
		}
	}
	if objects == nil {
		return errors.New("the report has no recording with its samples")
	}
	name := path.Join(renderedDir, "samples.yaml")
	rendered, err := manifest.Encode(objects...)
	p.files[name] = string(rendered)
	remove(root, "samples")
	root.Content = append(root.Content, text("samples"), &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{text(name)}})
	return err
}

// headersOf returns the header of one recording for each cluster, skipping any that cannot be read.
func headersOf(r *result.Report) (headers []record.Header) {
	for _, cluster := range r.Clusters {
		if paths := record.FilesIn(filepath.Join(r.Folder, cluster.Dir)); len(paths) > 0 {
			if recording, err := record.LoadHeader(paths[0]); err == nil {
				headers = append(headers, recording.Header)
			}
		}
	}
	return headers
}
