//go:build e2e

package report

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A browser is a page of headless Chromium, driven over the DevTools protocol's pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *os.File
	replies *bufio.Reader
	lastID  int
	session string
	// events has the text of all that Chromium said unasked.
	events []string
}

type params = map[string]any

func startBrowser(t *testing.T) *browser {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--disable-dev-shm-usage", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	b := &browser{t: t}
	theirIn, in, err := os.Pipe()
	b.must(err)
	out, theirOut, err := os.Pipe()
	b.must(err)
	b.in, b.out, b.replies = in, out, bufio.NewReader(out)

	cmd := exec.Command("chromium", args...)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	b.must(cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		// Chromium quits when its pipe closes.
		in.Close()
		overdue := time.AfterFunc(20*time.Second, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
		_ = cmd.Wait()
		overdue.Stop()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		out.Close()
	})

	b.call("Browser.grantPermissions", params{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}}, nil)
	var ids struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &ids)
	b.call("Target.attachToTarget", params{"targetId": ids.TargetID, "flatten": true}, &ids)
	b.session = ids.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	b.resize(1280, 800)
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("chromium: %v", err)
	}
}

type reply struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

func (b *browser) next() (r reply) {
	b.must(b.out.SetReadDeadline(time.Now().Add(3 * time.Minute)))
	text, err := b.replies.ReadBytes(0)
	b.must(err)
	b.must(json.Unmarshal(text[:len(text)-1], &r))
	if r.Method != "" {
		b.events = append(b.events, string(text))
	}
	return r
}

func (b *browser) call(method string, arguments params, into any) {
	b.t.Helper()
	b.lastID++
	request, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{b.lastID, b.session, method, arguments})
	b.must(err)
	_, err = b.in.Write(append(request, 0))
	b.must(err)
	r := b.next()
	for r.ID != b.lastID {
		r = b.next()
	}
	if r.Error != nil {
		b.t.Fatalf("%s: %s", method, r.Error)
	}
	if into != nil {
		b.must(json.Unmarshal(r.Result, into))
	}
}

func (b *browser) eventsOf(method string) (events []string) {
	for _, event := range b.events {
		if strings.HasPrefix(event, `{"method":"`+method+`"`) {
			events = append(events, event)
		}
	}
	return events
}

func (b *browser) open(html string) { b.openIn(b.t.TempDir(), html) }

func (b *browser) openIn(dir, html string) (address string) {
	path := filepath.Join(dir, "report.html")
	b.must(os.WriteFile(path, []byte(html), 0o644))
	b.visit("file://" + path)
	return "file://" + path
}

// visit loads a page anew, even if only its fragment differs from the last.
func (b *browser) visit(address string) {
	for _, url := range []string{"about:blank", address} {
		b.load(func() { b.call("Page.navigate", params{"url": url}, nil) })
	}
}

// follow clicks a link to another file.
func (b *browser) follow(selector string) { b.load(func() { b.click(selector) }) }

func (b *browser) load(navigate func()) {
	b.events = nil
	navigate()
	for len(b.eventsOf("Page.loadEventFired")) == 0 {
		b.next()
	}
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

func (b *browser) visible(selector string) string {
	return b.eval(`[...document.querySelectorAll('` + selector + `')].filter(e => e.checkVisibility()).length`)
}

func (b *browser) textOf(selector string) string {
	return b.eval(`document.querySelector('` + selector + `').innerText`)
}

// onScreen says that an element is wholly in view, and that nothing covers its middle.
func (b *browser) onScreen(selector string) bool {
	return b.eval(`((e, r = e.getBoundingClientRect()) => r.top >= 0 && r.left >= 0 && r.bottom <= innerHeight && r.right <= innerWidth &&
		e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)))(document.querySelector('`+selector+`'))`) == "true"
}

func (b *browser) choose(id, value string) {
	b.eval(`(e => { e.value = "` + value + `"; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById("` + id + `"))`)
}

// eval gives the value of an expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var r struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", params{"expression": "Promise.resolve(" + expression + ").then(String)", "awaitPromise": true}, &r)
	if r.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, r.ExceptionDetails)
	}
	return r.Result.Value
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowLeft": 37, "ArrowDown": 40}
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event, nil)
		event["type"] = "keyUp"
		b.call("Input.dispatchKeyEvent", event, nil)
	}
}

func (b *browser) click(selector string) {
	b.eval(`document.querySelector('` + selector + `').scrollIntoView({block: "center", inline: "center"})`)
	var corner struct{ X, Y float64 }
	box := b.eval(`JSON.stringify(document.querySelector('` + selector + `').getClientRects()[0])`)
	b.must(json.Unmarshal([]byte(box), &corner))
	b.clickAt(corner.X+5, corner.Y+5)
}

func (b *browser) clickAt(x, y float64) {
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}
