package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Limits on an image, which bound the memory that reading it takes.
const (
	maxNodes      = 200_000
	maxNameLength = 4096
)

// The names by which a layer deletes a file, or all that a folder held.
const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// Contents are the programs and links in an image's file system.
type Contents struct {
	// Platform is the one that the image says it is for.
	Platform string
	config   v1.Config
	root     *node
	nodes    int
	spool    *spool
}

// Read streams each layer once. The caller closes the result.
func (i Image) Read(ctx context.Context) (*Contents, error) {
	config, err := i.content.ConfigFile()
	if err != nil {
		return nil, err
	}
	layers, err := i.content.Layers()
	if err != nil {
		return nil, err
	}
	contents := &Contents{config: config.Config, root: newFolder()}
	if platform := config.Platform(); platform != nil {
		contents.Platform = platform.String()
	}
	if contents.spool, err = newSpool(); err != nil {
		return nil, err
	}
	for n, layer := range layers {
		if err := contents.addLayer(ctx, layer); err != nil {
			return nil, errors.Join(fmt.Errorf("layer %d of %d: %w", n+1, len(layers), err), contents.Close())
		}
	}
	return contents, nil
}

// Close frees the temporary file.
func (c *Contents) Close() error { return c.spool.file.Close() }

func (c *Contents) addLayer(ctx context.Context, layer v1.Layer) error {
	stream, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer stream.Close()
	// Deletions apply to the layers below alone, so this one is built apart.
	upper := newFolder()
	entries := tar.NewReader(stream)
	for ctx.Err() == nil {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			c.root.merge(upper)
			// The digest is checked at the very end of the stream.
			_, err = io.Copy(io.Discard, stream)
			return err
		}
		if err != nil {
			return err
		}
		if err := c.addEntry(upper, header, entries); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Contents) addEntry(upper *node, header *tar.Header, content io.Reader) error {
	if max(len(header.Name), len(header.Linkname)) > maxNameLength {
		return fmt.Errorf("a name is longer than %d bytes", maxNameLength)
	}
	place := segments(header.Name)
	if len(place) == 0 {
		return nil
	}
	folder, name := place[:len(place)-1], place[len(place)-1]
	if name == opaqueWhiteout {
		c.root.cover(folder, false)
		if len(folder) == 0 {
			c.root = newFolder()
		}
		return nil
	}
	if deleted, isWhiteout := strings.CutPrefix(name, whiteoutPrefix); isWhiteout {
		c.root.cover(append(folder, deleted), false)
		return nil
	}
	leaf, err := c.leaf(upper, header, content)
	if err != nil {
		return err
	}
	c.root.cover(place, header.Typeflag == tar.TypeDir)
	upper.cover(place, header.Typeflag == tar.TypeDir)
	if leaf == nil {
		return nil
	}
	if c.nodes += upper.put(place, leaf); c.nodes > maxNodes {
		return fmt.Errorf("the image has more than %d programs and links", maxNodes)
	}
	return nil
}

// leaf returns nil for an entry that is not worth remembering.
func (c *Contents) leaf(upper *node, header *tar.Header, content io.Reader) (*node, error) {
	switch header.Typeflag {
	case tar.TypeSymlink:
		return &node{link: header.Linkname}, nil
	case tar.TypeLink:
		for _, tree := range []*node{upper, c.root} {
			if target := tree.at(segments(header.Linkname)); target != nil && target.children == nil {
				return target, nil
			}
		}
	case tar.TypeReg:
		found, err := c.spool.program(header.Name, header.Size, content)
		if found != nil {
			return &node{program: found}, nil
		}
		return nil, err
	}
	return nil, nil
}
