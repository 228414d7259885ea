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
	name, addOn string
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
				for _, how := range one.starts {
					unread := program{Tool: Tool{Target: one.target, Status: Unreadable, Why: err.Error()}}
					programs[i] = withProgram(programs[i], unread, how)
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
		found.Target, found.Platform = i.target, contents.Platform
		programs = withProgram(programs, found, how)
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

// withProgram lists a program once for each add-on. Several may run one image, such as a proxy, each with its own access.
func withProgram(programs []program, found program, how start) []program {
	found.AddOn = how.addOn
	at := slices.IndexFunc(programs, func(other program) bool {
		return other.AddOn == found.AddOn && other.Binary == found.Binary && other.Why == found.Why
	})
	if at < 0 {
		at, programs = len(programs), append(programs, found)
	}
	known := &programs[at]
	known.Access = known.Access.With(how.may)
	if how.name != "" && !slices.Contains(known.Containers, how.name) {
		known.Containers = append(known.Containers, how.name)
	}
	if found.NamedBy == "" {
		known.NamedBy = "" // one container starts it directly
	}
	return programs
}
