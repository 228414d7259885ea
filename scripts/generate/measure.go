package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/apiserver"
	"github.com/kubeskew/kubeskew/clusters/binaries"
	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
)

// A measurement is all that one minor's server said.
type measurement struct {
	version       clusters.Version
	serverVersion string
	schema        fieldSchema
	served        served
	// gates are off as the server ships, and each let it store more.
	gates          []string
	shipped, gated survey
}

var controls = []*fixtures.Check{fixtures.Plain(), fixtures.PlainStatus()}

func allChecks() []*fixtures.Check { return append(fixtures.Checks(), controls...) }

// serversAtOnce keeps two cores busy, in under a gigabyte.
const serversAtOnce = 2

func measureAll(ctx context.Context, store *binaries.Store) ([]*measurement, error) {
	versions := clusters.AllVersions()
	measurements := make([]*measurement, len(versions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(serversAtOnce)
	for i, version := range versions {
		group.Go(func() (err error) {
			if measurements[i], err = measure(ctx, store, version); err != nil {
				return fmt.Errorf("%s: %w", version, err)
			}
			return nil
		})
	}
	return measurements, group.Wait()
}

func measure(ctx context.Context, store *binaries.Store, version clusters.Version) (*measurement, error) {
	m := &measurement{version: version}
	err := withServer(ctx, store, version, nil, func(s *session) (err error) {
		m.serverVersion = s.version
		if m.schema, err = s.readSchema(ctx); err != nil {
			return err
		}
		if m.served, err = s.readServed(); err != nil {
			return err
		}
		m.shipped, err = s.ask(ctx, allChecks())
		return err
	})
	if err != nil {
		return nil, err
	}
	off, err := gatesOffByDefault(ctx, store, version)
	if err != nil {
		return nil, err
	}

	// Gates that turn out to add nothing are dropped, so that what is recorded was measured with exactly m.gates.
	m.gated = m.shipped
	for gates := declaredGates(m.shipped, off, m.mayNeedGate); !slices.Equal(gates, m.gates); gates = declaredGates(m.shipped, gates, m.gained) {
		m.gates = gates
		err := withServer(ctx, store, version, gates, func(s *session) (err error) {
			m.gated, err = s.ask(ctx, allChecks())
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *measurement) mayNeedGate(q question) bool {
	answer := m.shipped[q]
	return answer.refusal != nil || len(m.knownButDropped(q, answer)) > 0
}

// knownButDropped lists the values that the server dropped although its schema has their fields.
func (m *measurement) knownButDropped(q question, a answer) []fieldpath.Match {
	kind, _ := fixtures.KindNamed(q.kind)
	return slices.DeleteFunc(slices.Clone(a.dropped), func(value fieldpath.Match) bool {
		keys := m.schema.along(kind, value.Path)
		return len(keys) == 0 || !m.schema[keys[0]].leaf
	})
}

func (m *measurement) gained(q question) bool { return len(m.gated[q].kept) > len(m.shipped[q].kept) }

func (m *measurement) needsGate(q question) bool {
	return m.gated[q].stored() && !m.shipped[q].stored()
}

// gatesOf lists the gates that were turned on for a check.
func (m *measurement) gatesOf(check *fixtures.Check) []string {
	return slices.DeleteFunc(slices.Clone(m.gates), func(gate string) bool { return !slices.Contains(check.CandidateGates, gate) })
}

// declaredGates lists those of some gates that the chosen questions' checks name.
func declaredGates(questions survey, among []string, choose func(question) bool) []string {
	gates := map[string]bool{}
	for q := range questions {
		for _, gate := range q.check.CandidateGates {
			if slices.Contains(among, gate) && choose(q) {
				gates[gate] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(gates))
}

func gatesOffByDefault(ctx context.Context, store *binaries.Store, version clusters.Version) ([]string, error) {
	binary, err := store.Get(ctx, version, logStep)
	if err != nil {
		return nil, err
	}
	return apiserver.GatesOffByDefault(ctx, binary.Path)
}

// proveGates shows that a check is stored thanks to the gates that it names,
// not those of another: the first server to need a set of gates is booted with that set alone.
func proveGates(ctx context.Context, store *binaries.Store, measurements []*measurement) (problems error) {
	var (
		group errgroup.Group
		lock  sync.Mutex
	)
	group.SetLimit(serversAtOnce)
	proven := map[string]bool{}
	for _, m := range measurements {
		bySet := map[string][]question{}
		for _, check := range fixtures.Checks() {
			set := strings.Join(m.gatesOf(check), ",")
			for _, kind := range kindsOf(check) {
				// One kind is proof enough.
				if q := (question{check, kind.Name}); m.needsGate(q) && !proven[check.ID+set] {
					proven[check.ID+set] = true
					bySet[set] = append(bySet[set], q)
				}
			}
		}
		for _, set := range slices.Sorted(maps.Keys(bySet)) {
			group.Go(func() error {
				err := m.proveGateSet(ctx, store, bySet[set])
				lock.Lock()
				defer lock.Unlock()
				problems = errors.Join(problems, err)
				return nil
			})
		}
	}
	err := group.Wait()
	return errors.Join(problems, err)
}

func (m *measurement) proveGateSet(ctx context.Context, store *binaries.Store, questions []question) error {
	gates := m.gatesOf(questions[0].check)
	return withServer(ctx, store, m.version, gates, func(s *session) error {
		for _, q := range questions {
			kind, _ := fixtures.KindNamed(q.kind)
			answer, err := s.askAlone(ctx, q.check, kind)
			if err != nil {
				return err
			}
			if !answer.stored() {
				return fmt.Errorf("%s needs more gates on %s than the %v that it names", q.check.ID, m.version, gates)
			}
		}
		return nil
	})
}
