package inspect

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/kubeskew/kubeskew/clusters"
)

const (
	oldAPI = "v0.28.4"
	newAPI = "v0.35.3"
	packed = "\x7fELF\x02\x01\x01\x00UPX!"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func writeFile(dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

var (
	oldTool  = sync.OnceValue(func() string { return build(oldAPI) })
	newTool  = sync.OnceValue(func() string { return build(newAPI) })
	launcher = sync.OnceValue(func() string { return build("") })
)

// build links a Linux program against empty, vendored stand-ins for the libraries.
// It requires a newer k8s.io/api than it gets through a replace directive.
func build(api string) string {
	dir := must(os.MkdirTemp("", "kubeskew-test-"))
	defer os.RemoveAll(dir)
	goMod, imports := "module example.com/tool\ngo 1.21\n", ""
	if api != "" {
		goMod += "require k8s.io/api v0.99.0\nrequire sigs.k8s.io/controller-runtime v0.16.3\nreplace k8s.io/api v0.99.0 => k8s.io/api " + api + "\n"
		imports = `import (_ "k8s.io/api"; _ "sigs.k8s.io/controller-runtime")`
		writeFile(dir, "vendor/k8s.io/api/api.go", "package api")
		writeFile(dir, "vendor/sigs.k8s.io/controller-runtime/runtime.go", "package runtime")
		writeFile(dir, "vendor/modules.txt", "# k8s.io/api v0.99.0 => k8s.io/api "+api+"\n## explicit\nk8s.io/api\n"+
			"# sigs.k8s.io/controller-runtime v0.16.3\n## explicit\nsigs.k8s.io/controller-runtime\n")
	}
	writeFile(dir, "go.mod", goMod)
	writeFile(dir, "main.go", "package main\n"+imports+"\nfunc main() {}\n")
	command := exec.Command("go", "build", "-mod=vendor", "-buildvcs=false", "-ldflags=-s", "-o", "tool")
	command.Dir, command.Env = dir, append(os.Environ(), "GOOS=linux", "GOWORK=off", "GOPROXY=off")
	if output, err := command.CombinedOutput(); err != nil {
		panic(string(output))
	}
	return string(must(os.ReadFile(filepath.Join(dir, "tool"))))
}

// A layer lists entries: a name, then its content, "-> target", "=> hard link's target", or "/" for a folder.
type layer []string

func (l layer) build() v1.Layer {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for i := 0; i < len(l); i += 2 {
		header, content := tar.Header{Name: l[i], Mode: 0o755}, l[i+1]
		switch {
		case strings.HasPrefix(content, "-> "):
			header.Typeflag, header.Linkname, content = tar.TypeSymlink, content[3:], ""
		case strings.HasPrefix(content, "=> "):
			header.Typeflag, header.Linkname, content = tar.TypeLink, content[3:], ""
		case content == "/":
			header.Typeflag, content = tar.TypeDir, ""
		}
		header.Size = int64(len(content))
		check(writer.WriteHeader(&header))
		must(io.WriteString(writer, content))
	}
	check(writer.Close())
	return static.NewLayer(archive.Bytes(), types.OCIUncompressedLayer)
}

func newImage(architecture string, config v1.Config, layers ...layer) v1.Image {
	image := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config}))
	for _, l := range layers {
		image = must(mutate.AppendLayers(image, l.build()))
	}
	return image
}

func starts(command ...string) v1.Config { return v1.Config{Entrypoint: command} }

func toolImage(architecture, tool string) v1.Image {
	return newImage(architecture, starts("/tool"), layer{"tool", tool})
}

// newIndex has the new tool for arm64 first, and the old one for amd64.
func newIndex() v1.ImageIndex {
	entry := func(architecture, tool string) mutate.IndexAddendum {
		return mutate.IndexAddendum{Add: toolImage(architecture, tool), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}}
	}
	return mutate.AppendManifests(empty.Index, entry("arm64", newTool()), entry("amd64", oldTool()))
}

// A testRegistry is on loopback, and wants the password that is in a private DOCKER_CONFIG.
type testRegistry struct {
	host   string
	pushed int
}

var login = &authn.Basic{Username: "team", Password: "only-for-this-test"}

func startRegistry(t *testing.T) *testRegistry {
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != login.Username || password != login.Password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	useDockerConfig(t, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password))))
	return &testRegistry{host: host}
}

func useDockerConfig(t *testing.T, config string) {
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t.TempDir(), "config.json", config)))
}

func (r *testRegistry) push(content remote.Taggable) string {
	r.pushed++
	reference := fmt.Sprintf("%s/tool:%d", r.host, r.pushed)
	check(remote.Push(must(name.ParseReference(reference)), content, remote.WithAuth(login)))
	return reference
}

func run(t *testing.T, o Options) *Report {
	t.Helper()
	if o.K8s.Minor == 0 {
		o.K8s = clusters.Version{Minor: 33}
	}
	report, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func printed(report *Report) string {
	var text strings.Builder
	report.Print(&text)
	return text.String()
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

// summary has "binary api" for each tool, or its status and why.
func summary(report *Report) string {
	var rows []string
	for _, tool := range report.Tools {
		row := strings.TrimSpace(tool.Binary + " " + tool.API)
		if tool.API == "" {
			row = strings.TrimSpace(row + " " + string(tool.Status) + " " + tool.Why)
		}
		if tool.NamedBy != "" {
			row += " by " + tool.NamedBy
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " | ")
}
