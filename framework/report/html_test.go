package report

import (
	"testing"

	. "github.com/onsi/gomega"

	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

func TestHTMLInChromium(t *testing.T) {
	g := NewWithT(t)
	b := startBrowser(t)
	visible := func(selector string) string {
		return b.eval(`[...document.querySelectorAll('` + selector + `')].filter(e => e.checkVisibility()).length`)
	}
	textOf := func(selector string) string { return b.eval(`document.querySelector('` + selector + `').innerText`) }
	choose := func(id, value string) {
		b.eval(`(e => { e.value = "` + value + `"; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById("` + id + `"))`)
	}
	expectQuiet := func() {
		g.Expect(b.eventsOf("Network.requestWillBeSent")).To(HaveLen(1), "the page loads only itself")
		g.Expect(b.eventsOf("Runtime.exceptionThrown")).To(BeEmpty())
		g.Expect(b.eventsOf("Log.entryAdded")).To(BeEmpty(), "the page keeps to its own content policy")
	}

	page := render(t, large(), "html")
	g.Expect(len(page)).To(BeNumerically("<", 2<<20))
	b.open(page)
	g.Expect(textOf("h1")).To(Equal("FAIL widget failed 41 checks on Kubernetes 1.23-1.34."))
	g.Expect(visible("[data-row]")).To(Equal("152"))

	t.Log("a click explains a cell")
	b.click("#matrix button.fail")
	g.Expect(textOf("dialog")).To(And(
		HavePrefix("preserve.prestop-sleep on Kubernetes 1.30"),
		ContainSubstring("- spec.template.spec.prestop-sleep: 5"),
		ContainSubstring("PUT /apis/apps/v1"),
		ContainSubstring("Send a strategic merge patch."),
		ContainSubstring("kubeskew run 'my widget.yaml' --k8s 1.30 --checks preserve.prestop-sleep"),
	))
	b.click("#close")

	t.Log("the keyboard reaches any cell, and comes back to it")
	b.click("#text")
	b.press("Tab", "ArrowDown", "End", "ArrowLeft", "Enter")
	g.Expect(textOf("#cell-title")).To(Equal("preserve.field-000 on Kubernetes 1.33"))
	b.press("Escape")
	g.Expect(visible("dialog")).To(Equal("0"))
	g.Expect(b.eval("document.activeElement.ariaLabel")).To(Equal("preserve.field-000 on 1.33: failed"))

	t.Log("filters narrow the matrix and the findings")
	choose("outcome", "inconclusive")
	g.Expect([]string{visible("[data-row]"), visible("article")}).To(Equal([]string{"1", "1"}))
	choose("kind", "Job")
	g.Expect([]string{visible("[data-row]"), visible("article")}).To(Equal([]string{"0", "0"}))
	choose("outcome", "")
	g.Expect(visible("button.inconclusive")).To(Equal("0"))
	b.click("#text")
	b.call("Input.insertText", params{"text": "Spec.Field-039"}, nil)
	g.Expect([]string{visible("[data-row]"), visible("article")}).To(Equal([]string{"1", "1"}))
	choose("text", "")

	t.Log("dark on screen, light and unclipped on paper")
	background := func() string { return b.eval("getComputedStyle(document.body).backgroundColor") }
	dark := []params{{"name": "prefers-color-scheme", "value": "dark"}}
	b.call("Emulation.setEmulatedMedia", params{"features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(13, 17, 23)"))
	b.call("Emulation.setEmulatedMedia", params{"media": "print", "features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(255, 255, 255)"))
	g.Expect(b.eval(`(e => e.scrollHeight - e.clientHeight)(document.getElementById("grid"))`)).To(Equal("0"))
	b.call("Emulation.setEmulatedMedia", nil, nil)
	expectQuiet()

	t.Log("hostile text stays text")
	b.open(render(t, rt.HostileReport(), "html"))
	b.click("#matrix button.fail")
	g.Expect(textOf("dialog")).To(ContainSubstring("</script><img src=x"))
	g.Expect(b.eval("document.images.length")).To(Equal("0"))
	g.Expect(b.eval("document.title")).To(HavePrefix("FAIL: "))
	expectQuiet()
}
