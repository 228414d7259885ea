package draft

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeskew/kubeskew/framework/manifest"
)

// These are controller-runtime's.
const (
	defaultWebhookPort = 9443
	defaultMetricsPort = 8080
)

var (
	addressFlag    = regexp.MustCompile(`(?i)(bind|listen|metrics|health|healthz|probe|webhook)[-_.]?addr(ess)?$|^(listen|bind|addr|address)$`)
	portFlag       = regexp.MustCompile(`(?i)(^|(metrics|health|healthz|probe|http|https|listen|bind|secure|tls|webhook|webhook-server)[-_.]?)port$`)
	hostFlag       = regexp.MustCompile(`(?i)^webhook[-_.]?(bind[-_.]?)?host$`)
	leaderFlag     = regexp.MustCompile(`(?i)^((enable|use)[-_]?)?leader[-_]?elect(ion|or)?$`)
	certDirFlag    = regexp.MustCompile(`(?i)^((webhook|tls)[-_.]?)?certs?[-_]?dir$|^webhook-cert-path$`)
	certFileFlag   = regexp.MustCompile(`(?i)tls[-_]?(cert|crt)([-_]?file)?$`)
	kubeconfigFlag = regexp.MustCompile(`(?i)^kube[-_]?config([-_]?(path|file))?$`)
	webhooksFlag   = regexp.MustCompile(`(?i)^enable[-_]?webhooks?$`)
	noRotationFlag = regexp.MustCompile(`(?i)^disable[-_]?cert[-_]?rotation$`)
	keyFileFlag    = regexp.MustCompile(`(?i)tls[-_]?(private[-_]?)?key([-_]?file)?$`)
	sideServer     = regexp.MustCompile(`(?i)metrics|health|probe|prof|debug|http[-_.]?port`)
	subcommand     = regexp.MustCompile(`^[a-z][a-z-]*$`)
	flagName       = regexp.MustCompile(`^\w[\w.-]*$`)
	notAlphabetic  = regexp.MustCompile(`[^a-z]+`)
	loopbackURL    = regexp.MustCompile(`^https?://(localhost|127\.0\.0\.1)\b`)
)

// A launch is how to start the tool on this machine.
type launch struct {
	args []string
	env  map[string]string
	// fixedPorts are opened on all interfaces, or cannot be moved.
	fixedPorts []int
	// takesPort says that the webhook is served on ${port}, and takesCert that it is given our certificate.
	takesPort, takesCert bool
	// stopsRotation says that a flag keeps the tool from making a certificate of its own.
	stopsRotation bool
	// callsOut are the flags whose defaults name another host.
	callsOut []string
	// otherEnv names the pod's variables that are not copied, since they may lead to real services. Addresses come first.
	otherEnv []string
}

// container picks the tool's container, from the workload whose name is most like a tool's.
func container(workloads []object, name string) map[string]any {
	chosen, found := best(workloads, func(o object) []int {
		return []int{one(toolLike.MatchString(o.GetName())), one(strings.Contains(o.GetName(), name)), -len(o.GetName())}
	})
	if !found {
		return nil
	}
	fields, _ := best(valuesAt[map[string]any](chosen.Object, "spec.template.spec.containers[*]"), func(c map[string]any) []int {
		itsName, _ := c["name"].(string)
		return []int{one(!strings.Contains(itsName, "proxy"))}
	})
	return fields
}

// isWorkload is false for a patch of a workload, which has no image.
func isWorkload(o object) bool {
	_, is := manifest.WorkloadKind(o)
	return is && o.GetKind() != "Job" && len(valuesAt[string](o.Object, "spec.template.spec.containers[*].image")) > 0
}

// planLaunch takes the flags from the source or, without any, from the container's arguments.
func planLaunch(p program, container map[string]any, name string, servesWebhooks bool) launch {
	words := valuesAt[string](container, "command[*]")
	words = append(words[min(len(words), 1):], valuesAt[string](container, "args[*]")...)
	var given []flag
	for _, word := range words {
		if key, value, _ := strings.Cut(word, "="); strings.HasPrefix(key, "-") {
			given = append(given, flag{strings.TrimLeft(key, "-"), value, value != ""})
		}
	}
	// The flags of a second package may belong to another subcommand, and would be refused.
	dir, _ := best(slices.Sorted(maps.Keys(p.flags)), func(dir string) []int {
		l := withFlags(p.flags[dir], servesWebhooks)
		count := len(l.args) + len(l.fixedPorts)
		return []int{one(dir == p.dir && count > 0), count}
	})
	l := withFlags(p.flags[dir], servesWebhooks)
	if len(l.args)+len(l.fixedPorts) == 0 {
		l = withFlags(given, servesWebhooks)
	}
	if len(l.fixedPorts) == 0 && !strings.Contains(strings.Join(l.args, " "), "${port") {
		for _, pattern := range []string{"ports[*].containerPort", "*Probe.httpGet.port"} {
			for _, port := range valuesAt[int64](container, pattern) {
				l.fix(strconv.FormatInt(port, 10))
			}
		}
	}
	movesMetrics := slices.ContainsFunc(slices.Concat(p.flags[dir], given), func(f flag) bool {
		return strings.Contains(f.name, "metrics") && (addressFlag.MatchString(f.name) || portFlag.MatchString(f.name))
	})
	if !movesMetrics && p.importsAny("sigs.k8s.io/controller-runtime/pkg/manager") {
		l.fix(strconv.Itoa(defaultMetricsPort))
	}
	leading := slices.IndexFunc(append(words, "-"), func(word string) bool { return !subcommand.MatchString(word) })
	l.args = slices.Concat(words[:leading], l.args)
	for _, variable := range valuesAt[map[string]any](container, "env[*]") {
		key, _ := variable["name"].(string)
		field := strings.Join(valuesAt[string](variable, "valueFrom.fieldRef.fieldPath"), "")
		if value := map[string]string{"metadata.namespace": "${namespace}", "metadata.name": name}[field]; value != "" && flagName.MatchString(key) {
			l.env[key] = value
		} else if text, _ := variable["value"].(string); strings.Contains(text, "://") {
			l.otherEnv = slices.Insert(l.otherEnv, 0, key)
		} else {
			l.otherEnv = append(l.otherEnv, key)
		}
	}
	for _, source := range valuesAt[string](container, "envFrom[*].*Ref.name") {
		l.otherEnv = append(l.otherEnv, "all of "+source)
	}
	return l
}

func withFlags(flags []flag, servesWebhooks bool) launch {
	l := launch{env: map[string]string{}}
	set := func(f flag, value string) { l.args = append(l.args, "--"+f.name+"="+value) }
	hasHost := slices.ContainsFunc(flags, func(f flag) bool { return hostFlag.MatchString(f.name) })
	for i, f := range flags {
		isWebhooks := servesWebhooks && !l.takesPort && !sideServer.MatchString(f.name)
		switch {
		case !flagName.MatchString(f.name) || slices.ContainsFunc(flags[:i], func(earlier flag) bool { return earlier.name == f.name }):
		case kubeconfigFlag.MatchString(f.name):
			set(f, "${kubeconfig}")
		case servesWebhooks && webhooksFlag.MatchString(f.name):
			set(f, "true")
		case servesWebhooks && noRotationFlag.MatchString(f.name):
			set(f, "true")
			l.stopsRotation = true
		case leaderFlag.MatchString(f.name):
			set(f, "false")
		case hostFlag.MatchString(f.name), addressFlag.MatchString(f.name) && f.value == "0.0.0.0":
			set(f, "127.0.0.1")
		case addressFlag.MatchString(f.name) && isWebhooks:
			set(f, "127.0.0.1:${port}")
			l.takesPort = true
		case addressFlag.MatchString(f.name):
			if isOff := f.hasValue && (f.value == "" || f.value == "0"); !isOff {
				set(f, "127.0.0.1:${port."+l.portName(f.name)+"}")
			}
		case portFlag.MatchString(f.name) && isWebhooks:
			set(f, "${port}")
			if l.takesPort = true; !hasHost {
				l.fix(cmp.Or(f.value, strconv.Itoa(defaultWebhookPort)))
			}
		case portFlag.MatchString(f.name):
			if servesWebhooks || !webhookLike.MatchString(f.name) {
				l.fix(f.value)
			}
		case sideServer.MatchString(f.name) && strings.Contains(f.name, "tls"): // that is no certificate of the webhook's
		case servesWebhooks && certDirFlag.MatchString(f.name):
			set(f, "${certDir}")
			l.takesCert = true
		case servesWebhooks && certFileFlag.MatchString(f.name):
			set(f, "${certDir}/tls.crt")
			l.takesCert = true
		case servesWebhooks && keyFileFlag.MatchString(f.name):
			set(f, "${certDir}/tls.key")
		case strings.HasPrefix(f.value, "http") && strings.Contains(f.value, "://") && !loopbackURL.MatchString(f.value):
			l.callsOut = append(l.callsOut, "--"+f.name+"="+f.value)
		}
	}
	return l
}

// portName is the flag's first word, or all of it if that is taken.
func (l *launch) portName(flag string) string {
	words := strings.Fields(notAlphabetic.ReplaceAllString(strings.ToLower(flag), " "))
	if strings.Contains(strings.Join(l.args, " "), "${port."+words[0]+"}") {
		return strings.Join(words, "-")
	}
	return words[0]
}

func (l *launch) fix(text string) {
	if port, err := strconv.ParseUint(text, 10, 16); err == nil && port > 0 && !slices.Contains(l.fixedPorts, int(port)) {
		l.fixedPorts = append(l.fixedPorts, int(port))
	}
}
