package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// etcd is an embedded member. It listens only on a socket in the cluster's
// private folder, so the folder's mode is its credential.
type etcd struct {
	member *embed.Etcd
	log    *os.File
	// failed ends, with the cause, if etcd cannot go on.
	failed context.Context
	fail   context.CancelCauseFunc
}

// By default, each member reserves two segments of 64 MB on disk.
var shrinkSegments = sync.OnceFunc(func() { wal.SegmentSizeBytes = 4 << 20 })

// socketParent is a temporary folder whose path leaves room for a socket's,
// which is limited to about 100 bytes.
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

	// Starting may end in OnWrite, which never returns.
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
	// A lone member wins its election at the first try, so that may come at once.
	config.TickMs, config.ElectionMs = 10, 50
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

// OnWrite takes the place of the exit or panic with which etcd meets a full
// disk, and which would end the whole run. The goroutine must not go on, nor
// run its deferred calls, so it stays here.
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
