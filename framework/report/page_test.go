//go:build e2e

package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

const sleepCommand = "kubeskew run 'my widget.yaml' --k8s 1.30 --checks preserve.prestop-sleep --kinds Deployment --watch 0s --out kubeskew-rerun"

func expectQuiet(g Gomega, b *browser) {
	g.Expect(b.eventsOf("Network.requestWillBeSent")).To(HaveLen(1), "the page loads only itself")
	g.Expect(b.eventsOf("Runtime.exceptionThrown")).To(BeEmpty())
	g.Expect(b.eventsOf("Log.entryAdded")).To(BeEmpty(), "the page keeps to its own content policy")
}

func TestAMaintainerCanActOnThePage(t *testing.T) {
	g, b := NewWithT(t), startBrowser(t)
	address := b.open(render(t, onTwoBackEnds(t), "html"))

	for _, size := range [][2]int{{390, 700}, {1280, 800}} {
		t.Log("the first screen at", size)
		b.resize(size[0], size[1])
		b.visit(address)
		g.Expect([]bool{b.onScreen("h1"), b.onScreen("#index"), b.onScreen("#left-out")}).To(HaveEach(true))
		g.Expect(b.eval("document.documentElement.scrollWidth <= innerWidth")).To(Equal("true"))
	}
	g.Expect(b.onScreen("article h2")).To(BeTrue())
	g.Expect(b.textOf("#left-out")).To(ContainSubstring("kinds: CronJob"))
	g.Expect(b.textOf("#index")).To(MatchRegexp(`FAIL .*refuse.*\nKNOWN FAILURE .*dropped`))
	g.Expect(b.textOf("#baseline + p + dl")).To(MatchRegexp(`(?s)still fails.*list-replace.*fixed.*misplaced`))
	g.Expect(b.textOf("main")).To(And(ContainSubstring(diagnosis.MechanismNamed("typed-put").Meaning), ContainSubstring(labelMeanings["owns"])))

	t.Log("the keyboard goes to a finding, copies its command and opens its request")
	b.press("Tab", "Enter")
	g.Expect(b.eval("location.hash")).To(Equal("#fail-lost-typed-put"))
	b.press("Tab", "Tab", "Enter")
	g.Eventually(b.textOf, "30s").WithArguments(".copy").Should(Equal("Copied"))
	g.Expect(b.eval("navigator.clipboard.readText()")).To(Equal(sleepCommand))
	b.press("Tab", "Enter")
	g.Expect(b.textOf("article")).To(And(ContainSubstring(`{"preStop": {}} <img src=x>`), MatchRegexp(`(?s)Stored.*The object had.*Left`)))
	g.Expect(b.eval(`document.querySelectorAll("pre")[1].textContent`)).To(Equal("name: kubeskew-repro"))
	expectQuiet(g, b)

	t.Log("a filter and a cell have addresses, and Back restores both the filter and the table")
	b.choose("outcome", "known")
	b.click("#matrix button.known")
	cell := b.eval("location.href")
	b.visit(cell)
	g.Expect([]string{b.textOf("#cell-title"), b.visible("[data-row]")}).To(Equal([]string{"preserve.field-000 on Kubernetes 1.23", "1"}))
	b.press("Escape")
	g.Eventually(b.eval, "30s").WithArguments("location.hash").Should(Equal("#outcome=known"))
	b.click("#index a")
	g.Eventually(b.visible, "30s").WithArguments("[data-row]").Should(Equal("152"))
	b.eval("history.back()")
	g.Eventually(b.visible, "30s").WithArguments("[data-row]").Should(Equal("1"))
	g.Expect(b.eval(`document.getElementById("outcome").value`)).To(Equal("known"))

	t.Log("on a phone, the red column, its check and the dialog's Close stay in view")
	b.resize(390, 700)
	b.visit(address + "#outcome=fail")
	g.Expect([]bool{b.onScreen("#matrix button.fail"), b.onScreen("[data-row]:not([hidden]) th")}).To(HaveEach(true))
	b.click("#matrix button.fail")
	b.eval(`document.querySelector("dialog").scrollTop = 1e6`)
	g.Expect(b.onScreen("#close")).To(BeTrue())
}

func TestTheTableOfChecks(t *testing.T) {
	g, b := NewWithT(t), startBrowser(t)
	page := render(t, large(), "html")
	g.Expect(len(page)).To(BeNumerically("<", 2<<20))
	b.open(page)
	g.Expect(b.textOf("h1")).To(Equal("FAIL widget failed 41 checks on Kubernetes 1.23-1.34."))
	g.Expect(b.visible("[data-row]")).To(Equal("152"))
	g.Expect(b.eval(`(e => e.scrollHeight - e.clientHeight)(document.getElementById("grid"))`)).To(Equal("0"), "the table does not take the wheel")

	t.Log("a click explains a cell")
	b.click("#matrix button.fail")
	g.Expect(b.textOf("dialog")).To(And(
		HavePrefix("preserve.prestop-sleep on Kubernetes 1.30"),
		ContainSubstring("- spec.template.spec.prestop-sleep: 5"),
		ContainSubstring("PUT /apis/apps/v1"),
		ContainSubstring("Send a strategic merge patch."),
		ContainSubstring(strings.Replace(sleepCommand, "Deployment", "CronJob", 1)+"\nCopy command"),
	))
	b.click("#close")

	t.Log("the keyboard reaches any cell, and comes back to it")
	b.choose("text", "")
	b.click("#text")
	b.press("Tab", "ArrowDown", "ArrowDown", "End", "ArrowLeft", "Enter")
	g.Expect(b.textOf("#cell-title")).To(Equal("preserve.field-000 on Kubernetes 1.33"))
	b.press("Escape")
	g.Expect(b.visible("dialog")).To(Equal("0"))
	g.Expect(b.eval("document.activeElement.ariaLabel")).To(Equal("preserve.field-000 on 1.33: failed"))

	t.Log("filters narrow the table, and hide no finding")
	findings := b.visible("article")
	b.choose("outcome", "pass")
	g.Expect([]string{b.visible("button.fail"), b.visible("button.inconclusive"), b.visible("article")}).To(Equal([]string{"0", "0", findings}))
	g.Expect(b.visible("[data-row]")).NotTo(Equal("0"))
	b.choose("outcome", "inconclusive")
	g.Expect(b.visible("[data-row]")).To(Equal("1"))
	b.choose("kind", "Job")
	g.Expect(b.visible("[data-row]")).To(Equal("0"))
	b.choose("outcome", "")
	g.Expect(b.visible("button.inconclusive")).To(Equal("0"))
	b.choose("text", "Spec.Field-039")
	g.Expect(b.visible("[data-row]")).To(Equal("1"))
	b.choose("text", "lifecycle")
	g.Expect(b.textOf("[data-row]:not([hidden]) code")).To(Equal(rt.Sleep), "a check is found by the fields that it sets")

	t.Log("dark on screen, and light on paper")
	background := func() string { return b.eval("getComputedStyle(document.body).backgroundColor") }
	dark := []params{{"name": "prefers-color-scheme", "value": "dark"}}
	b.call("Emulation.setEmulatedMedia", params{"features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(13, 17, 23)"))
	b.call("Emulation.setEmulatedMedia", params{"media": "print", "features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(255, 255, 255)"))
	b.call("Emulation.setEmulatedMedia", nil, nil)
	expectQuiet(g, b)

	t.Log("a pass says at the top which versions it left out")
	b.open(render(t, rt.Report(rt.Small("1.30")), "html"))
	g.Expect(b.textOf("#left-out")).To(ContainSubstring("1.23-1.29, 1.31-1.34"))

	t.Log("hostile text stays text")
	b.open(render(t, rt.HostileReport(), "html"))
	b.click("#matrix button.fail")
	g.Expect(b.textOf("dialog")).To(ContainSubstring("</script><img src=x"))
	g.Expect(b.eval("document.images.length")).To(Equal("0"))
	g.Expect(b.eval("document.title")).To(HavePrefix("FAIL: "))
	expectQuiet(g, b)
}
