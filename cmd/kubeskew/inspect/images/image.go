// Package images finds the Go programs that a container image starts. It runs
// nothing, and unpacks no layer.
package images

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// answerTimeout is how long a registry may stay silent after a request.
const answerTimeout = 30 * time.Second

// An Image is one platform's image, of which no layer has been read yet.
type Image struct {
	// Name is its reference, or its tag in an archive. It may be empty there.
	Name    string
	content v1.Image
}

// Pull finds an image in its registry, with the credentials that Docker or
// Podman would use. A nil platform prefers linux/amd64.
func Pull(ctx context.Context, reference string, platform *v1.Platform) (Image, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return Image{}, err
	}
	transport := remote.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = answerTimeout
	found, err := remote.Get(parsed, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithTransport(transport), remote.WithUserAgent("kubeskew"))
	if err != nil {
		return Image{}, err
	}
	if !found.MediaType.IsIndex() {
		content, err := found.Image()
		return Image{reference, content}, err
	}
	index, err := found.ImageIndex()
	if err != nil {
		return Image{}, err
	}
	listing, err := index.IndexManifest()
	if err != nil {
		return Image{}, err
	}
	chosen, err := choosePlatform(listing.Manifests, platform)
	if err != nil {
		return Image{}, err
	}
	content, err := index.Image(chosen.Digest)
	return Image{reference, content}, err
}

// choosePlatform picks from a multi-platform index. With no platform asked for,
// any Linux image will do where there is none for amd64.
func choosePlatform(images []v1.Descriptor, asked *v1.Platform) (v1.Descriptor, error) {
	wanted := []v1.Platform{{OS: "linux", Architecture: "amd64"}, {OS: "linux"}}
	if asked != nil {
		wanted = []v1.Platform{*asked}
	}
	for _, platform := range wanted {
		i := slices.IndexFunc(images, func(image v1.Descriptor) bool {
			return image.Platform != nil && image.Platform.Satisfies(platform)
		})
		if i >= 0 {
			return images[i], nil
		}
	}
	if len(images) == 1 && images[0].Platform == nil {
		return images[0], nil
	}
	var offered []string
	for _, image := range images {
		if image.Platform != nil && image.Platform.OS != "unknown" {
			offered = append(offered, image.Platform.String())
		}
	}
	return v1.Descriptor{}, fmt.Errorf("no image for %s; there is [%s]", wanted[len(wanted)-1], strings.Join(offered, ", "))
}
