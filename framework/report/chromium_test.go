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

	var ids struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &ids)
	b.call("Target.attachToTarget", params{"targetId": ids.TargetID, "flatten": true}, &ids)
	b.session = ids.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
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

func (b *browser) open(html string) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	b.must(os.WriteFile(path, []byte(html), 0o644))
	b.events = nil
	b.call("Page.navigate", params{"url": "file://" + path}, nil)
	for len(b.eventsOf("Page.loadEventFired")) == 0 {
		b.next()
	}
}

// eval gives the value of an expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var r struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &r)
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
	event := params{"button": "left", "clickCount": 1}
	b.must(json.Unmarshal([]byte(b.eval(`(box => JSON.stringify({x: box.x + 5, y: box.y + 5}))(document.querySelector('`+selector+`').getBoundingClientRect())`)), &event))
	for _, event["type"] = range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", event, nil)
	}
}
