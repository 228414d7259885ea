package driver

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubeskew/kubeskew/fixtures"
	"github.com/kubeskew/kubeskew/fixtures/fieldpath"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/timeline"
)

// CreateForLaterSituations creates the fixtures that later steps need. Each situation has objects of its own,
// so that all can share one quiet period, and so that each object still has its new fields when its turn comes.
func (s *Scenario) CreateForLaterSituations() {
	if s.Profile.RunsOnManifests() {
		return
	}
	for _, family := range s.leadingFamilies() {
		made := slices.Concat(s.enrolForOptInRemoval(family), s.enrolDebugged(family), s.enrolOwnedPods(family))
		s.do(made, (*Fixture).createAndTrigger)
	}
}

// CreateWithConflicts creates fixtures whose first write meets a conflict, if the tool has been seen to lock.
func (s *Scenario) CreateWithConflicts() {
	for _, family := range s.activeFamilies() {
		if s.isEdited(family) && !s.Profile.RunsOnManifests() {
			s.do(s.enrolConflicting(family), (*Fixture).createAndTrigger)
		}
	}
	s.awaitResponse(s.gather(func(family *family) []*Fixture { return family.conflicting }))
}

// enrolConflicting is for a tool that can meet a conflict. conflict.go causes it.
func (s *Scenario) enrolConflicting(family *family) []*Fixture {
	if !ask(s.recorder, (*timeline.Log).LocksOptimistically) {
		return nil
	}
	s.canArise(result.Conflict)
	if !s.Installed { // its requests do not pass through our proxy
		family.conflicting = s.enrolExtras(family, result.Conflict)
	}
	return family.conflicting
}

// isPod says that a family's fixtures are Pods in the cluster.
func (s *Scenario) isPod(family *family) bool {
	return s.Kind(family.Kind).IsPod() && !s.Profile.TakesParts()
}

// enrolOwnedPods makes fixtures that look as if a ReplicaSet had made them.
func (s *Scenario) enrolOwnedPods(family *family) []*Fixture {
	batches := s.extraBatches(family)
	if !s.isPod(family) || len(batches) == 0 {
		return nil
	}
	owner, err := s.createPodOwner(s.ctx)
	if err != nil {
		return nil // on someone else's cluster, we may not be allowed to
	}
	// Only a webhook meets a Pod without being told its name.
	like := record.Fixture{Situation: result.Created, Generated: s.Profile.Type == profile.Webhook}
	family.ownedPods = s.enrol(family, like, batches...)
	for _, f := range family.ownedPods {
		f.object.SetGenerateName(f.Name + "-")
		f.object.SetOwnerReferences([]metav1.OwnerReference{owner})
	}
	return family.ownedPods
}

func (s *Scenario) createPodOwner(ctx context.Context) (metav1.OwnerReference, error) {
	kind, _ := fixtures.KindNamed("ReplicaSet")
	name := fmt.Sprint("kubeskew-owner-", s.Namespace.Serial.Add(1))
	owner := fixtures.Build(kind, name, s.Namespace.Name, nil).Object
	fieldpath.Set(owner.Object, fieldpath.Fields("spec", "replicas"), int64(0))
	fieldpath.Set(owner.Object, bypassPath, "true")

	api := s.Namespace.Dynamic.Resource(kind.GVR).Namespace(s.Namespace.Name)
	stored, err := api.Create(ctx, owner, forReal)
	if apierrors.IsAlreadyExists(err) { // from a try whose answer was lost
		stored, err = api.Get(ctx, name, metav1.GetOptions{})
	}
	if err != nil {
		return metav1.OwnerReference{}, err
	}
	return metav1.OwnerReference{
		APIVersion: stored.GetAPIVersion(), Kind: kind.Name, Name: name, UID: stored.GetUID(), Controller: ptr.To(true),
	}, nil
}
