package judge_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/result"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func TestWhatTheToolOwns(t *testing.T) { judgeRows(t, ownsRows) }

const (
	gates = "preserve.scheduling-gates"
)

var mirrorImages = set(pod+".containers[*].image", "mirror/pause")

var ownsRows = []row{
	{
		name: "with no owns, it owns what it changes on the plain fixture, in every container",
		tell: func(s *story) {
			s.start(ownsNothing).control().handle(either(s, unchanged, mirrorImages))
			s.batch(sidecar).handle(set(nativeInit+".image", "mirror/pause"))
		},
		ask: sidecar, want: fails(result.Changed, nativeInit+".image"), twin: passes,
	},
	{
		name: "it never owns what it removes there",
		tell: func(s *story) { s.start(ownsNothing).control().handle(s.fault(drop(app + ".env"))) },
		ask:  plain, want: fails(result.Lost), twin: passes,
	},
	{
		name: "what it adds there gives it no right to lose a new field beside that",
		tell: func(s *story) {
			harden := set(pod+".securityContext.runAsNonRoot", true)
			s.start(ownsNothing).control().handle(harden)
			s.batch(appArmor).handle(harden, s.fault(dropAppArmor))
		},
		ask: appArmor, want: fails(result.Lost, appArmorPath), twin: passes,
	},
	{
		name: "an owned item must keep its new field while it keeps its old ones",
		tell: func(s *story) {
			s.begin(controller, "- pod.spec.initContainers[*]").batch(sidecar).
				handle(either(s, dropSidecar, set(nativeInit, fromYAML("{name: native-sidecar, image: the-tools-own}"))))
		},
		ask: sidecar, want: fails(result.Lost, sidecarPath), twin: inapplicable(result.Owned),
	},
	{
		name: "owning a parent does not excuse the loss of a new field that is a list",
		tell: func(s *story) {
			s.begin(controller, either(s, "- pod.spec", "- pod.spec.schedulingGates")).batch(gates).
				handle(drop(pod + ".schedulingGates"))
		},
		ask: gates, want: fails(result.Lost, pod+".schedulingGates"), twin: inapplicable(result.Owned),
	},
	{
		name: "an old field that is silently lost fails too",
		tell: func(s *story) { s.begin(controller).batch(tolerations).handle(s.fault(drop(pod + ".tolerations"))) },
		ask:  tolerations, want: fails(result.Lost, pod+".tolerations"), twin: passes,
	},
	{
		name: "expect cannot be tested on a value that the recording has hidden",
		tell: func(s *story) {
			s.start(controller, "expect: [{path: metadata.annotations.done, equals: the-token}]").control().
				handle(set("metadata.annotations.done", either(s, secret.Marker, "another")))
		},
		ask: plain, want: unsure(result.Missing).saying("metadata.annotations.done is a secret"), twin: fails(result.Unmet),
	},
}

// Each tool does its job with one more change, which the profile does not own at first.
func TestAdvisedOwnsWorkWhenPasted(t *testing.T) {
	for name, extra := range map[string]func(o *object) change{
		"an image":                       func(*object) change { return mirrorImages },
		"a label of the fixture's":       func(*object) change { return set("metadata.labels.app", "other") },
		"a variable named after fixture": func(o *object) change { return addVariable("{name: " + shout(o.name) + ", value: x}") },
		"a volume with a generated name": func(o *object) change {
			return appendTo(pod+".volumes",
				fromYAML(fmt.Sprintf("{name: token-%x, emptyDir: {medium: Memory}}", 0xf3a0+o.s.serial)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			tell := func(serial int, owns ...string) (advice string) {
				s := newStory(t)
				s.serial = serial // the next run has other names
				s.start(append([]string{controller}, owns...)...)
				for _, checks := range [][]string{nil, {sleep}} {
					o := s.batch(checks...)
					o.handle(extra(o))
				}
				return s.ask(plain).Message + "\n" + strings.Join(s.notes(), "\n")
			}
			var lines []string
			for _, match := range advisedLine.FindAllStringSubmatch(tell(0), -1) {
				lines = append(lines, "- "+match[1])
			}
			g := NewWithT(t)
			g.Expect(lines).NotTo(BeEmpty())
			g.Expect(strings.TrimSpace(tell(500, lines...))).To(BeEmpty(), "with %q", lines)
		})
	}
}

var advisedLine = regexp.MustCompile(`(?m)(?:add to owns: |^  - )(.+)$`)

func shout(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_HASH" }
