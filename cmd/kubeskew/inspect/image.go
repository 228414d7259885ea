package inspect

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/access"
	"github.com/kubeskew/kubeskew/cmd/kubeskew/inspect/images"
)

// imagesAtOnce bounds the downloads, and with them memory and temporary space.
const imagesAtOnce = 4

// An image is read once, and then asked about each way in which it is started.
type image struct {
	target string
	open   func(context.Context) (images.Image, error)
	starts []start
}

// A start is one container of a manifest or, if empty, the image's own entry point.
type start struct {
	name string
	images.Container
	may access.Access
}

func readImages(ctx context.Context, all []*image) []program {
	programs := make([][]program, len(all))
	var group errgroup.Group
	group.SetLimit(imagesAtOnce)
	for i, one := range all {
		if len(one.starts) == 0 {
			one.starts = []start{{may: noManifests}}
		}
		group.Go(func() error {
			var err error
			if programs[i], err = one.programs(ctx); err != nil {
				programs[i] = []program{{Tool: Tool{Target: one.target, Status: Unreadable, Why: err.Error()}}}
				for _, how := range one.starts {
					programs[i][0].startedBy(how)
				}
			}
			return nil
		})
	}
	// Every error has become a row.
	_ = group.Wait()
	return slices.Concat(programs...)
}

func (i *image) programs(ctx context.Context) ([]program, error) {
	opened, err := i.open(ctx)
	if err != nil {
		return nil, err
	}
	contents, err := opened.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer contents.Close()

	var programs []program
	add := func(found program, how start) {
		at := slices.IndexFunc(programs, func(other program) bool {
			return other.Binary == found.Binary && other.Why == found.Why
		})
		if at < 0 {
			found.Target, found.Platform = i.target, contents.Platform
			at, programs = len(programs), append(programs, found)
		}
		if programs[at].startedBy(how); found.NamedBy == "" {
			programs[at].NamedBy = "" // one container starts it directly
		}
	}
	for _, how := range i.starts {
		binaries, unknown, err := contents.Started(how.Container)
		if err != nil {
			return nil, err
		}
		if unknown != "" {
			add(program{Tool: Tool{Status: CannotTell, Why: unknown}}, how)
		}
		for _, binary := range binaries {
			add(program{Tool{Binary: binary.Path, NamedBy: binary.NamedBy}, binary.Build}, how)
		}
	}
	return programs, nil
}

func (p *program) startedBy(how start) {
	if p.Access = p.Access.With(how.may); how.name != "" && !slices.Contains(p.Containers, how.name) {
		p.Containers = append(p.Containers, how.name)
	}
}
