package complaint

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
)

// decoders has what each says of an unknown field, as its source words it.
var decoders = map[string]struct{ line, field string }{
	"encoding/json":        {`json: unknown field "hostIPs"`, "hostIPs"},
	"in a structured log":  {`{"level":"error","error":"json: unknown field \"resize\""}`, "resize"},
	"sigs.k8s.io/json":     {`strict decoding error: unknown field "status.containerStatuses[0].volumeMounts"`, "volumeMounts"},
	"go-yaml":              {`line 7: field stopSignal not found in type main.Container`, "stopSignal"},
	"the Java client":      {"The field `allocatedResources` in the JSON string is not defined in the `V1PodStatus` properties. JSON: {\"phase\":\"Running\"}", "allocatedResources"},
	"Jackson":              {`Unrecognized field "terminatingReplicas" (class io.fabric8.kubernetes.api.model.apps.DeploymentStatus), not marked as ignorable`, "terminatingReplicas"},
	"serde":                {"unknown field `user`, expected one of `image`, `name` at line 1 column 9", "user"},
	"a call in Python":     {`TypeError: PodStatus.__init__() got an unexpected keyword argument 'observedGeneration'`, "observedGeneration"},
	"jsonschema":           {`Additional properties are not allowed ('features' was unexpected)`, "features"},
	"jsonschema, with two": {`Additional properties are not allowed ('features', 'swap' were unexpected)`, "swap"},
	"System.Text.Json":     {`The JSON property 'ipMode' could not be mapped to any .NET member contained in type 'V1LoadBalancerIngress'.`, "ipMode"},
	"Json.NET":             {`Could not find member 'runtimeHandlers' on object of type 'V1NodeStatus'.`, "runtimeHandlers"},
}

func TestTheWordsOfCommonDecoders(t *testing.T) {
	for name, c := range decoders {
		NewWithT(t).Expect(In("starting\n"+c.line+"\r\n")).To(ContainElement(Complaint{c.field, c.line}), name)
	}
}

func TestNamingAFieldIsNoComplaint(t *testing.T) {
	NewWithT(t).Expect(In(`updated field "hostIPs"` + "\n" + `{"status":{"phase":"Unknown","hostIPs":[]}}` + "\nunknown\nfield hostIPs")).To(BeEmpty())
}

func TestALongLineIsCutAroundTheComplaint(t *testing.T) {
	g, filler := NewWithT(t), strings.Repeat("é", 1000)
	found := In(filler + ` unknown field "user"` + filler)
	g.Expect(found).To(ConsistOf(HaveField("Line", And(ContainSubstring(`unknown field "user"`), Satisfy(utf8.ValidString)))))
	g.Expect(len(found[0].Line)).To(BeNumerically("<=", longestLine))
}

// scan writes a log in pieces, to a scanner that has read some bytes already.
func scan(log string, read int, size func() int) (all []Complaint) {
	scanner := &Scanner{Found: func(c Complaint) { all = append(all, c) }, read: read}
	for len(log) > 0 {
		written, _ := scanner.Write([]byte(log[:min(len(log), size())]))
		log = log[written:]
	}
	return all
}

func TestTheScannerFindsTheSameHoweverTheLogIsCut(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	lines := []string{"", "all is well", "ünknown"}
	for _, field := range strings.Fields("a bb hostIPs user") {
		lines = append(lines, `json: unknown field "`+field+`"`, "The field `"+field+"s` in the JSON string is not defined")
	}
	for range 200 {
		log := decoders["serde"].line + "\n"
		for range random.IntN(20) {
			log += lines[random.IntN(len(lines))] + "\n"
		}
		// The limit falls inside some of the logs.
		read := mostBytes - 100 - random.IntN(1000)
		whole := scan(log, read, func() int { return len(log) })
		g.Expect(whole).To(ContainElement(HaveField("Field", "user")))
		g.Expect(scan(log, read, func() int { return 1 + random.IntN(60) })).To(Equal(whole), log)
	}
}

func TestEachFieldIsToldOnce(t *testing.T) {
	NewWithT(t).Expect(scan(strings.Repeat(decoders["Jackson"].line+"\n", 3), 0, func() int { return 50 })).To(HaveLen(1))
}
