package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// etcd runs inside this process. It needs no credentials: it listens only on a socket in the cluster's private folder.
type etcd struct {
	member *embed.Etcd
	log    *os.File
	// failed is cancelled, with the cause, if etcd cannot go on.
	failed context.Context
	fail   context.CancelCauseFunc
}

// By default, each member reserves two segments of 64 MB on disk.
var shrinkSegments = sync.OnceFunc(func() { wal.SegmentSizeBytes = 4 << 20 })

// socketParent returns a temporary folder with a short path, since a socket's path is limited to about 100 bytes.
func socketParent() string {
	if dir, err := filepath.Abs(os.TempDir()); err == nil && len(dir) <= 70 {
		return dir
	}
	return "/tmp"
}

func startEtcd(ctx context.Context, dir, logFile string) (*etcd, error) {
	shrinkSegments()
	log, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	e := &etcd{log: log}
	e.failed, e.fail = context.WithCancelCause(context.Background())

	// In a goroutine, since a fatal error during the start ends in OnWrite, which never returns.
	started := make(chan *embed.Etcd, 1)
	go func() {
		if member, err := embed.StartEtcd(e.config(dir)); err != nil {
			e.fail(fmt.Errorf("starting etcd: %w", err))
		} else {
			started <- member
		}
	}()
	select {
	case <-e.failed.Done():
		e.stop()
		return nil, context.Cause(e.failed)
	case e.member = <-started:
	}
	go e.watch()
	select {
	case <-e.member.Server.ReadyNotify():
		return e, nil
	case <-e.failed.Done():
		err = context.Cause(e.failed)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	e.stop()
	return nil, err
}

func (e *etcd) config(dir string) *embed.Config {
	config := embed.NewConfig()
	config.Dir = filepath.Join(dir, "etcd")
	config.ListenClientUrls = []url.URL{{Scheme: "unix", Path: filepath.Join(dir, etcdSocket)}}
	config.ListenPeerUrls = nil
	config.EnableGRPCGateway = false
	config.UnsafeNoFsync = true
	// A lone member wins its election within five ticks. Shorter ones start it sooner, but cost CPU for as long as it runs.
	config.TickMs, config.ElectionMs = 50, 250
	// Reads see a write before it reaches the disk, and nothing is kept, so there is no hurry to commit.
	config.BackendBatchInterval = 5 * time.Second
	// The raft log is for peers and restarts, and there are none.
	config.SnapshotCount, config.SnapshotCatchUpEntries = 500, 10
	config.MaxSnapFiles, config.MaxWalFiles = 1, 1
	// Left at zero, it logs every request as slow.
	config.WarningUnaryRequestDuration = embed.DefaultWarningUnaryRequestDuration

	output := zapcore.Lock(e.log)
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), output, zap.InfoLevel)
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(
		zap.New(core, zap.ErrorOutput(output), zap.WithFatalHook(e), zap.WithPanicHook(e)))
	return config
}

// OnWrite is the logger's hook for fatal errors, such as a full disk, on which etcd would exit or panic and so end the
// whole run. It blocks for ever, because the goroutine must neither go on nor run its deferred calls.
func (e *etcd) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	cause := errors.New("etcd: " + entry.Message)
	for _, field := range fields {
		if err, ok := field.Interface.(error); ok {
			cause = fmt.Errorf("%w: %w", cause, err)
		}
	}
	e.fail(cause)
	select {}
}

func (e *etcd) watch() {
	select {
	case <-e.member.Server.StopNotify():
		e.fail(errors.New("etcd stopped"))
	case <-e.failed.Done():
	}
}

// stop does not wait for a member that has failed, whose Close may never return.
func (e *etcd) stop() {
	defer e.log.Close()
	if e.member == nil {
		return
	}
	closed := make(chan struct{})
	go func() {
		e.member.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-e.failed.Done():
	}
}
