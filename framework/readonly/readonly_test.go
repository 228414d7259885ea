package readonly

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

func TestOnlyReadsAndDryRunsReachTheServer(t *testing.T) {
	g := NewWithT(t)
	arrived := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- r.Method + " " + r.URL.Query().Get("dryRun")
	}))
	defer server.Close()
	client, err := Client(&rest.Config{Host: server.URL})
	g.Expect(err).NotTo(HaveOccurred())

	for _, write := range []*rest.Request{client.Post(), client.Put(), client.Delete(), client.Verb(http.MethodPatch)} {
		g.Expect(write.Do(t.Context()).Error()).To(MatchError(ContainSubstring("not a dry run")))
	}
	g.Expect(client.Get().Do(t.Context()).Error()).To(Succeed())
	g.Expect(client.Post().Param("dryRun", "All").Do(t.Context()).Error()).To(Succeed())
	g.Expect(arrived).To(HaveLen(2))
	g.Expect([]string{<-arrived, <-arrived}).To(Equal([]string{"GET ", "POST All"}))
}
