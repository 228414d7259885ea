package kindtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/template"
)

const clusterLabel = "io.x-k8s.kind.cluster"

// engineInfo has the keys of both docker's and podman's `info`.
const engineInfo = `{"CgroupDriver": "systemd", "CgroupVersion": "2", "host": {"cgroupVersion": "v2"}}`

func (e *Engine) perform(args []string, stdin []byte) (string, error) {
	last := args[len(args)-1]
	switch args[0] {
	case "--version":
		return e.options.Name + " version 5.0.0\n", nil
	case "info":
		return engineInfo + "\n", nil
	case "network":
		// kind's network exists already.
		if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "IPAM") }) {
			return "172.18.0.0/16\n", nil
		}
		if e.options.Name == "podman" {
			return `[{"subnets": [{"subnet": "172.18.0.0/16"}]}]`, nil
		}
		return "kind\n", nil
	case "volume", "update", "stop", "wait":
		return "", nil
	case "pull":
		return "", e.pull(last)
	case "image":
		return e.imageID(last)
	case "save":
		if _, err := e.imageID(last); err != nil {
			return "", err
		}
		// The archive of an image is its name.
		return "", os.WriteFile(valueOf(args, "-o"), []byte(last), 0o600)
	case "run":
		return "", e.createNode(args)
	case "ps":
		return e.list(strings.TrimPrefix(valueOf(args, "--filter"), "label="), valueOf(args, "--format"))
	case "inspect", "logs", "rm":
		if args[1] == "--type=image" {
			return e.imageID(last)
		}
		return e.onNode(args, last)
	case "exec":
		at := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) + 1
		n, err := e.node(args[at])
		if err != nil {
			return "", err
		}
		return n.exec(args[at+1:], stdin)
	}
	return "", fmt.Errorf("the stand-in engine does not know %q", args)
}

func (e *Engine) onNode(args []string, name string) (string, error) {
	n, err := e.node(name)
	if err != nil {
		return "", err
	}
	switch args[0] {
	case "logs":
		return "Reached target Multi-User System.\n", nil
	case "rm":
		n.stop()
		e.mutex.Lock()
		defer e.mutex.Unlock()
		delete(e.nodes, name)
		return "", nil
	}
	if len(args) == 2 {
		return render("{{json .}}", n.describe())
	}
	return render(args[2], n.describe())
}

func (e *Engine) node(name string) (*node, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	n, ok := e.nodes[name]
	if !ok {
		return nil, fmt.Errorf("no such container: %s", name)
	}
	return n, nil
}

func (e *Engine) pull(image string) error {
	if !nodeImageTag.MatchString(image) && !strings.Contains(image, "kindest/node@sha256:") {
		return fmt.Errorf("manifest unknown: %s", image)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.pulled[image] = true
	return nil
}

// resolve finds a pulled image by its name or its digest.
func (e *Engine) resolve(image string) (string, bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	_, digest, byDigest := strings.Cut(image, "@")
	for pulled := range e.pulled {
		if pulled == image || byDigest && strings.HasSuffix(pulled, digest) {
			return pulled, true
		}
	}
	return "", false
}

func (e *Engine) imageID(image string) (string, error) {
	if _, pulled := e.resolve(image); !pulled && e.options.Images[image] == "" {
		return "", fmt.Errorf("no such image: %s", image)
	}
	return fmt.Sprintf("sha256:%x\n", sha256.Sum256([]byte(image))), nil
}

func (e *Engine) createNode(args []string) error {
	image, ok := e.resolve(args[len(args)-1])
	if !ok {
		return fmt.Errorf("no such image: %s", args[len(args)-1])
	}
	n := newNode(e, valueOf(args, "--name"), map[string]string{})
	n.image = image
	for i, arg := range args {
		if arg == "--label" {
			key, value, _ := strings.Cut(args[i+1], "=")
			n.labels[key] = value
		}
		if bind, ok := strings.CutPrefix(arg, "--volume="); ok {
			parts := strings.Split(bind, ":")
			n.mounts[parts[1]] = parts[0]
		}
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.nodes[n.name] = n
	return nil
}

func (e *Engine) list(filter, format string) (string, error) {
	key, value, byValue := strings.Cut(filter, "=")
	var lines strings.Builder
	for _, n := range e.allNodes() {
		if byValue && n.labels[key] != value {
			continue
		}
		line, err := render(format, listEntry{Names: n.name, Labels: n.labels})
		if err != nil {
			return "", err
		}
		lines.WriteString(line)
	}
	return lines.String(), nil
}

type listEntry struct {
	Names  string
	Labels map[string]string
}

func (l listEntry) Label(key string) string { return l.Labels[key] }

func render(format string, data any) (string, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"json": func(value any) (string, error) {
		encoded, err := json.Marshal(value)
		return string(encoded), err
	}}).Parse(format + "\n")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, data)
	return text.String(), err
}

func valueOf(args []string, flag string) string { return args[slices.Index(args, flag)+1] }
