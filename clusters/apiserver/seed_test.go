package apiserver

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

const (
	firstUID = "11111111-2222-3333-4444-555555555555"
	// newerField is field 99 in protobuf, which no Role has.
	newerField = "\x9a\x06\x05newer"
)

func storedRole(g Gomega) []storedObject {
	created, updated := metav1.Unix(1_700_000_000, 0), metav1.Unix(1_700_000_001, 0)
	role := rbacv1.Role{ObjectMeta: metav1.ObjectMeta{
		Name: "reader", UID: firstUID, CreationTimestamp: created,
		ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kube-apiserver", Time: &updated}},
	}}
	raw, err := role.Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	envelope, err := (&runtime.Unknown{Raw: append(raw, newerField...)}).Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	return []storedObject{{"/registry/roles/default/reader", append([]byte("k8s\x00"), envelope...)}}
}

func cachedBinary(t *testing.T) binaries.Binary {
	return binaries.Binary{Path: filepath.Join(t.TempDir(), "kube-apiserver"), Source: "conda", Digest: "sha256:1"}
}

func TestASeedKeepsAllButUIDsAndTimes(t *testing.T) {
	g := NewWithT(t)
	file := seedFileFor(cachedBinary(t), clusters.Spec{})
	g.Expect(file.write(storedRole(g))).To(Succeed())
	uids := []string{firstUID, blankUID}
	for range 2 {
		objects, err := file.read()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(objects[0].Value)).To(ContainSubstring(newerField))
		meta, err := storedMetadata(objects[0].Value)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(meta.Name).To(Equal("reader"))
		g.Expect(meta.CreationTimestamp.Time).To(BeTemporally("~", time.Now(), time.Minute))
		g.Expect(meta.ManagedFields[0].Time.Time).To(BeTemporally("~", time.Now(), time.Minute))
		g.Expect(uids).NotTo(ContainElement(string(meta.UID)))
		uids = append(uids, string(meta.UID))
	}
}

func TestADamagedSeedIsNeverLoaded(t *testing.T) {
	g := NewWithT(t)
	file := seedFileFor(cachedBinary(t), clusters.Spec{})
	g.Expect(file.write(storedRole(g))).To(Succeed())
	sound, err := os.ReadFile(file.path())
	g.Expect(err).NotTo(HaveOccurred())
	// A gzip header says nothing of the content.
	const headerBytes = 10
	for i := headerBytes; i < len(sound); i++ {
		flipped := slices.Clone(sound)
		flipped[i] ^= 0xff
		for _, damaged := range [][]byte{sound[:i], flipped} {
			g.Expect(os.WriteFile(file.path(), damaged, 0o644)).To(Succeed())
			g.Expect(file.read()).Error().To(HaveOccurred(), "damage at byte %d", i)
		}
	}
}

func TestASeedServesOnlyItsProgramAndFlags(t *testing.T) {
	g := NewWithT(t)
	binary := cachedBinary(t)
	file := seedFileFor(binary, clusters.Spec{})
	g.Expect(file.write(storedRole(g))).To(Succeed())
	rebuilt := binary
	rebuilt.Digest = "sha256:2"
	for _, other := range []seedFile{
		seedFileFor(rebuilt, clusters.Spec{}),
		seedFileFor(binary, clusters.Spec{Gates: []string{"ImageVolume"}}),
	} {
		g.Expect(other.read()).Error().To(MatchError(os.ErrNotExist))
		g.Expect(os.Link(file.path(), other.path())).To(Succeed())
		g.Expect(other.read()).Error().To(MatchError("the seed is another server's"))
	}
}

func TestNoSeedIsWrittenToAnAssetsFolder(t *testing.T) {
	g := NewWithT(t)
	binary := cachedBinary(t)
	binary.Source = "assets"
	g.Expect(seedFileFor(binary, clusters.Spec{}).write(storedRole(g))).To(MatchError(errNoSeedDir))
}
