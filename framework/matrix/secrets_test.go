package matrix

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/fixtures/profiles"
	"github.com/kubeskew/kubeskew/framework/profile"
	"github.com/kubeskew/kubeskew/framework/secret"
)

func TestTheCopyOfAProfileHoldsNoSecret(t *testing.T) {
	g := NewWithT(t)
	const text = `apiVersion: kubeskew/v1
name: secretive
type: controller
vars: {apiToken: hidden-default, plain: hidden-by-use}
command: [tool]
env: {DB_PASS: "hidden$$dollar", SECRET_KEY: "hidden-before-${namespace}", SECRET_NAME: visible-name}
stubs:
  vault: [{headers: {X-Vault-Token: hidden-header}}]
optIn:
  metadata:
    annotations: {example.com/secret: visible-reference}
  pod:
    spec: {containers: [{name: app, env: [{name: PASSWORD, value: hidden-in-pod}]}]}
trigger:
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "${plain}"}}
  - patch: {apiVersion: v1, kind: Secret, name: s, merge: {stringData: {a: hidden-patch}}}
  - http: {url: "http://127.0.0.1:${port}", headers: {Authorization: "Bearer ${apiToken}"}}
owns: [metadata.annotations]
`
	p := secretsOf(t, text, map[string]string{"apiToken": "hidden-set", "plain": "hidden-too"})
	copied, err := p.HideYAML([]byte(text + "# hidden-set hidden-too hidden$dollar\n"))
	g.Expect(string(copied), err).NotTo(ContainSubstring("hidden"))
	g.Expect(string(copied)).To(And(ContainSubstring("visible-name"), ContainSubstring("visible-reference"), ContainSubstring("Bearer ${apiToken}")))
	g.Expect(p.loaded.WithText(copied)).Error().NotTo(HaveOccurred())
}

type learnt struct {
	*secret.Set
	loaded *profile.Loaded
}

// hide leaves out the numbers of the stand-ins.
func (l learnt) hide(text string) string {
	return secret.StandIn.ReplaceAllString(l.Hide(text), secret.Marker)
}

// secretsOf does not use secret.NewSet, since every value in this file is in the test's own program.
func secretsOf(t *testing.T, text string, set map[string]string) learnt {
	file := filepath.Join(t.TempDir(), "profile.yaml")
	g := NewWithT(t)
	g.Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	loaded, err := profile.Load(file, set)
	g.Expect(err).NotTo(HaveOccurred())
	secrets := &secret.Set{}
	secrets.AddNames("password", "secret", "disabled")
	learnSecrets(secrets, loaded)
	return learnt{secrets, loaded}
}

// profileWith adds lines to the least of profiles.
func profileWith(lines string) string {
	text := "apiVersion: kubeskew/v1\nname: secretive\ntype: controller\nkinds: [Deployment]\nowns: [metadata.annotations]\n" + lines + "\n"
	if !strings.Contains(lines, "command:") {
		text += "command: [tool]\n"
	}
	return text
}

func TestASecretIsFoundWhereverAProfileHasIt(t *testing.T) {
	const hidden = "hunter2-x9"
	for _, lines := range []string{
		`files: {config.yaml: "db:\n  password: hunter2-x9 # ours\n"}`,
		`files: {config.yaml: "password: |\n  hunter2-x9\n"}`,
		`files: {config.yaml: "a: b\n---\nenv: [{name: DB_PASS, value: hunter2-x9}]"}`,
		`files: {app.ini: "[db]\npassword = hunter2-x9\n"}`,
		`files: {.env: "export PGPASSWORD='hunter2-x9'\n"}`,
		`files: {app.xml: "<db><password>hunter2-x9</password></db>"}`,
		`files: {token.txt: "hunter2-x9\n"}`,
		`files: {run.sh: "#!/bin/sh\ncurl -H 'Authorization: Bearer hunter2-x9' localhost\n"}`,
		`stubs: {vault: [{body: '{"auth": {"client_token": "hunter2-x9"}}'}]}`,
		`stubs: {vault: [{body: '{"port": ${port}, "accessToken":"hunter2-x9"}'}]}`,
		`stubs: {vault: [{body: 'access_token=hunter2-x9&scope=all'}]}`,
		`stubs: {vault: [{path: /v1/token, body: hunter2-x9}]}`,
		`command: [tool, --password=hunter2-x9]`,
		`command: [tool, --password, hunter2-x9]`,
		`command: [tool, -client-secret, hunter2-x9]`,
		`command: [tool, --set, dbPass=hunter2-x9]`,
		`command: [sh, -c, 'tool --api-key "hunter2-x9" --verbose']`,
		`command: [tool, "--db=postgres://admin:hunter2-x9@db:5432/shop"]`,
		`command: [tool, "--db=redis://:hunter2%2Dx9@db"]`,
		"vars: {pw: hunter2-x9}\ncommand: [tool, --password, '${pw}']",
		"vars: {pw: hunter2-x9}\nenv: {DB: 'postgres://admin:${pw}@db'}",
		`vars: {dbPass: hunter2-x9}`,
		`env: {DSN: "Server=db;Pwd=hunter2-x9;Database=shop"}`,
		`env: {JAVA_OPTS: "-Xmx1g -Ddb.password=hunter2-x9"}`,
		`trigger: [{exec: [tool, --token, hunter2-x9]}]`,
		`given: [{exec: [kubectl, create, secret, generic, s, --from-literal=a=hunter2-x9]}]`,
		`given: [{exec: [curl, -u, "admin:hunter2-x9", localhost]}]`,
		`given: [{apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {password: hunter2-x9}}}]`,
		`trigger: [{http: {url: "http://127.0.0.1:${port}/hook?a=b&token=hunter2-x9"}}]`,
		`trigger: [{http: {url: "http://127.0.0.1:${port}", body: '{"password": "hunter2-x9"}'}}]`,
		`optIn: {pod: {spec: {containers: [{name: app, args: [--password, hunter2-x9]}]}}}`,
		`set: {"pod.spec.containers[*].env[name=PASSWORD].value": hunter2-x9}`,
		`# password: hunter2-x9`,
		`env: {OPENAI_KEY: hunter2-x9}`,
		`optIn: {pod: {spec: {containers: [{name: app, env: [{name: APP_KEY, value: hunter2-x9}]}]}}}`,
		`env: {DB: "shop:hunter2-x9@tcp(db:3306)/shop"}`,
		`env: {ERRORS: "https://hunter2-x9@errors.example.com/12"}`,
	} {
		t.Run(lines, func(t *testing.T) {
			g, text := NewWithT(t), profileWith(lines)
			p := secretsOf(t, text, nil)
			g.Expect(p.hide("logged " + hidden + ".")).To(Equal("logged REDACTED."))
			copied := strings.NewReplacer(hidden, "REDACTED", "hunter2%2Dx9", "REDACTED", "admin:"+hidden, "admin:REDACTED").Replace(text)
			g.Expect(p.hide(text)).To(Equal(copied))
			secretsOf(t, copied, nil)
		})
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for _, lines := range []string{
		`command: [tool, --tls-secret=serving-pair, --image-pull-secret, registry-login, --secret-name=whatever, --webhook-secret=webhook-certs]`,
		`command: [tool, --token-file=/var/run/token, --token=/var/run/secrets/token, "--private-key=${certDir}/tls.key", --credentials, keys/gcp.json]`,
		`command: [tool, --password, --verbose, --use-token, deployments, --token-ttl=3600seconds, --bypass=everything, --pass-through=everything]`,
		`command: [tool, --vault-auth=approle, "--token=${workDir}/token-v1", "--tls-secret=${namespace}-serving-pair"]`,
		"vars: {pair: serving-pair}\ncommand: [tool, '--tls-secret=${pair}']",
		"command: [tool, --secret=shop-login]\ngiven: [{apply: {apiVersion: v1, kind: Secret, metadata: {name: shop-login}}}]",
		`env: {DB_PASSWORD: password, API_TOKEN: controller, ADMIN_PASS: secret, A_TOKEN: annotations, DB: "https://example.com:8443/a@b"}`,
		"vars:\n  token: /var/run/secrets/kubernetes.io/serviceaccount/token",
		`files: {config.yaml: "secretName: shop-login\nexistingSecret: shop-login\ntoken: disabled\npassword:\n  fromFile: somewhere\n"}`,
		`files: {run.py: "#!/usr/bin/python3\ntoken = response\npassword = os.environ['X']\nf(token=args.token, secret=read_it())\n"}`,
		`files: {run.sh: "#!/bin/sh\nTOKEN=$(cat somewhere)\ntool --token \"$TOKEN_OF_OURS\" # the token: whatever it is\n"}`,
		`stubs: {vault: [{body: '{"error": "invalid token: expired", "token_type": "session"}'}]}`,
		`optIn: {metadata: {annotations: {example.com/secret: shop-login}}}`,
		`files: {run.py: "def connect(user, password=None):\n    return open(user, password=password_of_user, token=given)\n"}`,
		`files: {values.yaml: "annotations:\n  secret: my.company.com/secret\n"}`,
		`env: {ANNOTATION_KEY: seen-by-us, MARK_KEY: acme.io/seen-by-us, REPO: "ssh://builder-bot@example.com/a", DB_PASSWORD: not-secret-1}`,
	} {
		t.Run(lines, func(t *testing.T) {
			text := profileWith(lines)
			NewWithT(t).Expect(secretsOf(t, text, nil).hide(text)).To(Equal(text))
		})
	}
}

func TestInheritedAndSetValuesAreSecretsToo(t *testing.T) {
	g := NewWithT(t)
	for name, value := range map[string]string{
		"CI_JOB_TOKEN": "hidden-${job}", "CI_REPOSITORY_URL": "https://ci:hidden-url@example.com/a.git", "TF_TOKEN_example_com": "hidden0123456789abcdef",
		"GOOGLE_APPLICATION_CREDENTIALS": "/home/visible/key", "CI_COMMIT_TITLE": "token: visible now", "TOKEN_AUDIENCE": "visible-audience",
	} {
		t.Setenv(name, value)
	}
	p := secretsOf(t, profileWith(`vars: {dbPass: "", db: ""}`), map[string]string{"dbPass": "hidden/set", "db": "mysql://root:hidden-too@db"})
	g.Expect(p.hide("hidden-${job} hidden-url hidden0123456789abcdef hidden/set hidden%2Fset hidden-too")).NotTo(ContainSubstring("hidden"))
	g.Expect(p.hide("/home/visible/key visible now visible-audience")).NotTo(ContainSubstring("REDACTED"))
}

func TestOurOwnProfilesHaveNothingToHide(t *testing.T) {
	g, plans := NewWithT(t), map[string]learnt{}
	for _, name := range profiles.Names() {
		loaded, err := profile.Load(name, nil)
		g.Expect(err).NotTo(HaveOccurred())
		plans[name] = secretsOf(t, string(loaded.Raw), nil)
	}
	for _, name := range profile.Types() {
		starter, err := profile.Starter(name)
		g.Expect(err).NotTo(HaveOccurred())
		plans[name] = secretsOf(t, string(starter), nil)
	}
	for name, p := range plans {
		g.Expect(p.hide(string(p.loaded.Raw))).To(BeEquivalentTo(p.loaded.Raw), name)
	}
}

func TestTheFilesThatACommandNamesAreRead(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for name, text := range map[string]string{"pw": "hidden whole\n", "db.conf": "user = visible-user\npassword = hidden-line\n"} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	p := secretsOf(t, profileWith("command: [tool, --password-file="+dir+"/pw, --config, "+dir+"/db.conf]"), nil)
	g.Expect(p.hide("hidden whole, hidden-line, visible-user")).To(Equal("REDACTED, REDACTED, visible-user"))
}

func TestAnotherProfileDoesNotDamageACertificatesRerunCommand(t *testing.T) {
	g := NewWithT(t)
	reproduce := []string{"kubeskew", "reproduce", ".", "--binary", "../widget"}
	g.Expect(withSource(reproduce, "mended.yaml")).To(Equal(reproduce))
	g.Expect(withSource([]string{"kubeskew", "run", "old.yaml"}, "mended.yaml")).To(Equal([]string{"kubeskew", "run", "mended.yaml"}))
}

func TestAConditionHoldsForAHiddenValueIfItDidBefore(t *testing.T) {
	g := NewWithT(t)
	p := secretsOf(t, profileWith(`env: {A_TOKEN: tok-12345, B_TOKEN: bad-12345}
expect:
  - {path: metadata.labels.a, matches: "^tok-[0-9]+$"}
  - {path: metadata.labels.a, matches: "^[A-Z]"}
  - {path: metadata.labels.a, matches: "[0-9]$"}
  - {path: metadata.labels.a, equals: tok-12345}`), nil)
	text, err := p.HideYAML(p.loaded.Raw)
	g.Expect(err).NotTo(HaveOccurred())
	saved, err := p.loaded.WithText(text)
	g.Expect(err).NotTo(HaveOccurred())
	for _, value := range []string{"tok-12345", "bad-12345", "a tok-12345"} {
		var hidden string
		g.Expect(json.Unmarshal([]byte(p.HideJSON(`"`+value+`"`)), &hidden)).To(Succeed())
		g.Expect(hidden).NotTo(ContainSubstring("12345"))
		for i, expectation := range p.loaded.Expect {
			g.Expect(saved.Expect[i].Holds(hidden)).To(Equal(expectation.Holds(value)), "%s as %s, against %v", value, hidden, expectation)
		}
	}
}

func TestAProfileAsPeopleSaveItIsCopiedWithoutSecrets(t *testing.T) {
	g, clean := NewWithT(t), profileWith("env: {DB_PASSWORD: 73914628}\ncommand: [tool, --token, hunter2-x9]")
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n# nothing\n---\n" + clean + "---\n",
		"{\n\t\"apiVersion\": \"kubeskew/v1\", \"name\": \"a\", \"type\": \"filter\", \"owns\": [\"metadata.labels\"],\n" +
			"\t\"command\": [\"tool\", \"--token\", \"hunter2-x9\"]\n}",
	} {
		p := secretsOf(t, text, nil)
		copied, err := p.HideYAML(p.loaded.Raw)
		g.Expect(string(copied), err).NotTo(MatchRegexp("73914628|hunter2"))
		g.Expect(p.loaded.WithText(copied)).Error().NotTo(HaveOccurred())
	}
}

func TestOurOwnProfilesCanBeCertified(t *testing.T) {
	g := NewWithT(t)
	for _, name := range profiles.Names() {
		folder, err := profiles.Folder(name)
		g.Expect(err).NotTo(HaveOccurred())
		files, err := fs.Glob(folder, "*")
		g.Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			text, err := fs.ReadFile(folder, file)
			g.Expect(err).NotTo(HaveOccurred())
			secrets := &secret.Set{}
			secrets.Add(secret.Values(secret.InFile(file, string(text)))...)
			g.Expect(secrets.FirstLine(string(text))).To(BeZero(), "the line of a secret in %s/%s", name, file)
		}
	}
}
