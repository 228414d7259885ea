package apiserver

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/clusters/binaries"
)

// seededPrefixes hold the default RBAC policy, which is most of what a first boot writes. It depends
// only on the program and its flags, and the server still checks and repairs it on every boot.
var seededPrefixes = []string{
	"/registry/clusterroles/",
	"/registry/clusterrolebindings/",
	"/registry/roles/",
	"/registry/rolebindings/",
}

// In a saved seed, these replace the UIDs and times of the cluster that it came from.
const blankUID = "00000000-0000-0000-0000-000000000000"

var blankTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A seed is what one server's first boot wrote under seededPrefixes, kept to spare its later boots the work.
type seed struct {
	// Server is the hash of the program and its flags.
	Server  string
	Objects []storedObject
}

type storedObject struct {
	Key   string
	Value []byte
}

// A seedFile is the place of one server's seed in the cache.
type seedFile struct{ dir, server string }

func seedFileFor(binary binaries.Binary, spec clusters.Spec) seedFile {
	const anyPort = 0
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", binary.Digest, flags(anyPort, spec), seededPrefixes))
	return seedFile{dir: binary.SeedDir(), server: fmt.Sprintf("%x", sum[:16])}
}

func (f seedFile) path() string { return filepath.Join(f.dir, f.server+".json.gz") }

var errNoSeedDir = errors.New("this server has no place in the cache")

// read returns the objects with new UIDs and times, or an error if the seed is missing or unsound.
func (f seedFile) read() ([]storedObject, error) {
	if f.dir == "" {
		return nil, errNoSeedDir
	}
	packed, err := os.ReadFile(f.path())
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// Reading to the end checks gzip's checksum, which a damaged or half-written file fails.
	text, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	var saved seed
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	if saved.Server != f.server {
		return nil, errors.New("the seed is another server's")
	}
	return restampAll(saved.Objects, uuid.NewUUID, time.Now())
}

// write needs no lock: runs that write at once write the same bytes.
func (f seedFile) write(objects []storedObject) error {
	if f.dir == "" {
		return errNoSeedDir
	}
	blanked, err := restampAll(objects, func() types.UID { return blankUID }, blankTime)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(seed{f.server, blanked}), packer.Close()); err != nil {
		return err
	}
	// Not MkdirAll, which would bring back the folder of a server that has just been pruned.
	if err := os.Mkdir(f.dir, 0o755); err != nil && !os.IsExist(err) {
		return err
	}
	return os.WriteFile(f.path(), packed.Bytes(), 0o644)
}

func restampAll(objects []storedObject, newUID func() types.UID, now time.Time) ([]storedObject, error) {
	var restamped []storedObject
	for _, object := range objects {
		value, err := restamp(object.Value, newUID(), metav1.NewTime(now))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.Key, err)
		}
		restamped = append(restamped, storedObject{object.Key, value})
	}
	return restamped, nil
}

// restamp replaces a stored object's UID and times. It overwrites their bytes,
// since encoding the object anew would drop any field that is newer than our structs.
func restamp(value []byte, uid types.UID, now metav1.Time) ([]byte, error) {
	meta, err := storedMetadata(value)
	if err != nil {
		return nil, err
	}
	times := []*metav1.Time{&meta.CreationTimestamp}
	for _, entry := range meta.ManagedFields {
		times = append(times, entry.Time)
	}
	newTime, err := now.Marshal()
	if err != nil {
		return nil, err
	}
	restamped := bytes.ReplaceAll(value, []byte(meta.UID), []byte(uid))
	for _, stamp := range times {
		oldTime, err := stamp.Marshal()
		if err != nil {
			return nil, err
		}
		restamped = bytes.ReplaceAll(restamped, oldTime, newTime)
	}
	// Protobuf states the length of each field.
	if len(restamped) != len(value) {
		return nil, errors.New("its UID or a time has an unusual length")
	}
	return restamped, nil
}

func storedMetadata(value []byte) (metav1.ObjectMeta, error) {
	message, isProtobuf := bytes.CutPrefix(value, []byte("k8s\x00"))
	if !isProtobuf {
		return metav1.ObjectMeta{}, errors.New("it is not stored as protobuf")
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(message); err != nil {
		return metav1.ObjectMeta{}, err
	}
	var object metav1.PartialObjectMetadata
	err := object.Unmarshal(envelope.Raw)
	return object.ObjectMeta, err
}

// put writes one object at a time, so that each has a resource version of its own.
func (e *etcd) put(ctx context.Context, objects []storedObject) error {
	for _, object := range objects {
		request := &etcdserverpb.PutRequest{Key: []byte(object.Key), Value: object.Value}
		if _, err := e.member.Server.Put(ctx, request); err != nil {
			return fmt.Errorf("seeding etcd: %w", err)
		}
	}
	return nil
}

func (e *etcd) list(ctx context.Context, prefixes ...string) ([]storedObject, error) {
	var objects []storedObject
	for _, prefix := range prefixes {
		request := &etcdserverpb.RangeRequest{Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix))}
		answer, err := e.member.Server.Range(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, stored := range answer.Kvs {
			objects = append(objects, storedObject{string(stored.Key), stored.Value})
		}
	}
	return objects, nil
}

// saveSeed must run before anyone else has the cluster. If it fails, as on a
// read-only cache, the next boot merely goes without a seed.
func (e *etcd) saveSeed(ctx context.Context, file seedFile) {
	if objects, err := e.list(ctx, seededPrefixes...); err == nil {
		_ = file.write(objects)
	}
}
