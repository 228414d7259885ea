package watch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/kubeskew/kubeskew/framework/record"
)

var pods = schema.GroupVersionResource{Version: "v1", Resource: "pods"}

const expired = `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}`

func podAt(version int) string {
	return fmt.Sprintf(`{"metadata":{"name":"p","resourceVersion":"%d","managedFields":[{}]}}`, version)
}

// send writes an event, and holds the watch open until the client leaves.
func send(kind, object string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"type":%q,"object":%s}`, kind, object)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

// follow watches a server whose first list is at version 1, and any later one at 8. It answers a watch by the version that it starts from.
func follow(t *testing.T, from map[string]http.HandlerFunc, sink func(record.Event)) *Watches {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const list = `{"kind":"PartialObjectMetadataList","apiVersion":"meta.k8s.io/v1","metadata":{"resourceVersion":"%d"},"items":[%s]}`
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("watch"):
			from[query.Get("resourceVersion")](w, r)
		case query.Has("limit"):
			fmt.Fprintf(w, list, 1, "")
		default:
			fmt.Fprintf(w, list, 8, podAt(7))
		}
	}))
	t.Cleanup(server.Close)
	config := &rest.Config{Host: server.URL}
	watches := &Watches{Client: discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient(), Metadata: metadata.NewForConfigOrDie(config), Namespace: "n", Record: sink}
	t.Cleanup(watches.Close)
	NewWithT(t).Expect(watches.Follow(t.Context(), pods, false)).To(Succeed())
	return watches
}

// A journal has each event in a few words.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(event record.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	line := "gap"
	if !event.Gap {
		line = event.Revision.Meta.ResourceVersion + event.Revision.Object.String()
	}
	j.lines = append(j.lines, line)
}

func (j *journal) read() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}

func TestAForgottenVersionLeadsToAGapAndAList(t *testing.T) {
	for name, gone := range map[string]http.HandlerFunc{
		"in the stream": send("ERROR", expired),
		"as the answer": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusGone)
			fmt.Fprint(w, expired)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, events := NewWithT(t), &journal{}
			watches := follow(t, map[string]http.HandlerFunc{"1": gone, "8": send("DELETED", podAt(9))}, events.add)
			g.Eventually(events.read, "30s").Should(Equal([]string{"gap", `7{"metadata":{"name":"p","resourceVersion":"7"}}`, "9"}))
			g.Expect(watches.CatchUp(t.Context(), func(schema.GroupVersionResource) bool { return true })).To(HaveKeyWithValue(pods, HaveKey("p")))
		})
	}
}

func TestAWatchThatEndsGoesOnWithoutAGap(t *testing.T) {
	events := &journal{}
	follow(t, map[string]http.HandlerFunc{
		"1": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"type":"DELETED","object":%s}`, podAt(2))
		},
		"2": send("DELETED", podAt(3)),
	}, events.add)
	NewWithT(t).Eventually(events.read, "30s").Should(Equal([]string{"2", "3"}))
}

func TestCloseWaitsForAWatchThatIsRecording(t *testing.T) {
	g := NewWithT(t)
	var recording atomic.Bool
	finish, closed := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(finish) })
	defer release()
	watches := follow(t, map[string]http.HandlerFunc{"1": send("ADDED", podAt(2))}, func(record.Event) {
		recording.Store(true)
		<-finish
	})
	g.Eventually(recording.Load, "30s").Should(BeTrue())
	go func() {
		watches.Close()
		close(closed)
	}()
	g.Consistently(closed, "50ms").ShouldNot(BeClosed())
	release()
	g.Eventually(closed, "30s").Should(BeClosed())
}
